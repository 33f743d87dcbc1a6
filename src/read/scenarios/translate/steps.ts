import { expressionsOf, type Input, type Search, type Step } from '../../../model/case';
import { requiresHits } from '../../../model/demands';
import { and, conjuncts, hasSubquery, inputsOf, integer, same, type Expr } from '../../../model/expression';
import { entry } from '../../../model/memo';
import type { Place, Problem } from '../../../model/problem';
import { countStep } from '../../sql';
import { inputRef, located, mistake } from '../../typing';
import { describe, describeCondition, describeSearch } from '../describe';
import { hashableCondition, hashableLookup } from '../hashable';
import {
  COUNTS,
  countsRows,
  isOrdered,
  type Lookup,
  type RowRef,
  type Statement,
  type Verb,
} from '../written';
import { type Context } from './context';
import { guardCondition } from './guards';
import { HiddenInputs, isSame, type Found, type Hidden, type PathReader } from './hidden-inputs';
import { aloneAt, atPosition, mayTie, orderOf, rowsWhere, withoutTies } from './items';
import type { BareStep, Position } from './items';
import { relatedWhere } from './keys';
import type { ListedRows, Listing } from './listing';
import { needsReplay, readReplayed } from './replay';
import { readJoined } from './search';
import { readSet } from './set';
import { gapsAfterTextTimes } from './text-times';
import type { SortKey } from '../../../model/order';

export type Given = Pick<Context, 'dataSource' | 'entities' | 'variables'>;

type Origin = Pick<Search, 'text' | 'written' | 'place' | 'purpose' | 'order'>;

interface Entry {
  readonly step: Step;
  /** The search that TypeORM can count for it. */
  readonly lookup?: Lookup;
  /** The row whose fields it captures. */
  readonly found?: Found;
}

/** Turns the statements of one path into steps. */
export class Steps implements PathReader {
  readonly context: Context;
  readonly warnings: Problem[] = [];
  private readonly steps: Entry[] = [];
  private readonly listings = new Map<Lookup, Listing>();
  private readonly hidden = new HiddenInputs(this);
  /** The lists of this path, each with its length if it has just one. */
  private readonly lists = new Map<Lookup, number | undefined>();
  isReading?: 'guard' | 'search';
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
        const value = this.hidden.held(term);
        if (this.isReading === 'search') this.needed.push(value);
        return value;
      },
      mayBeNull: (name) =>
        (given.variables.get(name)?.field ?? this.hidden.byName.get(name)?.input)?.nullable ?? false,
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
      const counted = left?.kind === 'input' ? this.hidden.byName.get(left.name) : undefined;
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
      const each = this.hidden.byName.get(name);
      if (each && each.kind !== 'field') use(expressionsOf(this.define(each)));
    }

    const hidden = [...this.hidden.byName.values()].filter(({ input }) => used.has(input.name));
    const fields = hidden.filter((each) => each.kind === 'field');
    const lookups = new Map<Search, Lookup>();
    const steps = this.steps.flatMap(({ step, lookup, found }) => {
      const own = fields.filter((field) => isSame(field.found, found));
      const [main = step, ...more] = found && own.length > 0 ? this.hidden.capturing(step, found, own) : [];
      if (lookup && main.kind === 'search') lookups.set(main, lookup);
      return [main, ...more];
    });
    return { steps, hidden: hidden.map(({ input }) => input), lookups };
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

  reading<Result>(what: 'guard' | 'search', place: Place, read: () => Result): Result {
    const outer = this.isReading;
    this.isReading = what;
    try {
      return this.at(place, read);
    } finally {
      this.isReading = outer;
    }
  }

  listing(lookup: Lookup): Listing {
    const read = needsReplay(lookup) ? readReplayed : readJoined;
    return entry(this.listings, lookup, () =>
      this.reading('search', lookup.place, () => read(this.context, lookup)),
    );
  }

  /** The first of its queries, which tells the types for all. */
  rowsOf(lookup: Lookup): ListedRows {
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
      this.hidden.capture(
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

  foundOf(row: RowRef): Found {
    const found = { lookup: this.lookupOf(row), position: 'lookup' in row ? row.position : undefined };
    this.listing(found.lookup);
    if (found.position !== undefined && this.lists.has(found.lookup))
      this.reading('search', found.lookup.place, () => this.addItem(found.lookup, found.position ?? 0));
    if (this.steps.some((each) => isSame(found, each.found))) return found;
    throw mistake(`${row.name} was found in another case or path`, 'Find it again in this one.');
  }
}
