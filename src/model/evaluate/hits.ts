import { collatorOf, isDeterministic } from '../collation';
import type { Value } from '../domain';
import {
  aliasesOf,
  and,
  conjuncts,
  scaleOf,
  typeOf,
  type Aggregate,
  type Expr,
  type Subquery,
} from '../expression';
import { entry, groupBy, memo } from '../memo';
import type { Identity, Query, Source } from '../query';
import { usesFloats, type Reading } from '../reading';
import { equalitiesIn, type Equality } from '../references';
import { rowsOf, type Inputs, type Row, type State } from '../state';
import { evaluatorOf, isTrue, NO_ROWS, type Result, type Scope } from './expression';
import { calculate, compareQuantities, toFloat, type Quantity } from './quantity';

/** One source of a query, with the conjuncts of WHERE that can be tested once it has a row. */
interface Level {
  readonly source: Source;
  readonly filter: Expr;
  /** A column that must equal a value known beforehand. */
  readonly lookup?: Equality;
}

const SCAN_BELOW = 12;

/** Whether values of this expression are equal only when they are identical. */
function isHashable(expr: Expr): boolean {
  if (expr.kind !== 'column' && expr.kind !== 'input' && expr.kind !== 'constant') return false;
  const type = typeOf(expr);
  return type.kind === 'string'
    ? isDeterministic(type.collation)
    : type.kind !== 'number' || type.scale === 0;
}

function lookupIn(conditions: readonly Expr[], alias: string): Level['lookup'] {
  const lookups = equalitiesIn(conditions).filter(
    ({ column, value }) =>
      column.alias === alias && isHashable(column) && isHashable(value) && !aliasesOf(value).has(alias),
  );
  return lookups.find(({ value }) => value.kind !== 'constant') ?? lookups[0];
}

const levelsOf = memo(({ from, where }: Query): Level[] => {
  const ready = groupBy(conjuncts(where), (condition) => {
    const needed = aliasesOf(condition);
    return Math.max(
      0,
      from.findLastIndex(({ alias }) => needed.has(alias)),
    );
  });
  return from.map((source, depth) => {
    const filters = ready.get(depth) ?? [];
    const narrowing = [...conjuncts(source.on), ...(source.join === 'inner' ? filters : [])];
    return { source, filter: and(filters), lookup: lookupIn(narrowing, source.alias) };
  });
});

const indexesOf = memo((_rows: readonly Row[]) => new Map<string, Map<Value, Row[]>>());

/** The rows by their value in one column. */
export function indexOn(rows: readonly Row[], column: string): ReadonlyMap<Value, readonly Row[]> {
  return entry(indexesOf(rows), column, () => groupBy(rows, (row) => row.get(column) ?? null));
}

function candidates({ source, lookup }: Level, state: State, scope: Scope): readonly Row[] {
  const rows = rowsOf(state, source.table);
  if (!lookup || rows.length < SCAN_BELOW) return rows;
  return indexOn(rows, lookup.column.column).get(evaluatorOf(lookup.value)(scope) as Value) ?? [];
}

/** A scope in which subqueries can run. */
export interface StateScope extends Scope {
  readonly runner: SubqueryRunner;
}

/** It remembers what subqueries gave, so it is of no use once a row or an input has changed. */
export function scopeOn(state: State, inputs: Inputs, reading: Reading, rows = NO_ROWS): StateScope {
  return { rows, inputs, reading, runner: new SubqueryRunner(state) };
}

let lastNumber = 0;
const numberOf = memo((_row: Row) => ++lastNumber);

/** A text that is the same for hits with the same identity. */
export function identityKey({ aliases, values }: Identity, scope: Scope): string {
  const rows = aliases.map((alias) => scope.rows.get(alias)).map((row) => (row ? numberOf(row) : 0));
  const keys = values.map((expr) => {
    const [value, type] = [evaluatorOf(expr)(scope), typeOf(expr)];
    if (typeof value !== 'string')
      return value === null ? null : String(typeof value === 'object' ? toFloat(value) : value);
    return type.kind === 'string' ? collatorOf(type.collation, scope.reading.mode).key(value) : value;
  });
  const [only] = keys;
  return rows.length === 0 && keys.length === 1 && only ? `=${only}` : JSON.stringify([rows, keys]);
}

