import {
  and,
  children,
  compare,
  integer,
  isCall,
  nodes,
  not,
  or,
  rewrite,
  scaleOf,
  typeOf,
} from './expression';
import type { Arithmetic, Compare, Digits, Expr, Operator, Precision } from './expression';
import { memo } from './memo';
import { MODES, type Mode } from './mode';

/** A number as the database computes it, spelled with exact operations. */
interface Computed extends Digits {
  readonly expr: Expr;
  /** The most decimals that its value can have. */
  readonly needed: number;
  readonly comparesShown: boolean;
  /** How far it can be from the exact value. */
  readonly error: number;
}

function apply(left: Expr, op: Operator, right: Expr): Expr {
  return { kind: 'arithmetic', op, left, right };
}

/** Rounds half away from zero, which for a number `y` is `trunc(2y) - trunc(y)`. */
function cutTo(decimals: number, cut: Precision['cut'], dividend: Expr, divisor: Expr): Expr {
  const unit = 10n ** BigInt(decimals);
  const truncated = (factor: bigint): Expr => apply(apply(dividend, '*', integer(factor)), 'div', divisor);
  const units = cut === 'rounded' ? apply(truncated(2n * unit), '-', truncated(unit)) : truncated(unit);
  return apply(units, '/', integer(unit));
}

/** How many decimals a division by this adds. There is no bound unless it is a constant such as 2, 40 or 0.5. */
function decimalsAddedBy(divisor: Expr, most: number): number {
  if (divisor.kind !== 'constant' || typeof divisor.value !== 'bigint' || divisor.value === 0n)
    return Infinity;
  for (let decimals = 0; decimals <= most; decimals++)
    if (10n ** BigInt(decimals + scaleOf(divisor.type)) % divisor.value === 0n) return decimals;
  return Infinity;
}

function sizeOf({ expr }: Computed): number | undefined {
  return expr.kind === 'constant' ? Math.abs(Number(expr.value)) / 10 ** scaleOf(expr.type) : undefined;
}

/** The error that an exact operation takes over from its operands. */
function inheritedError(left: Computed, op: Operator, right: Computed): number {
  if (op === '+' || op === '-' || left.error + right.error === 0) return left.error + right.error;
  if (op === '*') {
    const [inexact, factor] = left.error > 0 ? [left, right] : [right, left];
    return inexact.error * (sizeOf(factor) ?? Infinity) || 0;
  }
  return op === '/' && right.error === 0 ? left.error / (sizeOf(right) ?? 10 ** -right.needed) : Infinity;
}

function combined(expr: Expr, parts: readonly Computed[], merge: (counts: number[]) => number): Computed {
  const of = (key: 'held' | 'shown' | 'needed' | 'error'): number => merge(parts.map((part) => part[key]));
  const comparesShown = parts.some((part) => part.comparesShown);
  return {
    expr,
    held: of('held'),
    shown: of('shown'),
    needed: of('needed'),
    comparesShown,
    error: of('error'),
  };
}

const greatest = (counts: number[]): number => Math.max(...counts);
const sum = (counts: number[]): number => counts.reduce((total, count) => total + count);

function computed(expr: Expr, mode: Mode): Computed {
  if (isCall(expr, 'coalesce')) {
    const parts = expr.args.map((arg) => computed(arg, mode));
    return combined({ ...expr, args: parts.map((part) => part.expr) }, parts, greatest);
  }
  if (expr.kind !== 'arithmetic') {
    const scale = scaleOf(typeOf(expr));
    return { expr, held: scale, shown: scale, needed: scale, comparesShown: false, error: 0 };
  }
  const [left, right] = [computed(expr.left, mode), computed(expr.right, mode)];
  const exact = apply(left.expr, expr.op, right.expr);
  const error = inheritedError(left, expr.op, right);
  if (!expr.precision) {
    const whole = { ...combined(exact, [left, right], expr.op === '*' ? sum : greatest), error };
    // The application's own quotient is a float, of which the database rounds nothing.
    return expr.op === '/' ? { ...whole, shown: Infinity } : whole;
  }
  const { cut, held, shown, comparesShown } = expr.precision(left, right, mode);
  const needed = left.needed + decimalsAddedBy(right.expr, held);
  if (needed <= held) return { expr: exact, held, shown, needed, comparesShown, error };
  const result = cutTo(held, cut, left.expr, right.expr);
  return { expr: result, held, shown, needed: held, comparesShown, error: error + 10 ** -held };
}

