import { UNKNOWN } from '../../../analyze/breakpoints';
import { IS_TRUE, NOT_TRUE, truthSet } from '../../../analyze/truth-set';
import { ValueSet, type Interval } from '../../../analyze/value-set';
import type { StateScope } from '../../../model/evaluate/hits';
import { calculate, type Quantity } from '../../../model/evaluate/quantity';
import {
  aliasesOf,
  and,
  compare,
  hasSubquery,
  integer,
  rewrite,
  same,
  scaleOf,
  typeOf,
} from '../../../model/expression';
import type { Aggregate, Expr, Selected, Subquery } from '../../../model/expression';
import { LIMITS } from '../../../model/limits';
import { selectFrom, type Query } from '../../../model/query';
import type { Constraint } from '../partial-state';
import {
  isMet,
  narrow,
  repairsOf,
  unmetParts,
  variableAt,
  type BoundCondition,
  type Repair,
} from '../repairs';
import { HitMaker } from './add-hit';
import {
  constantFor,
  hitsIn,
  once,
  replacing,
  scopeOf,
  valueOn,
  type RowsByAlias,
  type RepairContext,
} from './hits';
import { copyHit, separateGroups, WAYS, type Way } from './many-hits';

/** The hits of a query that are tried for one change, the latest first. */
const MOST_HITS = 4;
/** Where more hits than this are missing, they are made at once. */
const FEW_HITS = 5n;
const WIDEST = 10n ** 30n;

/** One unmet comparison or EXISTS, and the scope in which it fails. */
interface Unmet {
  readonly part: BoundCondition;
  readonly scope: StateScope;
}

/** How far a number must rise or fall to meet a comparison, in its own units. Absent if that way is of no use. */
interface Distances {
  readonly up?: bigint;
  readonly down?: bigint;
}

/** Whether a sum of it counts rows, as that of `CASE WHEN paid THEN 1 ELSE 0 END` does. No hit can add much. */
function isFlag(operand: Expr): boolean {
  if (operand.kind === 'case') return isFlag(operand.chosen) && isFlag(operand.otherwise);
  return operand.kind === 'constant' || typeOf(operand).kind === 'boolean';
}

/** Repairs for conditions with subqueries. They change values, as others do, and also make hits and take them away. */
export class NestedRepairs {
  private readonly context: RepairContext;

  constructor(context: Omit<RepairContext, 'obligation'>) {
    const obligation = (bound: BoundCondition): Constraint => ({
      watches: [],
      isNested: true,
      holds: () => isMet(bound, context.state),
      repairs: () => this.of([bound]),
    });
    this.context = { ...context, obligation };
  }

  /** Repairs, of which any one brings one of the conditions closer to being met. */
  *of(conditions: readonly BoundCondition[]): Generator<Repair> {
    const { state } = this.context;
    const parts = conditions.flatMap((each) => unmetParts(each, state));
    const nested = parts
      .filter(({ condition }) => hasSubquery(condition))
      .map((part) => ({ part, scope: scopeOf(part, state) }));
    const frozen = nested.map(({ part, scope }) => ({
      ...part,
      condition: replacing(part.condition, (subquery) => constantFor(subquery, valueOn(subquery, scope))),
    }));
    const byValues = repairsOf(
      [...parts.filter(({ condition }) => !hasSubquery(condition)), ...frozen],
      state,
    );
    const byHits = nested.flatMap((unmet) => {
      const subqueries = new Set<Subquery>();
      replacing(unmet.part.condition, (subquery) => (subqueries.add(subquery), subquery));
      return [...subqueries].map((subquery) => this.changing(subquery, unmet));
    });
    for (const repairs of state.variation.order([byValues, ...byHits])) yield* repairs;
  }

  private *changing(subquery: Subquery, unmet: Unmet): Generator<Repair> {
    if (subquery.kind === 'exists')
      return yield* valueOn(subquery, unmet.scope)
        ? this.fewer(subquery.query, unmet)
        : this.more(subquery.query, unmet);
    const parts = this.context.state.variation.order(subquery.parts);
    if (subquery.name === 'count') return yield* this.counting(subquery, parts, unmet);
    for (const part of parts)
      yield* subquery.name === 'sum'
        ? this.summing(subquery, part, unmet)
        : this.picking(subquery, part, unmet);
  }

