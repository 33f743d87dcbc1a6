import type { Search } from '../model/case';
import { compareQuantities, toFloat } from '../model/evaluate/quantity';
import { targetCount } from '../model/evaluate/steps';
import { memo } from '../model/memo';
import { isClosed } from '../model/references';

/** The numbers of hits that a search's count allows lie between these. */
export interface CountRange {
  readonly least: number;
  readonly most: number;
}

/** The whole numbers just below and above a search's wanted count. Undefined if it depends on inputs. */
export function wantedCount(search: Search): { floor: number; ceiling: number } | undefined {
  const value = isClosed(search.count.value)
    ? targetCount(search, new Map(), { now: 0n, mode: 'strict' })
    : null;
  if (value === null) return undefined;
  const near = Math.round(toFloat(value));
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
