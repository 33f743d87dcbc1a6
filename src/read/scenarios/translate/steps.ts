import { isBytes } from '../../../model/bytes';
import { expressionsOf, type Input, type Search, type Step } from '../../../model/case';
import { ignoresCase } from '../../../model/collation';
import { requiresHits } from '../../../model/demands';
import {
  and,
  conjuncts,
  hasSubquery,
  inputsOf,
  integer,
  same,
  scaleOf,
  type Expr,
  type InputRef,
} from '../../../model/expression';
import { LIMITS } from '../../../model/limits';
import { entry, memo } from '../../../model/memo';
import type { Place, Problem } from '../../../model/problem';
import type { Query } from '../../../model/query';
import { withSources } from '../../../model/rename';
import type { ColumnMetadata } from '../../entities/entities';
import { countStep } from '../../sql';
import { totalOf } from '../../sql/select/aggregates';
import { didYouMean } from '../../suggest';
import { inputRef, located, mistake } from '../../typing';
import { unsupported } from '../../typing/errors';
import { describe, describeCondition, describeSearch, describeTerm } from '../describe';
import { hashableCondition, hashableLookup } from '../hashable';
import {
  COUNTS,
  countsRows,
  isOrdered,
  TOTALS,
  type Lookup,
  type RowRef,
  type Statement,
  type Verb,
} from '../written';
import { unencoded, withOrigin, type Context, type Held } from './context';
import { guardCondition } from './guards';
import {
  aloneAt,
  atPosition,
  holding,
  isAlike,
  mayTie,
  orderOf,
  rowsWhere,
  rowWith,
  withoutTies,
} from './items';
import type { BareStep, Position, RowValue } from './items';
import { holdsKey, relatedWhere } from './keys';
import type { ListedRows, Listing } from './listing';
import { TYPES } from './narrow';
import { needsReplay, readReplayed } from './replay';
import { readJoined } from './search';
import { readSet } from './set';
import { gapsAfterTextTimes } from './text-times';
import type { SortKey } from '../../../model/order';
import { asNumber } from '../../typing/arithmetic';

export type Given = Pick<Context, 'dataSource' | 'entities' | 'variables'>;

/** The row that a search finds, or the one at a position in its list. */
interface Found {
  readonly lookup: Lookup;
  readonly position?: number;
}

/** An input that the test is not given. */
type Hidden = { readonly input: Input } & (
  | { readonly kind: 'field'; readonly found: Found; readonly value: RowValue }
  | { readonly kind: 'count'; readonly lookup: Lookup }
  | { readonly kind: 'total'; readonly total: Expr; readonly text: string }
);

type Origin = Pick<Search, 'text' | 'written' | 'place' | 'purpose' | 'order'>;

interface Entry {
  readonly step: Step;
  /** The search that TypeORM can count for it. */
  readonly lookup?: Lookup;
  /** The row whose fields it captures. */
  readonly found?: Found;
}

const isSame = (a: Found, b: Found | undefined): boolean =>
  a.lookup === b?.lookup && a.position === b.position;

const COUNT = { kind: 'number', scale: 0, min: 0n, max: BigInt(LIMITS.stateRows) } as const;

/** The input that the search's own condition makes equal to a column, if there is one. */
function pinnedTo({ where }: Query, value: Expr): InputRef | undefined {
  if (value.kind !== 'column') return undefined;
  const { alias, column, type } = value;
  if (type.kind === 'string' && ignoresCase(type.collation)) return undefined;
  for (const test of conjuncts(where)) {
    if (test.kind !== 'compare' || test.op !== '=') continue;
    const { left, right } = test;
    const isColumn = left.kind === 'column' && left.alias === alias && left.column === column;
    if (isColumn && right.kind === 'input' && right.type.kind === type.kind) return { ...right };
  }
  return undefined;
}

