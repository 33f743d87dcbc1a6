import { greatest, least } from '../../analyze/value-set';
import { entry } from '../../model/memo';
import { idOf, maxOf, minOf, type Bool, type Int, type Terms } from './terms';

/**
 * An integer of any size, for solvers that hold 32 bits: the sum of each limb times `BASE` to the
 * power of its place. Most have one limb, and cost nothing. Limbs are carried only when they must be.
 */
export interface Wide {
  readonly limbs: readonly Int[];
  readonly min: bigint;
  readonly max: bigint;
}

const BASE = 256;
const BIG_BASE = BigInt(BASE);
/** Chuffed's integers end at 500,000,000, and a carry adds a little to a limb. */
const LIMB_LIMIT = 2 ** 27;
/** On wider ranges, bounds that chase each other (`x + 1 < y`, `y + 1 < x`) take too long to meet. */
const PLAIN_RANGE = 2n ** 22n;

function magnitude(value: bigint): bigint {
  return value < 0n ? -value : value;
}

function largestLimb({ limbs }: Wide): number {
  return Math.max(...limbs.map((limb) => Math.max(-minOf(limb), maxOf(limb))));
}

export function constant(value: bigint): Wide {
  const limbs: number[] = [];
  let rest = value;
  if (magnitude(value) > LIMB_LIMIT)
    for (; magnitude(rest) >= BIG_BASE; rest /= BIG_BASE) limbs.push(Number(rest % BIG_BASE));
  return { limbs: [...limbs, Number(rest)], min: value, max: value };
}

export function narrow(value: Int): Wide {
  return { limbs: [value], min: BigInt(minOf(value)), max: BigInt(maxOf(value)) };
}

export function isConstant({ min, max }: Wide): boolean {
  return min === max;
}

export function readWide({ limbs }: Wide, valueOf: (limb: Int) => number): bigint {
  return limbs.reduceRight<bigint>((high, limb) => high * BIG_BASE + BigInt(valueOf(limb)), 0n);
}

export function wideId({ limbs }: Wide): string {
  return limbs.map(idOf).join();
}

/** Exact integer arithmetic and comparison. */
export class WideMath {
  private readonly carried = new Map<string, Wide>();
  private readonly divided = new Map<string, { quotient: Wide; remainder: Wide }>();

  constructor(private readonly terms: Terms) {}

  /** Each of its limbs is a variable or a number, so it can be read from an answer. */
  variable(name: string, min: bigint, max: bigint): Wide {
    if (max - min <= PLAIN_RANGE && magnitude(min) + magnitude(max) <= LIMB_LIMIT) {
      return narrow(this.terms.range(name, Number(min), Number(max)));
    }
    if (min === max) return constant(min);
    const limbs: Int[] = [];
    let [low, high] = [min, max];
    for (; high - low >= BIG_BASE || magnitude(low) >= BIG_BASE; [low, high] = [low >> 8n, high >> 8n]) {
      limbs.push(this.terms.range(`${name} limb${limbs.length}`, 0, BASE - 1));
    }
    limbs.push(this.terms.range(`${name} limb${limbs.length}`, Number(low), Number(high)));
    const place = BIG_BASE ** BigInt(limbs.length - 1);
    const loose = { limbs, min: low * place, max: (high + 1n) * place - 1n };
    this.terms.require(
      this.terms.and([this.atMost(constant(min), loose), this.atMost(loose, constant(max))]),
    );
    return { limbs, min, max };
  }

  add(left: Wide, right: Wide): Wide {
    if (isConstant(left) && isConstant(right)) return constant(left.min + right.min);
    const fits = largestLimb(left) + largestLimb(right) <= LIMB_LIMIT;
    const [a, b] = fits ? [left, right] : [this.carry(left), this.carry(right)];
    const length = Math.max(a.limbs.length, b.limbs.length);
    const limbs = Array.from({ length }, (_, at) => this.terms.sum([a.limbs[at] ?? 0, b.limbs[at] ?? 0]));
    return { limbs, min: left.min + right.min, max: left.max + right.max };
  }

  sum(values: readonly Wide[]): Wide {
    const bounds = values.reduce(
      (total, value) => total + (value.limbs.length > 1 ? Infinity : largestLimb(value)),
      0,
    );
    if (bounds <= LIMB_LIMIT) return narrow(this.terms.sum(values.flatMap(({ limbs }) => limbs)));
    return values.reduce((total, value) => this.add(total, value));
  }

  negate(value: Wide): Wide {
    return { limbs: value.limbs.map((limb) => this.terms.times(-1, limb)), min: -value.max, max: -value.min };
  }

  subtract(left: Wide, right: Wide): Wide {
    return this.add(left, this.negate(right));
  }

