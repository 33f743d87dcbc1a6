import { expressionsOf, isNested, type Case, type Step } from '../model/case';
import { isCall, nodes, type Expr } from '../model/expression';
import { memo } from '../model/memo';

export const ENCODED_FUNCTIONS = ['lower', 'upper', 'length', 'octet_length', 'concat', 'coalesce'] as const;

function hasEncoding(node: Expr): boolean {
  switch (node.kind) {
    case 'constant':
    case 'column':
    case 'input':
    case 'now':
    case 'arithmetic':
    case 'compare':
    case 'like':
    case 'not':
    case 'isNull':
    case 'and':
    case 'or':
      return true;
    case 'call':
      return isCall(node, ...ENCODED_FUNCTIONS);
    case 'case':
    case 'exists':
    case 'aggregate':
      return false;
  }
}

/** The first part of the expression that MiniZinc cannot be given. Only the constructor solves for such a part. */
export function beyondMiniZinc(expr: Expr): Expr | undefined {
  return nodes(expr).find((node) => !hasEncoding(node));
}

export const isEncodableStep: (step: Step) => boolean = memo(
  (step) => !isNested(step) && !expressionsOf(step).some(beyondMiniZinc),
);

export function isEncodable({ steps }: Pick<Case, 'steps'>): boolean {
  return steps.every(isEncodableStep);
}
