import { DAY } from '../../model/domain';
import {
  call,
  integer,
  INTEGER,
  isCall,
  nodes,
  text,
  typeOf,
  type Expr,
  type Operator,
} from '../../model/expression';
import type { Grammar } from '../../dialects/grammar';
import { unsupported } from './errors';
import { describe, expression, familyOf, numberConstant, type Operand } from './operand';
import { shift } from './time';
import { textArgument } from '../../model/functions/definition';
import { TIME_CODES } from '../../model/functions/time';

/** In SQLite each value has its own type, and a decimal column holds 5.00 as the integer 5. */
type Wholeness = 'integer' | 'fraction' | 'either';

/** The values whose type the expression takes over. */
function choicesOf(expr: Expr): readonly Expr[] {
  if (expr.kind === 'case') return [expr.chosen, expr.otherwise];
  if (expr.kind === 'aggregate') return expr.name === 'count' ? [] : expr.parts.map(({ operand }) => operand);
  return isCall(expr, 'coalesce', 'greatest', 'least') ? expr.args : [];
}

export function wholeness(expr: Expr, grammar: Grammar): Wholeness {
  if (expr.kind === 'arithmetic') {
    const sides = [wholeness(expr.left, grammar), wholeness(expr.right, grammar)];
    if (expr.op === '/' || sides.includes('fraction')) return 'fraction';
    return sides.includes('either') ? 'either' : 'integer';
  }
  const choices = choicesOf(expr);
  if (choices.length > 0) {
    const [first = 'integer', ...others] = choices.map((each) => wholeness(each, grammar));
    if (others.every((other) => other === first)) return first;
    return grammar.typesEachValue ? 'either' : 'fraction';
  }
  const type = typeOf(expr);
  if (type.kind !== 'number' || (type.scale === 0 && !type.decimal && !type.approximate)) return 'integer';
  const isReal = expr.kind === 'constant' || (expr.kind === 'column' && type.approximate);
  return grammar.storesWholeDecimalsAsIntegers && !isReal ? 'either' : 'fraction';
}

export function asNumber(operand: Operand): Expr {
  if (operand.kind === 'literal' && operand.form === 'null')
    return { kind: 'constant', value: null, type: INTEGER };
  const expr = (operand.kind === 'literal' && numberConstant(operand.text)) || expression(operand);
  const [part] = (isCall(expr, 'format_time') && TIME_CODES[textArgument(expr.args, 1)]) || [];
  if (part && expr.kind === 'call') return call('time_part', expr.args.with(1, text(part)));
  if (familyOf(expr) === 'number') return expr;
  const fix = familyOf(expr) === 'time' ? 'A time can only be moved by an interval.' : undefined;
  throw unsupported(`Arithmetic on ${describe(operand)}`, fix);
}

function operatorFor(op: Operator, left: Expr, right: Expr, grammar: Grammar): Operator {
  if (op === '+' || op === '-' || op === '*') return op;
  const sides = [wholeness(left, grammar), wholeness(right, grammar)];
  const integers = sides.every((side) => side === 'integer');
  if (op !== '/' && !integers) throw unsupported(`${op.toUpperCase()} on numbers that are not integers`);
  if (op !== '/' || !grammar.dividesIntegers || sides.includes('fraction')) return op;
  if (integers) return 'div';
  throw unsupported(
    'Dividing a decimal that SQLite may hold as an integer',
    'SQLite then drops the remainder. Write a decimal point on one side, as in total / 2.0 or 1.0 * total / count.',
  );
}

function isFloat(expr: Expr): boolean {
  return nodes(expr).some(
    (node) => node.kind === 'column' && node.type.kind === 'number' && node.type.approximate,
  );
}

/** `/` means what it does in the dialect: on two integers it truncates, except in MySQL. */
export function arithmetic(left: Operand, op: Operator, right: Operand, grammar: Grammar): Expr {
  const second = asNumber(right);
  const addsDays = grammar.addsDaysToDates && (op === '+' || op === '-');
  if (addsDays && left.kind !== 'literal' && typeOf(left).kind === 'date')
    return shift(left, op, { kind: 'interval', months: 0, milliseconds: DAY, times: second });
  const first = asNumber(left);
  const result: Expr = {
    kind: 'arithmetic',
    op: operatorFor(op, first, second, grammar),
    left: first,
    right: second,
  };
  const precision = result.op === '/' && !isFloat(result) && grammar.division;
  return precision ? { ...result, precision } : result;
}

/** Arithmetic that the application does: `/` is exact, whatever the operands. */
export function exactArithmetic(left: Operand, op: Operator, right: Operand, grammar: Grammar): Expr {
  return arithmetic(left, op, right, {
    ...grammar,
    dividesIntegers: false,
    division: undefined,
    addsDaysToDates: false,
  });
}

export function negative(operand: Operand): Expr {
  const expr = asNumber(operand);
  if (expr.kind === 'constant' && typeof expr.value === 'bigint') return { ...expr, value: -expr.value };
  return { kind: 'arithmetic', op: '-', left: integer(0), right: expr };
}