/**
 * Calls `visit` with each hit, until it returns false. A group comes as its first joined rows. The scope has the outer
 * rows too, and is reused between calls.
 */
export function visitHits(query: Query, outer: StateScope, visit: (hit: StateScope) => boolean): void {
  const [levels, { group }, { state }] = [levelsOf(query), query, outer.runner];
  const rows = new Map(outer.rows);
  const scope = { rows, inputs: outer.inputs, reading: outer.reading, runner: outer.runner };
  const seen = group && new Set<string>();
  let going = true;

  /** True if there was a hit. */
  const descend = (depth: number): boolean => {
    const level = levels[depth];
    if (!level) {
      if (!seen || seen.size < seen.add(identityKey(group, scope)).size) going = visit(scope);
      return true;
    }
    const { alias, on, join } = level.source;
    let [joined, hit] = [false, false];
    for (const row of candidates(level, state, scope)) {
      rows.set(alias, row);
      if (!isTrue(on, scope)) continue;
      joined = true;
      if (isTrue(level.filter, scope) && descend(depth + 1)) hit = true;
      if (!going || (hit && query.distinct && depth > 0)) return hit;
    }
    if (joined || join === 'inner') return hit;
    rows.set(alias, undefined);
    return isTrue(level.filter, scope) && descend(depth + 1);
  };
  if (levels.length > 0 || isTrue(query.where, scope)) descend(0);
}

/** Stops counting at `most`. */
export function countHits(query: Query, scope: StateScope, most = Infinity): number {
  let count = 0;
  visitHits(query, scope, () => ++count < most);
  return count;
}

type Present = NonNullable<Result>;

/** How an aggregate takes in one more value. */
function combinerOf(aggregate: Aggregate, reading: Reading): (sofar: Present, value: Present) => Result {
  const [{ name }, type] = [aggregate, typeOf(aggregate)];
  if (name === 'count') return (count) => (count as bigint) + 1n;
  if (name === 'value') return (first) => first;
  const inFloats = scaleOf(type) > 0 && reading.mode === 'loose' && usesFloats(reading);
  if (name === 'sum') return (sum, value) => calculate('+', sum as Quantity, value as Quantity, inFloats);
  const order = (a: Present, b: Present): number =>
    type.kind === 'string'
      ? collatorOf(type.collation, reading.mode).compare(a as string, b as string)
      : compareQuantities(a as Quantity, b as Quantity);
  return (best, value) => (order(value, best) * (name === 'max' ? 1 : -1) > 0 ? value : best);
}

const isCorrelated = memo((subquery: Subquery) => aliasesOf(subquery).size > 0);

class SubqueryRunner {
  /** What the subqueries that read no outer row gave. */
  private known?: Map<Subquery, Result>;

  constructor(readonly state: State) {}

  run(subquery: Subquery, scope: StateScope): Result {
    if (isCorrelated(subquery)) return this.runAnew(subquery, scope);
    return entry((this.known ??= new Map()), subquery, () => this.runAnew(subquery, scope));
  }

  private runAnew(subquery: Subquery, scope: StateScope): Result {
    if (subquery.kind === 'exists') return BigInt(countHits(subquery.query, scope, 1));
    const combine = combinerOf(subquery, scope.reading);
    let result: Result = subquery.name === 'count' ? 0n : null;
    for (const { query, operand } of subquery.parts) {
      const evaluate = evaluatorOf(operand);
      visitHits(query, scope, (hit) => {
        const value = evaluate(hit);
        if (value !== null) result = result === null ? value : combine(result, value);
        return true;
      });
    }
    return result;
  }
}