  private more(query: Query, { part, scope }: Unmet, ...more: BoundCondition[]): Iterable<Repair> {
    return new HitMaker(this.context, query, part, scope, more).repairs();
  }

  /** Makes a hit fail a condition, gives it a partner where a left join had none, or merges its group with another. */
  private *fewer(query: Query, { part, scope }: Unmet, hits = hitsIn(query, scope)): Generator<Repair> {
    const { state, obligation } = this.context;
    const latest = state.variation.order(hits.slice(-MOST_HITS).reverse());
    const clauses = [query.where, ...query.from.map(({ on }) => on)];
    const conditions = latest.flatMap((rows) =>
      clauses.map((condition) => ({ ...part, condition, outcome: NOT_TRUE, rows })),
    );
    yield* this.of(conditions.filter((each) => !isMet(each, state)));
    const [rows, other] = latest;
    if (!rows) return;
    for (const { table, alias, on } of query.from.filter((source) => !rows.get(source.alias)))
      yield* this.more(selectFrom(table, on, alias), { part: { ...part, rows }, scope: { ...scope, rows } });
    const values = query.group?.values ?? [];
    if (!other || values.length === 0) return;
    const condition = and(
      values.map((value) => same(value, constantFor(value, valueOn(value, scope, other)))),
    );
    yield () => state.oblige([obligation({ ...part, condition, outcome: IS_TRUE, rows })]);
  }

  private distances(aggregate: Aggregate, { part, scope }: Unmet): Distances {
    const type = typeOf(aggregate);
    const present = constantFor(aggregate, valueOn(aggregate, scope)).value as bigint;
    const known = rewrite(
      replacing(part.condition, (subquery) =>
        subquery === aggregate
          ? { kind: 'input', name: UNKNOWN, type }
          : constantFor(subquery, valueOn(subquery, scope)),
      ),
      (node) =>
        node.kind === 'column' || (node.kind === 'input' && node.name !== UNKNOWN)
          ? constantFor(node, valueOn(node, scope))
          : node,
    );
    const range: Interval =
      aggregate.name === 'count' ? { min: 0n, max: BigInt(LIMITS.stateRows) } : { min: -WIDEST, max: WIDEST };
    const all = ValueSet.from({ kind: 'number', scale: scaleOf(type), ...range }, false, {
      intervals: [range],
    });
    const { intervals = [], listed = [], tests } = truthSet(all, known, part.outcome, part.readings);
    const ends = [...(listed as readonly bigint[]), ...intervals.flatMap(({ min, max }) => [min, max])];
    const [above, below] = [ends.find((end) => end > present), ends.findLast((end) => end < present)];
    // Where this number alone cannot meet it, or only trying tells, a step either way may help.
    if (tests.length > 0 || (above ?? below) === undefined) return { up: 1n, down: 1n };
    return {
      up: above === undefined ? undefined : above - present,
      down: below === undefined ? undefined : present - below,
    };
  }

  private *counting(count: Aggregate, parts: readonly Selected[], unmet: Unmet): Generator<Repair> {
    const { up, down } = this.distances(count, unmet);
    // A number that a row or another count gives is better changed than matched with that many rows.
    const rest = replacing(unmet.part.condition, (subquery) => (subquery === count ? integer(0) : subquery));
    const isAskedFor = !hasSubquery(rest) && aliasesOf(rest).size === 0;
    for (const { query } of down ? parts : []) yield* this.fewer(query, unmet);
    for (const { query } of up ? parts : []) {
      const separating = (way: Way): boolean =>
        separateGroups(this.context, query, unmet.scope, Number(up), way);
      // Many changes that break something each are more than the search can repair.
      const ways = query.group && up && up > FEW_HITS ? WAYS : [];
      for (const way of ways) yield () => separating(way) && this.context.state.isUnbroken();
      if (query.group) yield () => separating('natural');
      const copying = isAskedFor
        ? [(): boolean => copyHit(this.context, query, unmet.scope, Number(up))]
        : [];
      const isMany = !!up && up > FEW_HITS;
      if (isMany) yield* copying;
      yield* this.more(query, unmet);
      // A row with other values may move an average or an extreme, and so cost as many hits as it brings.
      if (!isMany && hasSubquery(query.where)) yield* copying;
    }
  }