/** Turns the statements of one path into steps. */
export class Steps {
  readonly context: Context;
  readonly warnings: Problem[] = [];
  private readonly steps: Entry[] = [];
  private readonly listings = new Map<Lookup, Listing>();
  private readonly hidden = new Map<string, Hidden>();
  private readonly counts = new Map<Lookup, Input>();
  private readonly totals = new Map<Lookup, number>();
  /** The lists of this path, each with its length if it has just one. */
  private readonly lists = new Map<Lookup, number | undefined>();
  private isReading?: 'guard' | 'search';
  /** What searches are given. TypeORM needs all of it to run them, even what makes no difference to their hits. */
  private readonly needed: Expr[] = [];
  private readonly related = new Map<string, Lookup>();
  private place: Place = {};

  constructor(given: Given) {
    this.context = {
      ...given,
      grammar: given.entities.dialect.grammar,
      origins: new WeakMap(),
      bindings: new Map(),
      held: (term) => {
        const value = this.held(term);
        if (this.isReading === 'search') this.needed.push(value);
        return value;
      },
      mayBeNull: (name) =>
        (given.variables.get(name)?.field ?? this.hidden.get(name)?.input)?.nullable ?? false,
      require: (guard) => void this.steps.push({ step: { kind: 'guard', ...guard, place: this.place } }),
      warn: (cause, fix) => void this.warnings.push({ place: this.place, cause, fix }),
    };
  }

  /** Runs `read`, and gives `place` to the problems, warnings and extra guards that come of it. */
  at<Result>(place: Place, read: () => Result): Result {
    const outer = this.place;
    this.place = place;
    try {
      return located(place, read);
    } finally {
      this.place = outer;
    }
  }

  add(statement: Statement): void {
    if (statement.kind === 'search') return this.addVerb(statement.lookup, statement.verb);
    if (statement.kind === 'list') return this.addList(statement.lookup, statement.length);
    const { condition: given, holds, place } = statement;
    const written = hashableCondition(given, holds);
    const condition = this.reading('guard', place, () => guardCondition(this.context, given, holds));
    const rest = conjuncts(condition).filter((test) => {
      const { left, op, right } = test.kind === 'compare' ? test : {};
      const counted = left?.kind === 'input' ? this.hidden.get(left.name) : undefined;
      if (counted?.kind !== 'count' || !op || !right || hasSubquery(right)) return true;
      const text = describeCondition(given, holds, describeSearch(counted.lookup, 'count'));
      this.addSearch(counted.lookup, { op, value: right }, { text, written, place, purpose: 'count' });
      return false;
    });
    if (rest.length === 0) return;
    const text = describeCondition(given, holds) + ('sql' in given ? `, ${describe(given.parameters)}` : '');
    this.steps.push({ step: { kind: 'guard', condition: and(rest), text, written, place } });
  }

  /** The steps with their searches as written, and the hidden inputs that they or `wanted` use. */
  finish(wanted: readonly Expr[]): { steps: Step[]; hidden: Input[]; lookups: Map<Search, Lookup> } {
    const used = new Set<string>();
    const use = (expressions: readonly Expr[]): void => {
      for (const expr of expressions) for (const name of inputsOf(expr)) used.add(name);
    };
    use([...wanted, ...this.needed, ...this.steps.flatMap(({ step }) => expressionsOf(step))]);
    // A set also visits what is added while it is walked.
    for (const name of used) {
      const each = this.hidden.get(name);
      if (each && each.kind !== 'field') use(expressionsOf(this.define(each)));
    }

    const hidden = [...this.hidden.values()].filter(({ input }) => used.has(input.name));
    const fields = hidden.filter((each) => each.kind === 'field');
    const lookups = new Map<Search, Lookup>();
    const steps = this.steps.flatMap(({ step, lookup, found }) => {
      const own = fields.filter((field) => isSame(field.found, found));
      const [main = step, ...more] = found && own.length > 0 ? this.capturing(step, found, own) : [];
      if (lookup && main.kind === 'search') lookups.set(main, lookup);
      return [main, ...more];
    });
    return { steps, hidden: hidden.map(({ input }) => input), lookups };
  }

  /** The step that finds a row, with the row's fields in their inputs. Computed fields take a step of their own. */
  private capturing(step: Step, { lookup }: Found, fields: readonly (Hidden & { kind: 'field' })[]): Step[] {
    const listing = this.listing(lookup);
    const captures = fields.flatMap(({ input, value }) => {
      const column = value(this.rowsOf(lookup));
      return column.kind === 'column' ? [{ input: input.name, column }] : [];
    });
    if (step.kind === 'search' && captures.length === fields.length) return [{ ...step, captures }];
    const found = rowWith(
      listing,
      fields.map(({ value, input }) => [value, inputRef(input)]),
    );
    return [step, { ...found, text: `the row found by ${step.text}`, place: step.place }];
  }

