import { expressionKey } from '../../analyze/key';
import { MIRRORED, OPPOSITES, scaleOf, type Comparison, type Expr } from '../../model/expression';
import { groupBy } from '../../model/memo';

/** `subject op value`, where the subject is a computed number. */
interface Bound {
  readonly subject: Expr;
  readonly op: Comparison;
  readonly value: number;
}

/** A constant with more digits than this might equal another once both are doubles. */
const MOST_UNITS = 10n ** 15n;

function boundOf(condition: Expr): Bound | undefined {
  if (condition.kind === 'not') {
    const inner = boundOf(condition.operand);
    return inner && { ...inner, op: OPPOSITES[inner.op] };
  }
  if (condition.kind !== 'compare') return undefined;
  const { left, right } = condition;
  const [subject, op, limit] =
    left.kind === 'constant' ? [right, MIRRORED[condition.op], left] : [left, condition.op, right];
  if (subject.kind !== 'arithmetic' || limit.kind !== 'constant' || limit.type.kind !== 'number')
    return undefined;
  const { value, type } = limit;
  const isShort = typeof value === 'bigint' && -MOST_UNITS < value && value < MOST_UNITS;
  return isShort ? { subject, op, value: Number(`${value}e-${scaleOf(type)}`) } : undefined;
}

function areDisjoint(lower: Bound, upper: Bound): boolean {
  if (!['>', '>=', '='].includes(lower.op) || !['<', '<=', '='].includes(upper.op)) return false;
  return lower.value > upper.value || (lower.value === upper.value && (lower.op === '>' || upper.op === '<'));
}

/**
 * Whether the conditions bound one computed number from both sides and leave it no room, as `a / b > 5 AND a / b < 3`
 * does. However the number is rounded, it is the same in both, so this is a proof. The solver can take minutes on it.
 */
export function haveDisjointBounds(conditions: readonly Expr[]): boolean {
  const bySubject = groupBy(
    conditions.flatMap((condition) => boundOf(condition) ?? []),
    ({ subject }) => expressionKey(subject),
  );
  return [...bySubject.values()].some((bounds) =>
    bounds.some((lower) => bounds.some((upper) => areDisjoint(lower, upper))),
  );
}