  /** The unmet comparison on some rows, with a value of theirs in place of the aggregate. */
  private insteadOf(
    aggregate: Aggregate,
    value: Expr,
    { part }: Unmet,
    rows: RowsByAlias = part.rows,
  ): BoundCondition {
    return {
      ...part,
      rows,
      condition: replacing(part.condition, (subquery) => (subquery === aggregate ? value : subquery)),
    };
  }

  private obliging(...conditions: BoundCondition[]): Repair {
    const { state, obligation } = this.context;
    return () => state.oblige(conditions.map((each) => once(obligation(each), state)));
  }

  /** MIN, MAX and a scalar subquery have the value of one hit: that one must change or go, or another take its place. */
  private *picking(aggregate: Aggregate, { query, operand }: Selected, unmet: Unmet): Generator<Repair> {
    const { scope } = unmet;
    const present = constantFor(aggregate, valueOn(aggregate, scope)).value;
    const holders = hitsIn(query, scope).filter(
      (rows) => constantFor(aggregate, valueOn(operand, scope, rows)).value === present,
    );
    for (const rows of holders.slice(-MOST_HITS).reverse())
      yield this.obliging(this.insteadOf(aggregate, operand, unmet, rows));
    yield* this.more(query, unmet, this.insteadOf(aggregate, operand, unmet));
    yield* this.fewer(query, unmet, holders);
  }

  /** One hit makes up the difference if it can. Amounts stay above zero for as long as anything else can be tried. */
  private *summing(sum: Aggregate, { query, operand }: Selected, unmet: Unmet): Generator<Repair> {
    const { part, scope } = unmet;
    const total = valueOn(sum, scope) as Quantity | null;
    const hits = operand.kind === 'constant' ? [] : hitsIn(query, scope).slice(-MOST_HITS).reverse();
    const completing = (rows?: RowsByAlias): BoundCondition => {
      const own = (rows && (valueOn(operand, scope, rows) as Quantity | null)) ?? 0n;
      const rest = constantFor(sum, calculate('-', total ?? 0n, own, false));
      return this.insteadOf(sum, { kind: 'arithmetic', op: '+', left: operand, right: rest }, unmet, rows);
    };
    const signed = (op: '>' | '<', rows = part.rows): BoundCondition => ({
      ...part,
      condition: compare(operand, op, integer(0)),
      outcome: IS_TRUE,
      rows,
    });
    const { up, down } = total === null ? { up: 1n, down: undefined } : this.distances(sum, unmet);
    if (up && isFlag(operand)) {
      for (const rows of hits)
        if (!isMet(signed('>', rows), this.context.state)) yield this.obliging(signed('>', rows));
      yield* this.more(query, unmet, signed('>'));
    }
    for (const rows of hits) yield this.obliging(signed('>', rows), completing(rows), signed('>', rows));
    if (down) for (const rows of hits) yield* this.pushing(operand, { ...part, rows }, scope, '<');
    if (up) yield* this.more(query, unmet, signed('>'), completing(), signed('>'));
    for (const rows of hits) yield this.obliging(completing(rows));
    if (up) for (const rows of hits) yield* this.pushing(operand, { ...part, rows }, scope, '>');
    if (down) yield* this.fewer(query, unmet);
    yield* this.more(query, unmet, completing());
    yield* this.more(query, unmet, signed(up ? '>' : '<'));
    if (!down) yield* this.fewer(query, unmet);
  }

  /** Moves a hit's amount as far as it goes, which downward is to the least that is above zero. */
  private *pushing(
    operand: Expr,
    part: BoundCondition,
    scope: StateScope,
    way: '<' | '>',
  ): Generator<Repair> {
    const { state } = this.context;
    const present = constantFor(operand, valueOn(operand, scope, part.rows));
    const variable = variableAt(operand, part, state);
    if (!variable)
      return yield this.obliging({ ...part, condition: compare(operand, way, present), outcome: IS_TRUE });
    const left = state.valuesLeft(variable);
    const { min = 0n, max = 0n } = left.span ?? {};
    const end = way === '>' ? max : min > 1n ? min : 1n;
    const isFurther =
      typeof present.value !== 'bigint' || (way === '>' ? end > present.value : end < present.value);
    if (isFurther && left.has(end)) yield () => narrow(state, variable, left.narrowTo(end));
  }
}