  /** Adds the step that gives a count or a total its input. */
  private define(hidden: Exclude<Hidden, { kind: 'field' }>): Step {
    const { input } = hidden;
    if (hidden.kind === 'total')
      return this.addStep(
        { kind: 'guard', condition: same(inputRef(input), hidden.total) },
        `${hidden.text} as ${input.name}`,
        input.place,
      );
    const { lookup } = hidden;
    const text = `${describeSearch(lookup, 'count')} as ${input.name}`;
    const origin = {
      text,
      written: ['count', hashableLookup(lookup)],
      place: lookup.place,
      purpose: 'count' as const,
    };
    return this.addSearch(lookup, { op: '=', value: inputRef(input) }, origin);
  }

  private reading<Result>(what: 'guard' | 'search', place: Place, read: () => Result): Result {
    const outer = this.isReading;
    this.isReading = what;
    try {
      return this.at(place, read);
    } finally {
      this.isReading = outer;
    }
  }

  private listing(lookup: Lookup): Listing {
    const read = needsReplay(lookup) ? readReplayed : readJoined;
    return entry(this.listings, lookup, () =>
      this.reading('search', lookup.place, () => read(this.context, lookup)),
    );
  }

  /** The first of its queries, which tells the types for all. */
  private rowsOf(lookup: Lookup): ListedRows {
    return this.listing(lookup).blocks[0] as ListedRows;
  }

  private addStep(bare: BareStep, text: string, place: Place | undefined): Step {
    const step = { ...bare, text, place };
    this.steps.push({ step });
    return step;
  }

  private withSet(step: Step, lookup: Lookup): Step {
    const { set, written } = this.at(lookup.place, () => readSet(this.context, lookup));
    if (set.length === 0 || step.kind !== 'search' || !requiresHits(step)) return step;
    return { ...step, set, written: [step.written, written] };
  }

  /** With `found`, it is the search that finds that row. A list of one open end leaves its `set` to its first row. */
  private addSearch(lookup: Lookup, count: Search['count'], origin: Origin, found?: Found): Step {
    const { blocks, ...slice } = this.listing(lookup);
    const queries = blocks.map(({ query }) => query);
    const { purpose, order, ...common } = origin;
    const bare = countStep({ queries, ...slice }, count);
    const isOfEntities = bare.kind === 'search' && !countsRows(lookup) && lookup.entity.tableType !== 'view';
    const plain: Step = { ...bare, ...common, ...(isOfEntities && { purpose, ...(order && { order }) }) };
    const step =
      this.lists.has(lookup) && this.lists.get(lookup) === undefined ? plain : this.withSet(plain, lookup);
    this.steps.push({ step, lookup, found });
    for (const gap of queries.flatMap((query) => gapsAfterTextTimes(this.context, query))) {
      const isKnown = this.steps.some((each) => each.step.text === gap.text);
      if (!isKnown) this.steps.push({ step: { ...gap, place: origin.place } });
    }
    return step;
  }

  private addVerb(lookup: Lookup, verb: Verb): void {
    const [op, hits] = COUNTS[verb];
    const [text, written, { place }] = [describeSearch(lookup, verb), [verb, hashableLookup(lookup)], lookup];
    const count = { op, value: integer(hits) };
    if (verb === 'none')
      return void this.addSearch(lookup, count, { text, written, place, purpose: 'count' });
    if (verb !== 'first' && !isOrdered(lookup))
      return void this.addSearch(lookup, count, { text, written, place, purpose: 'find' }, { lookup });
    this.lists.set(lookup, undefined);
    this.at(place, () => {
      this.addSearch(lookup, count, {
        text,
        written,
        place,
        purpose: 'count',
        order: this.testedOrder(lookup),
      });
      this.addItem(lookup, 0);
    });
  }

