import type { Field, NumberDomain } from '../../model/domain';
import { ceilTo, floorTo } from '../../model/plain';
import type { ValueGenerator } from './generator';
import { byName, ending, having } from './names';
import { argumentOf } from './rules';

/** The multiples of `step` from `min` to `max`. */
export interface Span {
  readonly min: bigint;
  readonly max: bigint;
  readonly step: bigint;
}

/** Where believable values lie, and how many decimals they show. */
type Usual = readonly [min: number, max: number, decimals?: number];

const usualRange = byName<Usual | 'counted'>([
  [ending('id|key|no|number|position|order|index|seq|sequence|rank|version'), 'counted'],
  [ending('age'), [18, 80]],
  [/: (.* )?year$/, [1995, 2024]],
  [/: (.* )?month$/, [1, 12]],
  [ending('day'), [1, 28]],
  [ending('hour'), [1, 23]],
  [ending('minute|second|duration'), [1, 59]],
  [ending('lat|latitude'), [-60, 70, 4]],
  [ending('lng|lon|longitude'), [-170, 170, 4]],
  [ending('rating|star|priority|level'), [1, 5, 1]],
  [having('percent|pct|discount|progress|score'), [1, 100]],
  [ending('rate|ratio'), [0, 1, 2]],
  [having('salary|income|revenue|budget'), [30_000, 120_000]],
  [ending('quantity|qty|count|attempt|retries|use'), [1, 20]],
  [/: (.* )?min(imum)? (price|amount|total|cost|fee)/, [5, 50, 2]],
  [/: (.* )?max(imum)? (price|amount|total|cost|fee)/, [100, 500, 2]],
  [having('price|amount|total|subtotal|cost|fee|tax\\b|cents'), [5, 500, 2]],
  [having('balance|credit'), [100, 5000, 2]],
  [having('weight|height|width|length|depth|size|stock|limit|capacity'), [1, 200, 1]],
  [ending('port'), [1024, 49_151]],
  [ending('at|time|timestamp'), [1_672_531_200, 1_735_689_599]],
]);

export function sizeOf({ min, max, step }: Span): bigint {
  return (floorTo(max, step) - ceilTo(min, step)) / step + 1n;
}

/** The span's values by index, from the first that is at least `from`. After the last it wraps around. */
export function counter(span: Span, from: bigint): (index: number) => bigint {
  const [first, size] = [ceilTo(span.min, span.step), sizeOf(span)];
  const skipped = from > first && from <= span.max ? (ceilTo(from, span.step) - first) / span.step : 0n;
  return (index) => (size > 0n ? first + ((skipped + BigInt(index)) % size) * span.step : first);
}

/** Draws from the overlap of the two ranges. If there is none, `usual` is moved to the nearer end of `allowed`. */
export function within(allowed: Span, usual: Omit<Span, 'step'>): ValueGenerator<bigint> {
  const width = usual.max - usual.min;
  const low = usual.min > allowed.max ? allowed.max - width : usual.min;
  const high = usual.max < allowed.min ? allowed.min + width : usual.max;
  const part = {
    min: low > allowed.min ? low : allowed.min,
    max: high < allowed.max ? high : allowed.max,
    step: allowed.step,
  };
  const span = sizeOf(part) > 1n ? part : allowed;
  const [at, size] = [counter(span, span.min), Number(sizeOf(span))];
  return (rng) => at(rng.below(Math.min(size, Number.MAX_SAFE_INTEGER)));
}

function divisorOf(field: Field, scale: number): bigint | undefined {
  const divisor = Number(argumentOf(field, 'isdivisibleby'));
  return Number.isInteger(divisor) && divisor > 0 ? BigInt(divisor) * 10n ** BigInt(scale) : undefined;
}

/** The domain in steps of `decimals` places, or finer if too few such values fit. Floats hold powers of two exactly. */
function spanOf(field: Field, domain: NumberDomain, decimals: number): Span {
  const { min, max, scale } = domain;
  const divisor = divisorOf(field, scale);
  if (divisor !== undefined) return { min, max, step: divisor };
  for (let places = Math.min(decimals, scale); places <= scale; places++) {
    const step = 10n ** BigInt(scale) / (domain.approximate ? 2n : 10n) ** BigInt(places);
    if (sizeOf({ min, max, step }) > (places < scale ? 2n : 0n)) return { min, max, step };
  }
  return { min, max, step: 1n };
}

/** A number whose name says nothing counts up from 1. */
export function numberGenerators(
  owner: string,
  field: Field,
  domain: NumberDomain,
): ValueGenerator<bigint>[] {
  const one = 10n ** BigInt(domain.scale);
  const usual = usualRange(owner, field.name) ?? 'counted';
  const [whole, fine] = [counter(spanOf(field, domain, 0), one), counter({ ...domain, step: 1n }, one)];
  const anywhere = within(spanOf(field, domain, 0), { min: -1000n * one, max: 1000n * one });
  const plain: ValueGenerator<bigint>[] = [(_, index) => whole(index), anywhere, (_, index) => fine(index)];
  if (usual === 'counted') return plain;
  const [min, max, decimals = 0] = usual;
  return [
    within(spanOf(field, domain, decimals), { min: BigInt(min) * one, max: BigInt(max) * one }),
    ...plain,
  ];
}