function isInexactQuotient(node: Expr): node is Arithmetic {
  return node.kind === 'arithmetic' && node.precision !== undefined;
}

/** Whether the expression holds a quotient of which the database may drop digits. */
export function hasInexactQuotient(expr: Expr): boolean {
  return isInexactQuotient(expr) || children(expr).some(hasInexactQuotient);
}

/** The value by which the database compares a number, in one mode. */
export function asCompared(side: Expr, mode: Mode): Expr {
  if (!hasInexactQuotient(side)) return side;
  const { expr, shown, needed, comparesShown } = computed(side, mode);
  return comparesShown && needed > shown ? cutTo(shown, 'rounded', expr, integer(1)) : expr;
}

/** The comparison with the database's rounding spelled out, in each mode. */
export const withRounding: (atom: Compare) => Readonly<Record<Mode, Compare>> = memo((atom) => {
  const under = (mode: Mode): Compare => ({
    ...atom,
    left: asCompared(atom.left, mode),
    right: asCompared(atom.right, mode),
  });
  return { strict: under('strict'), loose: under('loose') };
});

/** Below this, only equal values are that close: PostgreSQL's error is near 1e-16, and columns have few decimals. */
const NEGLIGIBLE = 1e-12;

/** How far rounding can move the two sides towards each other, and how much of that is from the final rounding. */
function errorOf({ left, right }: Compare, mode: Mode): { whole: number; final: number } {
  const sides = [left, right].filter(hasInexactQuotient).map((side) => computed(side, mode));
  const final = sum([
    0,
    ...sides.map((side) => (side.comparesShown && side.needed > side.shown ? 10 ** -side.shown / 2 : 0)),
  ]);
  return { whole: sum([final, ...sides.map(({ error }) => error)]), final };
}

function areWithin({ left, right }: Compare, distance: number): Expr {
  if (distance < NEGLIGIBLE) return compare(left, '=', right);
  const scale = Math.max(0, -Math.ceil(Math.log10(distance)));
  const value = BigInt(Math.ceil(distance * 10 ** scale));
  const margin: Expr = { kind: 'constant', value, type: { kind: 'number', scale } };
  return and([
    compare(left, '<=', apply(right, '+', margin)),
    compare(left, '>=', apply(right, '-', margin)),
  ]);
}

function exactly(expr: Expr): Expr {
  return rewrite(expr, (node) => (isInexactQuotient(node) ? { ...node, precision: undefined } : node));
}

/** A comparison in exact arithmetic, and the condition under which the database may not agree with that. */
export interface Bracket {
  readonly exact: Compare;
  readonly doubt: Expr;
  /** False if a quotient's error is multiplied by an unknown. There may then be doubt elsewhere too. */
  readonly isBounded: boolean;
}

/**
 * For variables, since the solver is far too slow at division to nine digits. There is doubt where the sides are
 * closer than the error, unless no digits are lost: the quotients are short, or are compared as they are and tie.
 */
export const bracketOf: (atom: Compare) => Bracket = memo((atom) => {
  const exact = exactly(atom) as Compare;
  const errors = MODES.map((mode) => errorOf(atom, mode));
  const error = greatest(errors.map(({ whole }) => whole));
  const isBounded = Number.isFinite(error);
  const quotients = nodes(atom).filter(isInexactQuotient);
  const isDirect = quotients.every((quotient) => quotient === atom.left || quotient === atom.right);
  if (error === 0 || (isDirect && error < NEGLIGIBLE)) return { exact, doubt: or([]), isBounded };
  const isShort = ({ left, right }: Arithmetic): Expr =>
    exactly(compare(apply(apply(left, '*', integer(100)), '%', right), '=', integer(0)));
  const losesNothing = isDirect ? compare(exact.left, '=', exact.right) : and(quotients.map(isShort));
  const close = areWithin(exact, isBounded ? error : greatest(errors.map(({ final }) => final)));
  return { exact, doubt: and([close, not(losesNothing)]), isBounded };
});
