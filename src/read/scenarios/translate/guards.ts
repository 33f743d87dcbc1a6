import { and, isCall, isNull, nodes, not, OPPOSITES, or, type Expr } from '../../../model/expression';
import { mistake } from '../../typing';
import { unsupported } from '../../typing/errors';
import { Unknown, type Condition } from '../written';
import type { Context } from './context';
import { fieldOf } from './keys';
import { readSql } from './sql';
import { operandOf } from './terms';
import { testOf } from './tests';

function mayBeNull(context: Context, expr: Expr): boolean {
  return nodes(expr).some((node) => {
    if (node.kind === 'aggregate' || isCall(node, 'json_value')) return true;
    if (node.kind === 'input') return context.mayBeNull(node.name);
    if (node.kind === 'arithmetic') return !'+-*'.includes(node.op) && node.right.kind !== 'constant';
    return node.kind === 'constant' && node.value === null;
  });
}

/** That the condition is false or NULL: the branch that is not taken. */
function notTrue(context: Context, condition: Expr): Expr {
  const orNull = (opposite: Expr, parts: readonly Expr[]): Expr =>
    or([opposite, ...parts.filter((part) => mayBeNull(context, part)).map(isNull)]);
  switch (condition.kind) {
    case 'and':
    case 'or':
      return (condition.kind === 'and' ? or : and)(condition.operands.map((part) => notTrue(context, part)));
    case 'compare': {
      const { left, op, right } = condition;
      return orNull({ ...condition, op: OPPOSITES[op] }, [left, right]);
    }
    case 'isNull':
      return not(condition);
    case 'not':
      return orNull(condition.operand, condition.operand.kind === 'isNull' ? [] : [condition.operand]);
    default:
      return orNull(not(condition), [condition]);
  }
}

/** Rows are compared by their keys. */
function byKey<Value>(value: Value): Value | Unknown {
  if (!(value instanceof Unknown) || value.term.kind !== 'row') return value;
  const { row } = value.term;
  const [column, second] = row.entity.primaryColumns;
  const isInverse = 'parent' in row && !row.relation.isOwning;
  if (column && !second && !isInverse) return fieldOf(row, column);
  throw unsupported(`Testing ${row.name} as a whole`, 'Test its fields, or search for it with db.findOne.');
}

/** What `guard` requires, or what holds on one side of a `when`. */
export function guardCondition(context: Context, written: Condition, holds: boolean): Expr {
  if ('test' in written && written.test === null)
    throw mistake('Nothing is equal to null in a condition', 'Write IsNull().');
  const condition =
    'sql' in written
      ? readSql(context, [written.sql], written.parameters)
      : testOf(
          context,
          { operand: operandOf(context, byKey(written.subject).term), prepare: byKey },
          written.test,
        );
  return holds ? condition : notTrue(context, condition);
}
