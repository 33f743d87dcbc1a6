import { isCall, type Comparison, type Expr } from '../../model/expression';
import type { Check, Column } from '../../model/schema';
import { settle } from './narrow';

type Range = readonly [least: number, most: number];

function rangeOf(op: Comparison, bound: number): Range {
  if (op === '=') return [bound, bound];
  if (op === '<' || op === '<=') return [0, op === '<' ? bound - 1 : bound];
  return op === '!=' ? [0, Infinity] : [op === '>' ? bound + 1 : bound, Infinity];
}

function rangesIn(condition: Expr, name: string): Range[] {
  if (condition.kind === 'and') return condition.operands.flatMap((each) => rangesIn(each, name));
  const isColumn = (expr: Expr): boolean => expr.kind === 'column' && expr.column === name;
  if (condition.kind === 'or') {
    const [only, ...others] = condition.operands.filter(
      (each) => each.kind !== 'isNull' || !isColumn(each.operand),
    );
    return only && others.length === 0 ? rangesIn(only, name) : [];
  }
  if (condition.kind !== 'compare') return [];
  const { op, left, right } = condition;
  if (!isCall(left, 'length') || !left.args.every(isColumn)) return [];
  const isWhole = right.kind === 'constant' && right.type.kind === 'number' && right.type.scale === 0;
  return isWhole && right.value !== null ? [rangeOf(op, Number(right.value))] : [];
}

/**
 * Moves the lengths that checks demand into a column that has rules. Text that passes a rule is found by trying,
 * and the tries know of the column alone. The checks stay.
 */
export function withCheckedLengths(column: Column, checks: readonly Check[]): Column {
  const { domain, rules = [] } = column;
  if (domain.kind !== 'string' || rules.length === 0) return column;
  const ranges = checks.flatMap(({ condition }) => rangesIn(condition, column.name));
  const minLength = Math.max(domain.minLength, ...ranges.map(([least]) => least));
  const maxLength = Math.min(domain.maxLength, ...ranges.map(([, most]) => most));
  if (ranges.length === 0 || minLength > maxLength) return column;
  return { ...column, ...settle({ ...column, domain: { ...domain, minLength, maxLength } }) };
}
