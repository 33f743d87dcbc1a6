import { ORDINARY_TIME, outward } from '../../analyze/samples';
import type { Interval } from '../../analyze/value-set';
import type { Domain, ValueType } from '../../model/domain';
import { scaleOf } from '../../model/expression';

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
  /** Which ends of the interval a condition set, and not a range. */
  readonly edged: { readonly low: boolean; readonly high: boolean };
  readonly usable: (value: bigint) => boolean;
}

const TRIES = 2000;

/**
 * Up to `each` round values in an interval: small positive numbers where it has them, and times that are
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