  multiply(left: Wide, right: Wide): Wide {
    if (isConstant(right) && right.min === 1n && !isConstant(left)) return left;
    const corners = [left.min, left.max].flatMap((a) => [a * right.min, a * right.max]);
    const [min, max] = [least(corners), greatest(corners)];
    if (min === max) return constant(min);
    const overlap = Math.min(left.limbs.length, right.limbs.length);
    const fits = largestLimb(left) * largestLimb(right) * overlap <= LIMB_LIMIT;
    const [a, b] = fits ? [left, right] : [this.carry(left), this.carry(right)];
    const limbs = Array.from({ length: a.limbs.length + b.limbs.length - 1 }, (_, place) =>
      this.terms.sum(a.limbs.map((limb, at) => this.terms.times(limb, b.limbs[place - at] ?? 0))),
    );
    return { limbs, min, max };
  }

  /** Truncates toward zero. For a zero divisor, both results are unconstrained. */
  divide(dividend: Wide, divisor: Wide): { quotient: Wide; remainder: Wide } {
    if (isConstant(dividend) && isConstant(divisor) && divisor.min !== 0n) {
      return {
        quotient: constant(dividend.min / divisor.min),
        remainder: constant(dividend.min % divisor.min),
      };
    }
    return entry(this.divided, `${wideId(dividend)}/${wideId(divisor)}`, () =>
      this.newDivision(dividend, divisor),
    );
  }

  atMost(left: Wide, right: Wide): Bool {
    if (left.max <= right.min || left.min > right.max) return left.max <= right.min;
    if (left.limbs.length === 1 && right.limbs.length === 1)
      return this.terms.atMost(left.limbs[0] ?? 0, right.limbs[0] ?? 0);
    // Once carried, only the highest limb can be negative.
    return this.terms.atMost(0, this.carry(this.subtract(right, left)).limbs.at(-1) ?? 0);
  }

  below(left: Wide, right: Wide): Bool {
    return isConstant(right)
      ? this.atMost(left, constant(right.min - 1n))
      : this.terms.not(this.atMost(right, left));
  }

  equal(left: Wide, right: Wide): Bool {
    if (left.max < right.min || left.min > right.max) return false;
    if (isConstant(left) && isConstant(right)) return true;
    if (left.limbs.length === 1 && right.limbs.length === 1)
      return this.terms.equal(left.limbs[0] ?? 0, right.limbs[0] ?? 0);
    const [a, b] = [this.carry(left).limbs, this.carry(right).limbs];
    const digits = a.length === b.length ? a : this.carry(this.subtract(right, left)).limbs;
    return this.terms.and(
      digits.map((limb, at) => this.terms.equal(limb, a.length === b.length ? (b[at] ?? 0) : 0)),
    );
  }

  private newDivision(dividend: Wide, divisor: Wide): { quotient: Wide; remainder: Wide } {
    const { terms } = this;
    const size = ({ min, max }: Wide): bigint => (-min > max ? -min : max);
    const most = size(dividend) / (divisor.min > 1n ? divisor.min : 1n);
    const rest = size(divisor) > 0n ? size(divisor) - 1n : 0n;
    const quotient = this.variable(
      'our quotient',
      dividend.min >= 0n && divisor.min >= 0n ? 0n : -most,
      most,
    );
    const remainder = this.variable('our remainder', dividend.min >= 0n ? 0n : -rest, rest);
    const zero = constant(0n);
    const inside = (bound: Wide): Bool =>
      terms.and([this.below(remainder, bound), this.below(this.negate(bound), remainder)]);
    const rules = terms.and([
      this.equal(dividend, this.add(this.multiply(quotient, divisor), remainder)),
      terms.or([inside(divisor), inside(this.negate(divisor))]),
      terms.implies(this.atMost(zero, dividend), this.atMost(zero, remainder)),
      terms.implies(this.atMost(dividend, zero), this.atMost(remainder, zero)),
    ]);
    terms.require(terms.or([this.equal(divisor, zero), rules]));
    return { quotient, remainder };
  }

  /** The same number with every limb a digit, but the highest, which is small and has the sign. */
  private carry(value: Wide): Wide {
    return entry(this.carried, wideId(value), () => {
      const limbs: Int[] = [];
      let carry: Int = 0;
      for (let at = 0; ; at++) {
        const total = this.terms.sum([value.limbs[at] ?? 0, carry]);
        if (at >= value.limbs.length - 1 && minOf(total) >= -BASE && maxOf(total) < BASE) {
          return { ...value, limbs: [...limbs, total] };
        }
        carry = this.terms.range(
          'our carry',
          Math.floor(minOf(total) / BASE),
          Math.floor(maxOf(total) / BASE),
        );
        if (typeof carry === 'number') {
          limbs.push(this.terms.sum([total, -BASE * carry]));
          continue;
        }
        const digit = this.terms.range('our digit', 0, BASE - 1);
        this.terms.require(this.terms.equal(total, this.terms.sum([digit, this.terms.times(BASE, carry)])));
        limbs.push(digit);
      }
    });
  }
}