  private addList(lookup: Lookup, length: number): void {
    const [text, { place }] = [`${describeSearch(lookup, 'many').slice(0, -1)}, ${length})`, lookup];
    this.lists.set(lookup, length);
    this.at(place, () => {
      const origin = {
        text,
        written: ['many', length, hashableLookup(lookup)],
        place,
        purpose: 'count' as const,
      };
      this.addSearch(
        lookup,
        { op: '=', value: integer(length) },
        { ...origin, order: this.testedOrder(lookup) },
      );
      const [listing, { schema }] = [this.listing(lookup), this.context.entities];
      if (length > 0 && mayTie(listing, lookup, schema))
        this.addStep(withoutTies(listing, schema), `an order with no ties in ${text}`, place);
    });
  }

  private testedOrder(lookup: Lookup): Search['order'] {
    const [rows, { offset = integer(0) }] = [this.rowsOf(lookup), this.listing(lookup)];
    const [key, second] = lookup.entity.primaryColumns;
    const keys = rows.sortKeys();
    const id = key && !second && keys.length > 0 && !countsRows(lookup) && rows.field(key);
    if (!id || id.kind !== 'column') return undefined;
    return { keys, id, position: offset.kind === 'constant' ? Number(offset.value) : 0 };
  }

  private positionOf(lookup: Lookup, position: number): Position {
    const { offset, limit } = this.listing(lookup);
    if (offset && offset.kind !== 'constant')
      return { before: { kind: 'arithmetic', op: '+', left: offset, right: integer(position) } };
    const [length, before] = [this.lists.get(lookup), Number(offset?.value ?? 0) + position];
    const after = length === undefined || limit ? Infinity : length - 1 - position;
    return { before: integer(before), ...(after < before && { after }) };
  }

  /** Adds the steps that find one row of a list, and that put it in its place. */
  private addItem(lookup: Lookup, position: number): void {
    const [found, listing, rows] = [{ lookup, position }, this.listing(lookup), this.rowsOf(lookup)];
    if (this.steps.some((each) => isSame(found, each.found))) return;
    const { place } = lookup;
    const [isOpen, { schema }] = [this.lists.get(lookup) === undefined, this.context.entities];
    const text = `row ${position + 1} of ${describeSearch(lookup, isOpen ? 'first' : 'many')}`;
    const some = rowsWhere(listing, () => [], { op: '>=', value: integer(1) });
    const isEntity = some.kind === 'search' && !countsRows(lookup) && lookup.entity.tableType !== 'view';
    const step: Step = { ...some, text, place, ...(isEntity && { purpose: 'find' }) };
    this.steps.push({ step: isOpen ? this.withSet(step, lookup) : step, found });

    const values = orderOf(lookup, rows).map((_, at) =>
      this.capture(
        `key ${at + 1} of row ${position + 1} of list ${[...this.lists.keys()].indexOf(lookup) + 1}`,
        found,
        (each) => (orderOf(lookup, each)[at] as SortKey).value,
      ),
    );
    if (values.length === 0) return;
    this.addStep(
      atPosition(listing, lookup, values, this.positionOf(lookup, position)),
      `the place of ${text}`,
      place,
    );
    if (isOpen && mayTie(listing, lookup, schema))
      this.addStep(aloneAt(listing, values), `no tie with ${text}`, place);
  }

  private capture(name: string, found: Found, read: RowValue, place?: Place): InputRef {
    const value = memo(read);
    const { blocks } = this.listing(found.lookup);
    this.reading('search', found.lookup.place, () => blocks.forEach(value));
    const rows = this.rowsOf(found.lookup);
    // A sort key is often a field too, and one input for both is far easier to solve for.
    const twin = [...this.hidden.values()].find(
      (each) => each.kind === 'field' && isSame(each.found, found) && isAlike(each.value(rows), value(rows)),
    );
    if (twin && found.position !== undefined) return inputRef(twin.input);
    const { nullable, ...rest } = holding(value(rows), rows.query, this.context.entities.schema);
    const input = { name, ...rest, nullable: nullable || blocks.length > 1, place };
    this.hidden.set(name, { kind: 'field', input, found, value });
    return inputRef(input);
  }

