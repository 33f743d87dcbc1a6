import type { Search } from '../model/case';
import { evaluatorOf, type Scope } from '../model/evaluate/expression';
import { compareQuantities, type Quantity } from '../model/evaluate/quantity';
import { inputsOf } from '../model/expression';
import { memo } from '../model/memo';

/** The numbers of hits that a search's count allows lie between these. */
export interface CountRange {
  readonly least: number;
  readonly most: number;
}

const NO_SCOPE: Scope = { rows: new Map(), inputs: new Map(), reading: { now: 0n, mode: 'strict' } };

/** The whole numbers just below and above a search's wanted count. Undefined if it depends on inputs. */
export function wantedCount({ count }: Search): { floor: number; ceiling: number } | undefined {
  const value =
    inputsOf(count.value).size > 0 ? null : (evaluatorOf(count.value)(NO_SCOPE) as Quantity | null);
  if (value === null) return undefined;
  const near = Math.round(
    typeof value === 'object' ? Number(value.numerator) / Number(value.denominator) : Number(value),
  );
  const sign = compareQuantities(value, BigInt(near));
  return { floor: near - Number(sign < 0), ceiling: near + Number(sign > 0) };
}

export const countRange: (search: Search) => CountRange = memo((search) => {
  const wanted = wantedCount(search);
  if (!wanted) return { least: 0, most: Infinity };
  const { floor, ceiling } = wanted;
  const [least, most] = {
    '=': [ceiling, floor],
    '!=': [Number(floor === 0 && ceiling === 0), Infinity],
    '<': [0, ceiling - 1],
    '<=': [0, floor],
    '>': [floor + 1, Infinity],
    '>=': [ceiling, Infinity],
  }[search.count.op] as [number, number];
  return { least: Math.max(0, least), most };
});
