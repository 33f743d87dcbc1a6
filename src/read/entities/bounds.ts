import type { Domain, NumberDomain, Plain } from '../../model/domain';
import { ceilTo, floorTo, parseDecimal, parseTime } from '../../model/plain';

type Side = 'min' | 'max';

function tighter<Size extends number | bigint>(side: Side, old: Size | undefined, bound: Size): Size {
  return old === undefined || (side === 'min' ? bound > old : bound < old) ? bound : old;
}

/** The same range at another scale, rounded inward. */
export function atScale(domain: NumberDomain, scale: number): NumberDomain {
  const unit = 10n ** BigInt(Math.abs(domain.scale - scale));
  if (scale >= domain.scale) return { ...domain, scale, min: domain.min * unit, max: domain.max * unit };
  return { ...domain, scale, min: ceilTo(domain.min, unit) / unit, max: floorTo(domain.max, unit) / unit };
}

/** A number or a time with one end moved in to `bound`. Undefined if the domain or the bound is neither. */
export function withBound(
  domain: Domain,
  side: Side,
  bound: Plain | undefined,
  strict = false,
): Domain | undefined {
  if (typeof bound !== 'string' && typeof bound !== 'number') return undefined;
  const [round, inward] = side === 'min' ? [ceilTo, BigInt(strict)] : [floorTo, -BigInt(strict)];
  let end: bigint;
  if (domain.kind === 'number') {
    const exact = parseDecimal(String(bound));
    if (!exact) return undefined;
    const unit = 10n ** BigInt(exact.scale);
    end = round(exact.value * 10n ** BigInt(domain.scale) + inward, unit) / unit;
  } else if ('step' in domain) {
    const time = parseTime(String(bound));
    if (time === undefined) return undefined;
    end = round(time + inward, domain.step);
  } else {
    return undefined;
  }
  return { ...domain, [side]: tighter(side, domain[side], end) };
}

/** Text or an array with one end of its length moved in. Undefined if the domain has no length. */
export function withLength(domain: Domain, side: Side, length: unknown): Domain | undefined {
  if ((domain.kind !== 'string' && domain.kind !== 'opaque') || !Number.isInteger(length)) return undefined;
  const key = `${side}Length` as const;
  return { ...domain, [key]: tighter(side, domain[key], length as number) };
}

/** What two domains of one kind both hold. `second` says how text compares. */
export function intersect(first: Domain, second: Domain): Domain {
  if (first.kind === 'number' && second.kind === 'number') {
    if (first.approximate && !second.approximate) return second;
    const scale = second.approximate ? first.scale : Math.min(first.scale, second.scale);
    const [a, b] = [
      atScale(first, scale),
      second.approximate && !first.approximate ? first : atScale(second, scale),
    ];
    const { decimal } = second;
    return {
      ...a,
      ...(decimal && { decimal }),
      min: tighter('min', a.min, b.min),
      max: tighter('max', a.max, b.max),
    };
  }
  if ('step' in first && 'step' in second) {
    const step = tighter('min', first.step, second.step);
    const [min, max] = [tighter('min', first.min, second.min), tighter('max', first.max, second.max)];
    return { ...first, min: ceilTo(min, step), max: floorTo(max, step), step };
  }
  if (first.kind !== 'string' || second.kind !== 'string') return first;
  const minLength = tighter('min', first.minLength, second.minLength);
  return { ...second, minLength, maxLength: tighter('max', first.maxLength, second.maxLength) };
}

export function isEmpty(domain: Domain): boolean {
  if ('min' in domain) return domain.min > domain.max;
  return domain.kind !== 'boolean' && (domain.minLength ?? 0) > (domain.maxLength ?? Infinity);
}
