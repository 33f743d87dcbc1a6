import { isBytes } from '../../model/bytes';
import type { Value, ValueType } from '../../model/domain';
import type { ColumnRef, Expr, InputRef, Connective } from '../../model/expression';
import { relativeTime, toPlain } from '../../model/plain';

export type Namer = (reference: ColumnRef | InputRef) => string;

const LONGEST_LIST = 12;

export function literal(value: Value, type: ValueType): string {
  const plain = toPlain(value, type);
  if (plain === null) return 'NULL';
  if (isBytes(type)) return `X'${plain as string}'`;
  if (typeof plain === 'object') return JSON.stringify(plain);
  if (typeof plain !== 'string') return String(plain);
  return type.kind === 'number'
    ? plain.replace(/\.0*$|(\.\d*?)0+$/, '$1')
    : `'${plain.replaceAll("'", "''")}'`;
}

export function listOf(items: readonly string[]): string {
  const more = items.length - LONGEST_LIST;
  return more > 1 ? `${items.slice(0, LONGEST_LIST).join(', ')} and ${more} more` : items.join(', ');
}

/** An OR of equalities with one left side, as the IN that it was read from. */
function asList({ kind, operands }: Connective, name: Namer): string | undefined {
  const tests = operands.flatMap((each) => (each.kind === 'compare' && each.op === '=' ? [each] : []));
  const [subject, another] = new Set(tests.map(({ left }) => sqlOf(left, name)));
  if (kind !== 'or' || tests.length < operands.length || subject === undefined || another) return undefined;
  return `${subject} IN (${listOf(tests.map(({ right }) => sqlOf(right, name)))})`;
}

function connective(expr: Connective, name: Namer): string {
  if (expr.operands.length === 0) return expr.kind === 'and' ? 'TRUE' : 'FALSE';
  const word = ` ${expr.kind.toUpperCase()} `;
  return asList(expr, name) ?? `(${expr.operands.map((each) => sqlOf(each, name)).join(word)})`;
}

function negation(operand: Expr, name: Namer): string {
  if (operand.kind === 'isNull') return `${nested(operand.operand, name)} IS NOT NULL`;
  const text = sqlOf(operand, name);
  return 'operands' in operand && text.startsWith('(') ? `NOT ${text}` : `NOT (${text})`;
}

function nested(expr: Expr, name: Namer): string {
  const isOpen = ['arithmetic', 'compare', 'like', 'not', 'isNull'].includes(expr.kind);
  return isOpen ? `(${sqlOf(expr, name)})` : sqlOf(expr, name);
}

/** A condition as SQL for people to read. It can stand between ANDs as it is. */
export function sqlOf(expr: Expr, name: Namer): string {
  const side = (each: Expr): string => (each.kind === 'arithmetic' ? sqlOf(each, name) : nested(each, name));
  switch (expr.kind) {
    case 'constant':
      return literal(expr.value, expr.type);
    case 'column':
    case 'input':
      return name(expr);
    case 'now':
      return relativeTime(expr.offset).replace('now', expr.type.kind === 'date' ? 'today' : 'now');
    case 'arithmetic':
      return `${nested(expr.left, name)} ${expr.op === 'div' ? '/' : expr.op} ${nested(expr.right, name)}`;
    case 'compare':
      return `${side(expr.left)} ${expr.op} ${side(expr.right)}`;
    case 'like':
      return `${side(expr.operand)} ${expr.letterCase === 'ignored' ? 'ILIKE' : 'LIKE'} ${side(expr.pattern)}`;
    case 'not':
      return negation(expr.operand, name);
    case 'isNull':
      return `${nested(expr.operand, name)} IS NULL`;
    case 'and':
    case 'or':
      return connective(expr, name);
    case 'call':
      return `${expr.name.toUpperCase()}(${expr.args.map((each) => sqlOf(each, name)).join(', ')})`;
  }
}
