import type { Operator } from '../expression';

interface Fraction {
  readonly top: bigint;
  /** Positive. */
  readonly bottom: bigint;
}

/** An integer, an exact fraction, or a float where the database would compute one. */
export type Quantity = bigint | Fraction | number;

export function scaled(value: bigint, scale: number): Quantity {
  return scale === 0 ? value : { top: value, bottom: 10n ** BigInt(scale) };
}

function toFloat(quantity: Quantity): number {
  return typeof quantity === 'object' ? Number(quantity.top) / Number(quantity.bottom) : Number(quantity);
}

function toFraction(quantity: bigint | Fraction): Fraction {
  return typeof quantity === 'bigint' ? { top: quantity, bottom: 1n } : quantity;
}

export function compareQuantities(left: Quantity, right: Quantity): number {
  if (typeof left === 'bigint' && typeof right === 'bigint') return left < right ? -1 : Number(left > right);
  if (typeof left === 'number' || typeof right === 'number') return toFloat(left) - toFloat(right);
  const [a, b] = [toFraction(left), toFraction(right)];
  return compareQuantities(a.top * b.bottom, b.top * a.bottom);
}

function inFloats(op: Operator, a: number, b: number): number {
  if (op === '+') return a + b;
  if (op === '-') return a - b;
  return op === '*' ? a * b : a / b;
}

function exactly(op: Operator, a: Fraction, b: Fraction): Quantity {
  const [left, right] = [a.top * b.bottom, b.top * a.bottom];
  if (op === 'div') return left / right;
  if (op === '/') return right < 0n ? { top: -left, bottom: -right } : { top: left, bottom: right };
  const top =
    op === '+' ? left + right : op === '-' ? left - right : op === '*' ? a.top * b.top : left % right;
  const bottom = a.bottom * b.bottom;
  return bottom === 1n ? top : { top, bottom };
}

/** NULL for a zero divisor. */
export function calculate(op: Operator, left: Quantity, right: Quantity, floats: boolean): Quantity | null {
  if (!'+-*'.includes(op) && compareQuantities(right, 0n) === 0) return null;
  if (floats || typeof left === 'number' || typeof right === 'number') {
    return inFloats(op, toFloat(left), toFloat(right));
  }
  return exactly(op, toFraction(left), toFraction(right));
}
