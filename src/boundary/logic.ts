import { and, isNull, not, OPPOSITES, or, type Comparison, type Expr } from '../model/expression';

/** A test inside a condition, and what else must be true for the condition to depend on it alone. */
export interface Decisive {
  readonly test: Expr;
  readonly given: readonly Expr[];
}

/** True where the condition is false, and NULL where it is NULL. */
export function opposite(condition: Expr): Expr {
  if (condition.kind === 'compare') return { ...condition, op: OPPOSITES[condition.op] };
  if (condition.kind === 'not') return normal(condition.operand);
  if (condition.kind === 'and') return or(condition.operands.map(opposite));
  return condition.kind === 'or' ? and(condition.operands.map(opposite)) : not(condition);
}

/** The same condition, with no NOT above a comparison, an AND or an OR. */
export function normal(condition: Expr): Expr {
  if (condition.kind === 'not') return opposite(condition.operand);
  if (condition.kind === 'and') return and(condition.operands.map(normal));
  return condition.kind === 'or' ? or(condition.operands.map(normal)) : condition;
}

function untrue(condition: Expr): Expr {
  return or([opposite(condition), isNull(condition)]);
}

function isEquality(condition: Expr, op: Comparison): boolean {
  return condition.kind === 'compare' && condition.op === op;
}

/** Whether it is an IN or a NOT IN, which counts as one test however long its list is. */
function isList({ kind, operands }: Extract<Expr, { operands: unknown }>): boolean {
  return operands.length > 1 && operands.every((each) => isEquality(each, kind === 'or' ? '=' : '!='));
}

/** The tests of a `normal` condition. The tests beside one must be true in an AND, and not true in an OR. */
export function decisiveTests(condition: Expr): Decisive[] {
  if ((condition.kind !== 'and' && condition.kind !== 'or') || isList(condition))
    return [{ test: condition, given: [] }];
  const beside = condition.kind === 'and' ? condition.operands : condition.operands.map(untrue);
  return condition.operands.flatMap((operand, at) =>
    decisiveTests(operand).map(({ test, given }) => ({
      test,
      given: [...beside.toSpliced(at, 1), ...given],
    })),
  );
}
