import type { Domain, ValueType } from '../../model/domain';
import { scaleOf } from '../../model/expression';
import { ceilTo, floorTo } from '../../model/plain';

/** Inclusive. */
export interface Interval {
  readonly min: bigint;
  readonly max: bigint;
}

/** Where times go that no condition ties to a date. */
export const ORDINARY_TIME = BigInt(Date.UTC(2024, 0, 15));

export function ascending(a: bigint, b: bigint): number {
  return a < b ? -1 : Number(a > b);
}

export function least(values: readonly bigint[]): bigint {
  return values.reduce((a, b) => (a < b ? a : b));
}

export function greatest(values: readonly bigint[]): bigint {
  return values.reduce((a, b) => (a > b ? a : b));
}

/** A domain's range and step, in the units of `type`. */
export function boundsOf(domain: Domain, type: ValueType): Interval & { step: bigint } {
  if (domain.kind === 'date' || domain.kind === 'timestamp') return domain;
  if (domain.kind !== 'number') return { min: 0n, max: 1n, step: 1n };
  const step = 10n ** BigInt(scaleOf(type) - domain.scale);
  return { min: domain.min * step, max: domain.max * step, step };
}

interface Spacing {
  readonly each: number;
  /** The roundest first. The last is the domain's own step. */
  readonly units: readonly bigint[];
  readonly isTime: boolean;
  /** Which ends of the band a condition set, and not a range. */
  readonly edged: { readonly low: boolean; readonly high: boolean };
  readonly usable: (value: bigint) => boolean;
}

const TRIES = 2000;

/** Multiples of `unit` in the band: upward from `start`, then downward. */
function* outward({ min, max }: Interval, start: bigint, unit: bigint): Generator<bigint> {
  const first = ceilTo(greatest([min, least([start, max + 1n])]), unit);
  for (let value = first; value <= max; value += unit) yield value;
  for (let value = floorTo(least([first - 1n, max]), unit); value >= min; value -= unit) yield value;
}

/**
 * Up to `each` round values in a band: small positive numbers where it has them, and times that are
 * near the condition's edge but a whole unit clear of it, since clocks and zones differ.
 */
export function intervalValues(
  interval: Interval,
  { each, units, isTime, edged, usable }: Spacing,
): bigint[] {
  let values: bigint[] = [];
  for (const unit of units) {
    const margin = isTime && unit !== units.at(-1) ? unit : 0n;
    const inner = { min: interval.min + margin, max: interval.max - margin };
    const start = isTime ? (edged.low ? interval.min : edged.high ? interval.max + 1n : ORDINARY_TIME) : 1n;
    values = [];
    let misses = 0;
    for (const value of outward(inner, start, unit)) {
      if (usable(value)) values.push(value);
      else misses++;
      if (values.length === each) return values;
      if (misses > TRIES + values.length * TRIES) break;
    }
  }
  return values;
}
