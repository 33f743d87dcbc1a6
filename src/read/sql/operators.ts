import type { A_Expr, Node } from 'libpg-query';
import { and, call, integer, not, or, type Comparison, type Expr } from '../../model/expression';
import { arithmetic, concat, isSame, like, literal, negative } from '../typing';
import { unsupported } from '../typing/errors';
import { parseArray } from './casts';
import { choice, conditionOf, numberOf } from './choice';
import { checkAsComputed, compareTerms } from './compare';
import { intervalArithmetic } from './intervals';
import { isOperand, lastName, operandOf, textOf, type Reader, type Term } from './term';
import { asInteger } from '../typing/functions';
import { hasItem, isDocument } from '../typing/json';
import { familyOf } from '../typing/operand';
import { jsonOperator } from './json';
import { refusal } from './refusals';
import { difference } from './time-functions';

const COMPARISONS: Readonly<Record<string, Comparison>> = {
  '=': '=',
  '<>': '!=',
  '<': '<',
  '<=': '<=',
  '>': '>',
  '>=': '>=',
};
const LIKE = /^!?~~\*?$/;

function matches(operand: Term, op: string, pattern: Term, reader: Reader, escape?: string): Expr {
  const test = like(operandOf(operand), operandOf(reader.beside(pattern, operand)), reader.grammar, {
    ignoreCase: op.endsWith('*'),
    escape,
  });
  return op.startsWith('!') ? not(test) : test;
}

/** The parser turns `pattern ESCAPE character` into a call, and PostgreSQL prints it so. */
function readLike(operand: Term, op: string, right: Node | undefined, reader: Reader): Expr {
  const escaping = right && 'FuncCall' in right ? right.FuncCall : undefined;
  if (lastName(escaping?.funcname) !== 'like_escape') return matches(operand, op, reader.term(right), reader);
  const escape = textOf(reader.term(escaping?.args?.[1]));
  if (escape === undefined) throw unsupported('An ESCAPE that is not a constant');
  return matches(operand, op, reader.term(escaping?.args?.[0]), reader, escape);
}

/** A comparison or a LIKE. */
export function test(first: Term, op: string, second: Term, reader: Reader): Expr {
  const [left, right] = [reader.beside(first, second), reader.beside(second, first)];
  const comparison = COMPARISONS[op];
  if (comparison) return compareTerms(left, comparison, right, reader.grammar);
  if (LIKE.test(op)) return matches(left, op, right, reader);
  if (op === '<=>') return isSame(operandOf(left), operandOf(right), reader.grammar);
  throw refusal(op, `The operator ${op}`);
}

function readPrefix(op: string, operand: Term, { grammar }: Reader): Term {
  if (op === '!' && grammar.notation.negatesWithBang) return not(conditionOf(operand));
  if (op === '+') return arithmetic(literal(0), '+', numberOf(operand, grammar), grammar);
  if (op !== '-') throw unsupported(`The operator ${op}`);
  return intervalArithmetic(literal(-1), '*', operand, grammar) ?? negative(numberOf(operand, grammar));
}

function bitwise(op: '&' | '|', sides: readonly Term[], { grammar }: Reader): Expr {
  const operands = sides.map((side) => asInteger(operandOf(side), `The operator ${op}`));
  const result = call(op === '&' ? 'bit_and' : 'bit_or', operands);
  return grammar.hasUnsignedBits ? call('bit_and', [result, integer(2n ** 64n - 1n)]) : result;
}

function isTime(term: Term): boolean {
  return (
    term.kind === 'truncated' || (isOperand(term) && term.kind !== 'literal' && familyOf(term) === 'time')
  );
}

function readPlain(node: A_Expr, op: string, reader: Reader): Term {
  const { grammar } = reader;
  if (!node.lexpr) return readPrefix(op, reader.term(node.rexpr), reader);
  const left = reader.term(node.lexpr);
  if (LIKE.test(op)) return readLike(left, op, node.rexpr, reader);
  const right = reader.term(node.rexpr);
  if (op === '||') return concat([operandOf(left), operandOf(right)]);
  if (op === '&' || op === '|') return bitwise(op, [left, right], reader);
  if (op === '-' && grammar.addsDaysToDates && isTime(left) && isTime(right)) return difference(left, right);
  if (op === '+' || op === '-' || op === '*' || op === '/' || op === '%')
    return (
      intervalArithmetic(left, op, right, grammar) ??
      arithmetic(numberOf(left, grammar), op, numberOf(right, grammar), grammar)
    );
  return jsonOperator(left, op, right, grammar) ?? test(left, op, right, reader);
}

function itemsOf(term: Term): readonly Term[] {
  const text = textOf(term);
  if (text !== undefined) return parseArray(text).items;
  if (term.kind !== 'list') throw unsupported('ANY or ALL over anything but ARRAY[...] or a list parameter');
  return term.items;
}

export function readOperator(node: A_Expr, reader: Reader): Term {
  const { kind = 'AEXPR_OP' } = node;
  const op = lastName(node.name);
  if (kind === 'AEXPR_OP' || kind === 'AEXPR_LIKE' || kind === 'AEXPR_ILIKE')
    return readPlain(node, op, reader);
  if (kind === 'AEXPR_SIMILAR') throw refusal('similar to', 'SIMILAR TO');
  const [left, right] = [reader.term(node.lexpr), reader.term(node.rexpr)];
  const each = (operator: string): Expr[] => itemsOf(right).map((item) => test(left, operator, item, reader));
  const array = isOperand(right) && isDocument(right) ? right : undefined;
  switch (kind) {
    case 'AEXPR_IN':
      for (const item of itemsOf(right)) checkAsComputed(item, left, reader.grammar);
      return op === '=' ? or(each('=')) : not(or(each('=')));
    case 'AEXPR_OP_ANY':
      if (op === '=' && array) return hasItem(array, operandOf(left));
      return or(each(op));
    case 'AEXPR_OP_ALL':
      if (op === '<>' && array) return not(hasItem(array, operandOf(left)));
      return and(each(op));
    case 'AEXPR_BETWEEN':
    case 'AEXPR_NOT_BETWEEN': {
      const within = and(
        itemsOf(right).map((bound, at) => test(left, at === 0 ? '>=' : '<=', bound, reader)),
      );
      return kind === 'AEXPR_BETWEEN' ? within : not(within);
    }
    case 'AEXPR_NOT_DISTINCT':
      return test(left, '<=>', right, reader);
    case 'AEXPR_DISTINCT':
      return not(test(left, '<=>', right, reader));
    case 'AEXPR_NULLIF':
      checkAsComputed(left, right, reader.grammar);
      return choice('NULLIF', test(left, '=', right, reader), literal(null), left);
    default:
      throw unsupported(op.toUpperCase());
  }
}
