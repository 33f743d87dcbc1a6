import { and, compare, FALSE, isNull, not, or, same, type Expr } from './expression';

export interface SortKey {
  readonly value: Expr;
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

/** That a row with these keys comes before one with the other values. It is never true of a tie. */
export function precedes(keys: readonly SortKey[], others: readonly Expr[]): Expr {
  return keys.reduceRight((rest, { value, descending, nullsFirst }, at): Expr => {
    const other = others[at] ?? value;
    const [blank, present] = nullsFirst ? [value, other] : [other, value];
    const before = [
      compare(value, descending ? '>' : '<', other),
      and([isNull(blank), not(isNull(present))]),
    ];
    return or(rest === FALSE ? before : [...before, and([same(value, other), rest])]);
  }, FALSE);
}

export function allSame(left: readonly Expr[], right: readonly Expr[]): Expr[] {
  return left.map((value, at) => same(value, right[at] ?? value));
}
