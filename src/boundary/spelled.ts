import type { Expr } from '../model/expression';
import { relativeTime, toPlain } from '../model/plain';

function operand(expr: Expr): string {
  return 'left' in expr || expr.kind === 'and' || expr.kind === 'or' ? `(${spelled(expr)})` : spelled(expr);
}

/** An expression in words close to SQL, for naming one condition of a step. */
export function spelled(expr: Expr): string {
  switch (expr.kind) {
    case 'constant':
      return expr.value === null || expr.type.kind === 'number' || expr.type.kind === 'boolean'
        ? JSON.stringify(toPlain(expr.value, expr.type)).replaceAll('"', '')
        : `'${toPlain(expr.value, expr.type) as string}'`;
    case 'column':
      return `${expr.alias}.${expr.column}`;
    case 'input':
      return `:${expr.name}`;
    case 'now':
      return relativeTime(expr.offset);
    case 'arithmetic':
      return `${operand(expr.left)} ${expr.op} ${operand(expr.right)}`;
    case 'compare':
      return `${spelled(expr.left)} ${expr.op} ${spelled(expr.right)}`;
    case 'like':
      return `${operand(expr.operand)} LIKE ${operand(expr.pattern)}`;
    case 'isNull':
      return `${operand(expr.operand)} IS NULL`;
    case 'not':
      return `NOT ${operand(expr.operand)}`;
    case 'and':
    case 'or':
      return expr.operands.map(operand).join(` ${expr.kind.toUpperCase()} `);
    case 'call':
      return `${expr.name.toUpperCase()}(${expr.args.map(spelled).join(', ')})`;
  }
}
