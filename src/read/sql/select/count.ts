import type { Guard, Search } from '../../../model/case';
import { SIGN_TESTS } from '../../../model/evaluate/expression';
import { call, compare, countOf, integer, type Expr } from '../../../model/expression';
import type { Query } from '../../../model/query';
import type { Slice } from './select';

/** The rows that a SELECT returns: a slice of the hits of all its queries. */
export interface Selection extends Slice {
  readonly queries: readonly Query[];
}

type Count = Search['count'];

const numberIn = (expr: Expr | undefined): bigint | undefined =>
  expr?.kind === 'constant' &&
  expr.type.kind === 'number' &&
  expr.type.scale === 0 &&
  typeof expr.value === 'bigint'
    ? expr.value
    : undefined;

const ANY: Count = { op: '>=', value: integer(0) };
const NEVER: Count = { op: '<', value: integer(0) };

/** The count of all hits that gives a slice of them the wanted count. Undefined unless one comparison with a constant says it. */
function countBeforeSlice(count: Count, { limit, offset }: Slice): Count | undefined {
  if (!limit && !offset) return count;
  const [wanted, skipped, most] = [numberIn(count.value), offset ? numberIn(offset) : 0n, numberIn(limit)];
  if (wanted === undefined || skipped === undefined || (limit && most === undefined)) return undefined;
  const accepts = (rows: bigint): boolean => SIGN_TESTS[count.op](Number(rows - wanted));
  const isInside = wanted > 0n && (most === undefined || wanted < most);
  if (isInside) return { op: count.op, value: integer(wanted + skipped) };
  // The outcome can then change only between no row and one, or between a full slice and one row less.
  const edge = wanted > 0n && most !== undefined ? most : 1n;
  const [below, from] = [accepts(edge - 1n), accepts(edge)];
  if (most === 0n) return accepts(0n) ? ANY : NEVER;
  if (below === from) return below ? ANY : NEVER;
  return { op: from ? '>=' : '<', value: integer(edge + skipped) };
}

/** The number of rows that the SELECT returns. */
export function sizeOf({ queries, limit, offset }: Selection): Expr {
  const all = countOf(queries);
  const rest = offset
    ? call('greatest', [{ kind: 'arithmetic', op: '-', left: all, right: offset }, integer(0)])
    : all;
  return limit ? call('least', [rest, limit]) : rest;
}

/** That the SELECT returns so many rows: a search if it is one query, and otherwise a guard on their number. */
export function countStep(
  selection: Selection,
  wanted: Count,
): Pick<Search, 'kind' | 'query' | 'count'> | Pick<Guard, 'kind' | 'condition'> {
  const { queries } = selection;
  const [query, another] = queries;
  const count = countBeforeSlice(wanted, selection);
  if (count && query && !another && query.from.length > 0) return { kind: 'search', query, count };
  const condition = count
    ? compare(countOf(queries), count.op, count.value)
    : compare(sizeOf(selection), wanted.op, wanted.value);
  return { kind: 'guard', condition };
}