  private held(term: Held): Expr {
    if (term.kind === 'field') return this.field(term.row, term.column);
    if (term.kind === 'selected') return this.selected(term.row, term.name);
    if (term.kind === 'total') return this.total(term);
    const { lookup } = term;
    this.listing(lookup);
    const input = entry(this.counts, lookup, () => {
      const name = `count#${this.counts.size + 1}`;
      return { name, domain: COUNT, nullable: false, captured: true, place: lookup.place };
    });
    this.hidden.set(input.name, { kind: 'count', input, lookup });
    return withOrigin(this.context, inputRef(input), TYPES.integer);
  }

  /** As on a repository, it is taken over joined rows. */
  private total(term: Held & { kind: 'total' }): Expr {
    const { lookup, column, name } = term;
    const { context } = this;
    const number = entry(this.totals, lookup, () => this.totals.size + 1);
    const parts = this.listing(lookup).blocks.map(({ query, field }) => ({
      query: { ...query, distinct: false },
      operand: asNumber(unencoded(context, field(column), `Taking the ${name} of`)),
    }));
    const total = withSources(totalOf(TOTALS[name], parts, context.grammar), ({ alias }) => ({
      alias: `${alias}_total${number}`,
    }));
    const { domain } = holding(total, this.rowsOf(lookup).query, context.entities.schema);
    const origin = scaleOf(domain) > 0 ? TYPES.number : TYPES.integer;
    if (this.isReading === 'guard') return withOrigin(context, total, origin);
    const input = { name: `total#${number}`, domain, nullable: true, captured: true, place: lookup.place };
    this.hidden.set(input.name, { kind: 'total', input, total, text: describeTerm(term) });
    return withOrigin(context, inputRef(input), origin);
  }

  private lookupOf(row: RowRef): Lookup {
    if ('lookup' in row) return row.lookup;
    return entry(this.related, row.name, () => {
      const { entity, parent, relation, place } = row;
      const lookup = {
        form: 'find',
        entity,
        where: relatedWhere(parent, relation),
        withDeleted: false,
        place,
      } as const;
      this.addVerb(lookup, 'one');
      return lookup;
    });
  }

  private foundOf(row: RowRef): Found {
    const found = { lookup: this.lookupOf(row), position: 'lookup' in row ? row.position : undefined };
    this.listing(found.lookup);
    if (found.position !== undefined && this.lists.has(found.lookup))
      this.reading('search', found.lookup.place, () => this.addItem(found.lookup, found.position ?? 0));
    if (this.steps.some((each) => isSame(found, each.found))) return found;
    throw mistake(`${row.name} was found in another case or path`, 'Find it again in this one.');
  }

  private selected(row: RowRef, name: string): InputRef {
    const value: RowValue = (rows) => {
      const items = rows.selected?.() ?? new Map<string, () => Expr>();
      const read = items.get(name);
      if (read) return read();
      throw mistake(
        `The query selects nothing as "${name}"`,
        didYouMean(name, items.keys()) ?? "Name it, as in select('SUM(line.cents)', 'total').",
      );
    };
    return this.capture(`${row.name}.${name}`, this.foundOf(row), value);
  }

  private field(row: RowRef, metadata: ColumnMetadata): InputRef {
    if ('parent' in row && holdsKey(row.relation)) {
      const key = row.relation.joinColumns.find(
        (each) => each.referencedColumn?.databaseName === metadata.databaseName,
      );
      if (key) return this.field(row.parent, key);
    }
    const mapped = this.context.entities.columnOf(metadata);
    const { domain, place } = mapped?.column ?? {};
    const name = `${row.name}.${metadata.propertyPath}`;
    if (domain?.kind === 'opaque' && !isBytes(domain) && domain.type !== 'json' && domain.type !== 'array')
      throw unsupported(
        `Using ${name}, of type ${domain.type},`,
        'Test it with IsNull() in the search, or return the row.',
      );

    const found = this.foundOf(row);
    const [rows, another] = this.listing(found.lookup).blocks;
    const pinned = rows && !another ? pinnedTo(rows.query, rows.field(metadata)) : undefined;
    const input = pinned ?? this.capture(name, found, (each) => each.field(metadata), place);
    return withOrigin(this.context, input, mapped && { field: mapped.column, column: mapped });
  }
}
