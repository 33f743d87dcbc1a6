import { DAY, SECOND, type Domain } from '../model/domain';
import type { Result } from '../model/evaluate/expression';
import { calculate, unscaled } from '../model/evaluate/quantity';
import { children, nodes, scaleOf, typeOf, type Arithmetic, type Expr } from '../model/expression';
import { FUNCTIONS } from '../model/functions';
import { LONGEST_MADE, ofLength } from '../model/functions/text';
import { floorTo } from '../model/plain';
import type { Reading } from '../model/reading';
import { isClosed } from '../model/references';
import { patternTokens } from '../model/text';
import { functionOf } from './breakpoints';
import { around, spliced } from './samples';
import { stepOf, type NonNull } from './value-set';

/** Results for the unknown side of an atom that lie on each side of its bound. `present` is the one that it has now. */
function resultsNear(atom: Expr, side: Expr, bound: Result, present: Result): Result[] {
  const { kind } = typeOf(side);
  if (bound === null || kind === 'opaque') return [bound];
  if (typeof bound === 'string') {
    const text = typeof present === 'string' ? present : '';
    const texts =
      atom.kind === 'like' ? spliced(patternTokens(bound, atom.escape), text) : around(bound, [text]);
    return [...texts, ...texts.map((each) => each.toLowerCase()), ...texts.map((each) => each.toUpperCase())];
  }
  const steps = kind === 'date' || kind === 'timestamp' ? [0n, DAY, -DAY, SECOND, -SECOND] : [0n, 1n, -1n];
  return steps.map((step) => calculate('+', bound, step, false));
}

/** What one operand must be for the operation to give the result. */
function solveArithmetic({ op }: Arithmetic, result: Result, other: Result, at: number): Result {
  if (result === null || other === null || typeof result === 'string' || typeof other === 'string')
    return null;
  if (op === '%') return result;
  if (op === '+' || op === '*') return calculate(op === '+' ? '-' : '/', result, other, false);
  if (at === 1) return calculate(op === '-' ? '-' : '/', other, result, false);
  return calculate(op === '-' ? '+' : '*', result, other, false);
}

/** Values of the unknown for which the expression may have the result. They are made from the seed. */
function preimages(expr: Expr, result: Result, seed: NonNull, reading: Reading): Result[] {
  if (expr.kind === 'input') return [result];
  const parts = children(expr);
  const values = parts.map((part) => functionOf(part, reading)(seed));
  return parts.flatMap((part, at) => {
    if (isClosed(part)) return [];
    const inverses =
      expr.kind === 'arithmetic'
        ? [solveArithmetic(expr, result, values[1 - at] ?? null, at)]
        : (expr.kind === 'call' && FUNCTIONS[expr.name].invert?.(result, values, at)) || [result];
    return inverses.flatMap((inverse) => preimages(part, inverse, seed, reading));
  });
}

/** The sides of a test that read the unknown, each with the results that are worth giving it. */
function targetsOf(test: Expr, seed: NonNull, reading: Reading): (readonly [Expr, readonly Result[]])[] {
  const valueOf = (expr: Expr): Result => functionOf(expr, reading)(seed);
  if (test.kind === 'isNull') {
    const { kind } = typeOf(test.operand);
    const some = kind === 'opaque' ? '"yes"' : kind === 'string' ? 'yes' : 1n;
    return test.operand.kind === 'call' && test.operand.name === 'json_value'
      ? [[test.operand, [null, some]]]
      : [];
  }
  if (test.kind === 'call') return typeOf(test).kind === 'boolean' ? [[test, [1n, 0n]]] : [];
  if (test.kind !== 'compare' && test.kind !== 'like') return [];
  const [left = test, right = test] = children(test);
  if (isClosed(right)) return [[left, resultsNear(test, left, valueOf(right), valueOf(left))]];
  if (!isClosed(left)) return [];
  const known = valueOf(left);
  if (test.kind === 'compare' || typeof known !== 'string')
    return [[right, resultsNear(test, right, known, valueOf(right))]];
  // The unknown is in the pattern, between its wildcards.
  const pieces = [known.slice(0, 3), known.slice(-3), known];
  return nodes(right).flatMap((node) => (node.kind === 'input' ? [[node, pieces] as const] : []));
}

/** Values of the domain on which the condition's tests of the unknown turn out one way or the other. */
export function examplesOf(condition: Expr, domain: Domain, seed: NonNull, reading: Reading): NonNull[] {
  const asValue = (result: Result): NonNull[] => {
    if (result === null) return [];
    if (typeof result === 'string') return typeof seed === 'string' ? [result] : [];
    if (typeof seed === 'bigint') return [floorTo(unscaled(result, scaleOf(domain)), stepOf(domain))];
    const isLength = domain.kind === 'string' && typeof result === 'bigint' && result <= LONGEST_MADE;
    return isLength ? [ofLength(seed, Number(result))] : [];
  };
  return nodes(condition)
    .filter((test) => !isClosed(test))
    .flatMap((test) => targetsOf(test, seed, reading))
    .flatMap(([side, results]) => results.flatMap((result) => preimages(side, result, seed, reading)))
    .flatMap(asValue);
}
