import type { Part } from '../minizinc/state-problem';
import { expressionsOf } from '../model/case';
import { nodes, scaleOf } from '../model/expression';
import { LIMITS } from '../model/limits';

const WEIGHTS = 48;

/**
 * The numbers of rows that one slot may stand for, given the counts that searches ask for. Sets of
 * rows that nest, overlap or lie apart fall into pieces whose sizes are differences of the counts. A
 * free choice of weight would leave the solver to enumerate the solutions of linear equations.
 */
export function weightsFor(counts: readonly number[]): number[] {
  const sorted = [...new Set([1, ...counts])].sort((a, b) => a - b);
  const less = (list: readonly number[]): number[] =>
    list.flatMap((a) => sorted.filter((b) => b < a).map((b) => a - b));
  const gaps = sorted.map((count, at) => count - (sorted[at - 1] ?? 0));
  const total = sorted.reduce((sum, count) => sum + count);
  const weights = new Set([...sorted, ...gaps, total]);
  const differences = sorted.length <= WEIGHTS ? less(sorted) : [];
  for (const weight of [...differences, ...less(differences)])
    if (weights.size < WEIGHTS) weights.add(weight);
  return [...weights].filter((weight) => weight > 1 && weight <= LIMITS.stateRows).sort((a, b) => a - b);
}

/** The whole numbers in the parts' conditions, each with the next one. */
export function numbersIn(parts: readonly Part[]): number[] {
  const leaves = parts.flatMap(({ steps }) => steps.flatMap(expressionsOf)).flatMap((expr) => nodes(expr));
  const numbers = leaves.flatMap((node) => {
    if (node.kind === 'constant' && node.type.kind === 'number' && scaleOf(node.type) === 0)
      return [Number(node.value)];
    return 'type' in node && 'min' in node.type && node.type.kind === 'number' ? [Number(node.type.min)] : [];
  });
  return numbers
    .filter((count) => count > 0 && count < LIMITS.stateRows)
    .flatMap((count) => [count, count + 1]);
}
