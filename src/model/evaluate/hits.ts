import { isDeterministic } from '../collation';
import type { Value } from '../domain';
import { aliasesOf, and, conjuncts, typeOf, type Expr } from '../expression';
import { entry, groupBy, memo } from '../memo';
import type { Query, Source } from '../query';
import type { Reading } from '../reading';
import { rowsOf, type Inputs, type Row, type State } from '../state';
import { evaluatorOf, isTrue, type Scope } from './expression';

/** One source of a query, with the conjuncts of WHERE that can be tested once it has a row. */
interface Level {
  readonly source: Source;
  readonly filter: Expr;
  /** A column that must equal a value known beforehand. */
  readonly lookup?: { readonly column: string; readonly value: Expr };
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
  const lookups = conditions.flatMap((condition) => {
    if (condition.kind !== 'compare' || condition.op !== '=') return [];
    const { left, right } = condition;
    const [own, value] = left.kind === 'column' && left.alias === alias ? [left, right] : [right, left];
    const usable = own.kind === 'column' && own.alias === alias && !aliasesOf(value).has(alias);
    return usable && isHashable(own) && isHashable(value) ? [{ column: own.column, value }] : [];
  });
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
  return indexOn(rows, lookup.column).get(evaluatorOf(lookup.value)(scope) as Value) ?? [];
}

/** Calls `visit` with each hit's rows by alias, until it returns false. The map is reused between calls. */
export function visitHits(
  query: Query,
  state: State,
  inputs: Inputs,
  reading: Reading,
  visit: (rows: Scope['rows']) => boolean,
): void {
  const levels = levelsOf(query);
  const rows = new Map<string, Row | undefined>();
  const scope: Scope = { rows, inputs, reading };
  let going = true;

  /** True if there was a hit. */
  const descend = (depth: number): boolean => {
    const level = levels[depth];
    if (!level) {
      going = visit(rows);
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
  descend(0);
}

/** Stops counting at `most`. */
export function countHits(
  query: Query,
  state: State,
  inputs: Inputs,
  reading: Reading,
  most = Infinity,
): number {
  let count = 0;
  visitHits(query, state, inputs, reading, () => ++count < most);
  return count;
}
