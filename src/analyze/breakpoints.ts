import { isDeterministic } from '../model/collation';
import type { Value } from '../model/domain';
import { compile, NO_ROWS, type Result } from '../model/evaluate/expression';
import {
  children,
  collationOf,
  rewrite,
  scaleOf,
  typeOf,
  type Compare,
  type Expr,
} from '../model/expression';
import { FUNCTIONS } from '../model/functions';
import { memo } from '../model/memo';
import { floorTo } from '../model/plain';
import type { Reading } from '../model/reading';
import { isClosed, isReference } from '../model/references';
import { ascending, type Interval, type ValueTest } from './value-set';
import { hasInexactQuotient } from '../model/quotients';

/** The input that stands for the one unknown in a condition. */
export const UNKNOWN = 'unknown';

/** The expression with `UNKNOWN` in place of its columns and inputs, which must all be the same one. */
export const aboutUnknown: (expr: Expr) => Expr = memo((expr) =>
  rewrite(expr, (node) => (isReference(node) ? { kind: 'input', name: UNKNOWN, type: node.type } : node)),
);

/** The expression as a function of the unknown. */
export function functionOf(expr: Expr, reading: Reading): (value: Value) => Result {
  const [evaluate, inputs] = [compile(expr), new Map<string, Value>()];
  const scope = { rows: NO_ROWS, inputs, reading };
  return (value) => {
    inputs.set(UNKNOWN, value);
    return evaluate(scope);
  };
}

/** Whether a number only rises, or only falls, as the unknown rises from one value to the next. */
function isMonotonic(expr: Expr): boolean {
  if (expr.kind === 'input' || isClosed(expr)) return true;
  if (expr.kind === 'call') {
    if (expr.name === 'coalesce') return expr.args[0]?.kind === 'input';
    const [open, another] = expr.args.filter((arg) => !isClosed(arg));
    return FUNCTIONS[expr.name].isMonotonic === true && !!open && !another && isMonotonic(open);
  }
  if (expr.kind !== 'arithmetic' || expr.op === '%') return false;
  const isSymmetric = expr.op === '+' || expr.op === '-' || expr.op === '*';
  return isClosed(expr.right)
    ? isMonotonic(expr.left)
    : isSymmetric && isClosed(expr.left) && isMonotonic(expr.right);
}

/** Whether a condition's outcome changes only at a few values, which `breakpointsOf` finds. */
export function hasBreakpoints(condition: Expr, isText: boolean): boolean {
  if (condition.kind === 'and' || condition.kind === 'or' || condition.kind === 'not')
    return children(condition).every((operand) => hasBreakpoints(operand, isText));
  if (isClosed(condition)) return true;
  if (condition.kind === 'isNull') return isMonotonic(condition.operand);
  if (condition.kind !== 'compare') return false;
  const { op, left, right } = condition;
  const side = isClosed(right) ? left : isClosed(left) ? right : undefined;
  if (!side || !isText) return !!side && isMonotonic(side);
  return (
    side.kind === 'input' &&
    (op === '=' || op === '!=') &&
    isDeterministic(collationOf(condition) ?? 'binary')
  );
}

/** The first multiple of `step` in the range at which a monotonic test differs from its start, if there is one. */
function bisect({ min, max }: Interval, step: bigint, test: (value: bigint) => unknown): bigint[] {
  const start = test(min);
  if (test(max) === start) return [];
  let [low, high] = [min, max];
  while (high - low > step) {
    const middle = low + floorTo((high - low) / 2n, step);
    if (test(middle) === start) low = middle;
    else high = middle;
  }
  return [high];
}

/** The values at which a comparison of numbers or times may turn out otherwise than just below them. */
export function breakpointsOf(atom: Compare, range: Interval, step: bigint, reading: Reading): bigint[] {
  const [side, other] = isClosed(atom.right) ? [atom.left, atom.right] : [atom.right, atom.left];
  const isPlain = other.kind === 'constant';
  const computed =
    side.kind === 'input' && !isPlain && scaleOf(typeOf(side)) === 0
      ? functionOf(other, reading)(null)
      : undefined;
  if (typeof computed === 'bigint' && !hasInexactQuotient(other))
    return [floorTo(computed, step), floorTo(computed, step) + step];
  const bound = side.kind === 'input' && isPlain ? other.value : undefined;
  if (typeof bound === 'bigint') {
    const scaled = (bound * 10n ** BigInt(scaleOf(typeOf(side)))) / 10n ** BigInt(scaleOf(typeOf(other)));
    return [floorTo(scaled, step), floorTo(scaled, step) + step];
  }
  return (['<', '>'] as const).flatMap((op) => bisect(range, step, functionOf({ ...atom, op }, reading)));
}

/** The pieces between the breakpoints, if `accepts` takes their first value. Neighbours are joined. */
export function piecesOf(
  range: Interval,
  breakpoints: readonly bigint[],
  step: bigint,
  accepts: ValueTest['accepts'],
): Interval[] {
  const inside = breakpoints.filter((value) => range.min < value && value <= range.max);
  const starts = [range.min, ...new Set(inside.sort(ascending))];
  const pieces: Interval[] = [];
  for (const [at, min] of starts.entries()) {
    if (!accepts(min)) continue;
    const joined = pieces.at(-1)?.max === min - step ? pieces.pop() : undefined;
    pieces.push({ min: joined?.min ?? min, max: (starts[at + 1] ?? range.max + step) - step });
  }
  return pieces;
}
