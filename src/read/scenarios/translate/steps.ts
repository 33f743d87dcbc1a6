import { isBytes } from '../../../model/bytes';
import { expressionsOf, type Input, type Search, type Step } from '../../../model/case';
import {
  and,
  conjuncts,
  inputsOf,
  integer,
  type ColumnRef,
  type Expr,
  type InputRef,
} from '../../../model/expression';
import { ignoresCase } from '../../../model/collation';
import { LIMITS } from '../../../model/limits';
import { entry } from '../../../model/memo';
import type { Place, Problem } from '../../../model/problem';
import type { Query } from '../../../model/query';
import type { ColumnMetadata } from '../../entities/entities';
import { columnRef, inputRef, located, mistake } from '../../typing';
import { unsupported } from '../../typing/errors';
import { describe, describeCondition, describeSearch } from '../describe';
import { hashableCondition, hashableLookup } from '../hashable';
import { COUNTS, type Lookup, type RowRef, type Statement, type Verb } from '../written';
import { mappedColumn, withOrigin, type Context, type Held } from './context';
import { guardCondition } from './guards';
import { holdsKey, relatedWhere } from './keys';
import { TYPES } from './narrow';
import { mainAlias, queryOf } from './search';
import { gapsAfterTextTimes } from './text-times';
import { requiresHits } from '../../../model/demands';
import { readSet } from './set';

export type Given = Pick<Context, 'dataSource' | 'entities' | 'variables'>;

/** An input that the test is not given: it holds a found row's field, or with no column a count. */
interface Hidden {
  readonly input: Input;
  readonly lookup: Lookup;
  readonly column?: ColumnRef;
}

const COUNT = { kind: 'number', scale: 0, min: 0n, max: BigInt(LIMITS.stateRows) } as const;

/** The input that the search's own condition makes equal to a column, if there is one. */
function pinnedTo({ where }: Query, { alias, column, type }: ColumnRef): InputRef | undefined {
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
  private readonly steps: { step: Step; lookup?: Lookup }[] = [];
  private readonly queries = new Map<Lookup, Query>();
  private readonly hidden = new Map<string, Hidden>();
  private readonly counts = new Map<Lookup, Input>();
  private readonly related = new Map<string, Lookup>();
  private place: Place = {};

  constructor(given: Given) {
    this.context = {
      ...given,
      grammar: given.entities.dialect.grammar,
      origins: new WeakMap(),
      bindings: new Map(),
      held: (term) => this.held(term),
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
    const { condition: given, holds, place } = statement;
    const written = hashableCondition(given, holds);
    const condition = this.at(place, () => guardCondition(this.context, given, holds));
    const rest = conjuncts(condition).filter((test) => {
      const { left, op, right } = test.kind === 'compare' ? test : {};
      const counted = left?.kind === 'input' ? this.hidden.get(left.name) : undefined;
      if (!counted || counted.column || !op || !right) return true;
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
    use([...wanted, ...this.steps.flatMap(({ step }) => expressionsOf(step))]);
    // A set also visits what is added while it is walked.
    for (const name of used) {
      const each = this.hidden.get(name);
      if (!each || each.column) continue;
      const { input, lookup } = each;
      const text = `${describeSearch(lookup, 'count')} as ${name}`;
      const origin = {
        text,
        written: ['count', hashableLookup(lookup)],
        place: lookup.place,
        purpose: 'count' as const,
      };
      use(expressionsOf(this.addSearch(lookup, { op: '=', value: inputRef(input) }, origin)));
    }

    const hidden = [...this.hidden.values()].filter(({ input }) => used.has(input.name));
    const lookups = new Map<Search, Lookup>();
    const steps = this.steps.map(({ step, lookup }) => {
      if (step.kind === 'guard' || !lookup) return step;
      const captures = hidden.flatMap(({ input, column, lookup: from }) =>
        column && from === lookup ? [{ input: input.name, column }] : [],
      );
      const search = captures.length > 0 ? { ...step, captures } : step;
      lookups.set(search, lookup);
      return search;
    });
    return { steps, hidden: hidden.map(({ input }) => input), lookups };
  }

  private query(lookup: Lookup): Query {
    return entry(this.queries, lookup, () => this.at(lookup.place, () => queryOf(this.context, lookup)));
  }

  private addSearch(
    lookup: Lookup,
    count: Search['count'],
    origin: Pick<Search, 'text' | 'written' | 'place' | 'purpose'>,
  ): Search {
    const bare: Search = { kind: 'search', query: this.query(lookup), count, ...origin };
    const { set, written } = this.at(lookup.place, () => readSet(this.context, lookup));
    const step =
      set.length > 0 && requiresHits(bare) ? { ...bare, set, written: [origin.written, written] } : bare;
    this.steps.push({ step, lookup });
    for (const gap of gapsAfterTextTimes(this.context, step.query)) {
      const isKnown = this.steps.some((each) => each.step.text === gap.text);
      if (!isKnown) this.steps.push({ step: { ...gap, place: origin.place } });
    }
    return step;
  }

  private addVerb(lookup: Lookup, verb: Verb): void {
    const [op, count] = COUNTS[verb];
    const purpose = verb === 'none' ? 'count' : 'find';
    const [text, written] = [describeSearch(lookup, verb), [verb, hashableLookup(lookup)]];
    this.addSearch(lookup, { op, value: integer(count) }, { text, written, place: lookup.place, purpose });
  }

  private held(term: Held): InputRef {
    if (term.kind === 'field') return this.field(term.row, term.column);
    const { lookup } = term;
    this.query(lookup);
    const input = entry(this.counts, lookup, () => {
      const name = `count#${this.counts.size + 1}`;
      return { name, domain: COUNT, nullable: false, captured: true, place: lookup.place };
    });
    this.hidden.set(input.name, { input, lookup });
    return withOrigin(this.context, inputRef(input), TYPES.integer);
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

  private field(row: RowRef, metadata: ColumnMetadata): InputRef {
    if ('parent' in row && holdsKey(row.relation)) {
      const key = row.relation.joinColumns.find(
        (each) => each.referencedColumn?.databaseName === metadata.databaseName,
      );
      if (key) return this.field(row.parent, key);
    }
    const mapped = mappedColumn(this.context, metadata);
    const { domain, nullable, oneOf, rules, place } = mapped.column;
    const name = `${row.name}.${metadata.propertyPath}`;
    if (domain.kind === 'opaque' && !isBytes(domain))
      throw unsupported(
        `Using ${name}, of type ${domain.type},`,
        'Test it with IsNull() in the search, or return the row.',
      );

    const lookup = this.lookupOf(row);
    const query = this.query(lookup);
    if (!this.steps.some((each) => each.lookup === lookup))
      throw mistake(`${row.name} was found in another case or path`, 'Find it again in this one.');
    const column = columnRef(mainAlias(lookup), mapped.column);
    const input = { name, domain, nullable, oneOf, rules, place, captured: true };
    const pinned = pinnedTo(query, column);
    if (!pinned) this.hidden.set(name, { input, lookup, column });
    return withOrigin(this.context, pinned ?? inputRef(input), { field: mapped.column, column: mapped });
  }
}
