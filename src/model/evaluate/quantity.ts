import type { Operator } from '../expression';

export interface Fraction {
  readonly numerator: bigint;
  /** Positive. */
  readonly denominator: bigint;
}

/** An integer, an exact fraction, or a float where the database would compute one. */
export type Quantity = bigint | Fraction | number;

export function scaled(value: bigint, scale: number): Quantity {
  return scale === 0 ? value : { numerator: value, denominator: 10n ** BigInt(scale) };
}

export function toFloat(quantity: Quantity): number {
  return typeof quantity === 'object'
    ? Number(quantity.numerator) / Number(quantity.denominator)
    : Number(quantity);
}

/** A float is taken to fifteen decimals. */
export function toFraction(quantity: Quantity): Fraction {
  if (typeof quantity === 'number')
    return { numerator: BigInt(Math.round(quantity * 1e15)), denominator: 10n ** 15n };
  return typeof quantity === 'bigint' ? { numerator: quantity, denominator: 1n } : quantity;
}

/** The number in units of 10^-scale, without what is below one of those. */
export function unscaled(quantity: Quantity, scale: number): bigint {
  const { numerator, denominator } = toFraction(quantity);
  return (numerator * 10n ** BigInt(scale)) / denominator;
}

export function compareQuantities(left: Quantity, right: Quantity): number {
  if (typeof left === 'bigint' && typeof right === 'bigint') return left < right ? -1 : Number(left > right);
  if (typeof left === 'number' || typeof right === 'number') return toFloat(left) - toFloat(right);
  const [a, b] = [toFraction(left), toFraction(right)];
  return compareQuantities(a.numerator * b.denominator, b.numerator * a.denominator);
}

function inFloats(op: Operator, a: number, b: number): number {
  if (op === '+') return a + b;
  if (op === '-') return a - b;
  return op === '*' ? a * b : a / b;
}

function exactly(op: Operator, a: Fraction, b: Fraction): Quantity {
  const [left, right] = [a.numerator * b.denominator, b.numerator * a.denominator];
  if (op === 'div') return left / right;
  if (op === '/')
    return right < 0n ? { numerator: -left, denominator: -right } : { numerator: left, denominator: right };
  const numerator =
    op === '+'
      ? left + right
      : op === '-'
        ? left - right
        : op === '*'
          ? a.numerator * b.numerator
          : left % right;
  const denominator = a.denominator * b.denominator;
  return denominator === 1n ? numerator : { numerator, denominator };
}

/** NULL for a zero divisor. */
export function calculate(op: Operator, left: Quantity, right: Quantity, floats: boolean): Quantity | null {
  if (!'+-*'.includes(op) && compareQuantities(right, 0n) === 0) return null;
  if (floats || typeof left === 'number' || typeof right === 'number') {
    return inFloats(op, toFloat(left), toFloat(right));
  }
  return exactly(op, toFraction(left), toFraction(right));
}
