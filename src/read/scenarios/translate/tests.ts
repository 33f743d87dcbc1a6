import type { FindOperator } from 'typeorm';
import { bytesConstant, isBytes } from '../../../model/bytes';
import { and, byCodePoint, not, or, type Comparison, type Expr } from '../../../model/expression';
import { isDate } from '../../entities/conversion';
import { comparison, expression, isMissing, like, literal, mistake, type Operand } from '../../typing';
import { unsupported } from '../../typing/errors';
import { COMPARISONS, describe, operatorName } from '../describe';
import { isOperator, Unknown } from '../written';
import { beside, unencoded, type Context } from './context';
import { isHashed } from './hashed';
import { encodingOf, likenessOf } from './narrow';
import { constantOf, operandOf } from './terms';
import { plainOf } from './values';
import { containmentOf } from './containment';

/** What is tested: a column in a search, or a symbol in a guard. */
export interface Subject {
  readonly operand: Operand;
  /** In a search: the column as `Raw` is given it, and how pieces of SQL and conditions are read as one. */
  readonly sql?: { readonly path: string; readonly read: (parts: readonly (string | Expr)[]) => Expr };
  /** Replaces a value before it is compared. */
  readonly prepare?: (value: unknown) => unknown;
}

function constantBeside(context: Context, subject: Operand, value: unknown): Operand {
  const origin = context.origins.get(subject);
  const isBinary = origin !== undefined && isBytes(origin.field.domain);
  const column = subject.kind === 'column' || isBinary ? origin?.column : encodingOf(origin);
  if (column?.metadata?.transformer && value !== undefined) {
    const plain = column.toPlain(value);
    // An input may have to equal this constant, and then needs it as it was written.
    if (isHashed(column)) for (const { originals } of context.variables.values()) originals?.add(value);
    if (isBinary && typeof plain === 'string') return bytesConstant(plain);
    if (plain !== undefined) return literal(plain);
    throw mistake(
      `The transformer of ${column.metadata.propertyPath} gives no value of its column for ${describe(value)}`,
    );
  }
  const constant = constantOf(context, value);
  if (subject.kind !== 'column' || constant.kind !== 'literal') return constant;
  // SQLite compares times as the text that it is sent.
  if (context.grammar.storesTimesAsText && isDate(value) && subject.type.kind === 'date')
    return { ...literal(value.toISOString().replace('T', ' ').slice(0, -1)), written: true };
  return constant.form === 'text' && subject.type.kind === 'timestamp'
    ? { ...constant, written: true }
    : constant;
}

/** Both sides of a comparison, each narrowed by the other. */
function sides(context: Context, { operand, prepare }: Subject, given: unknown): [Operand, Operand] {
  const value = prepare ? prepare(given) : given;
  if (!(value instanceof Unknown)) {
    const constant = constantBeside(context, operand, value);
    return [beside(context, operand, constant), constant];
  }
  if (value.term.kind === 'constant') return sides(context, { operand }, value.term.value);
  const other = operandOf(context, value.term);
  const [left, right] = [beside(context, operand, other), beside(context, other, operand)];
  const [first, second] = [left, right].map(
    (side) => encodingOf(context.origins.get(side))?.metadata?.transformer,
  );
  if (first !== second)
    for (const side of [left, right]) unencoded(context, side, `Comparing ${describe(value)} and`);

  const column = operand.kind === 'column' ? context.origins.get(operand)?.column : undefined;
  // The transformer expects the property's own type, such as a date library's.
  if (column?.metadata?.transformer && value.term.kind !== 'input' && value.term.kind !== 'field')
    context.bindings.set(value, (solution) => column.toProperty(plainOf(expression(right), solution)));
  return [left, right];
}

function compared(context: Context, subject: Subject, op: Comparison, value: unknown): Expr {
  const [left, right] = sides(context, subject, value);
  const encoding = encodingOf(context.origins.get(left));
  // A search orders the column's values; a guard stands for code that orders the entity's.
  if (!subject.sql && op !== '=' && op !== '!=' && encoding && likenessOf(encoding) !== 'ordered')
    unencoded(context, left, `Using ${op} on`);
  const test = comparison(left, op, right, context.grammar);
  return subject.sql ? test : byCodePoint(test);
}

function itemsOf(operator: FindOperator<unknown>): unknown[] {
  if (Array.isArray(operator.value)) return operator.value;
  const fix = operator.value instanceof Unknown ? 'If it is a list, give it @IsArray().' : undefined;
  throw mistake(`${operatorName(operator)} takes an array, and is given ${describe(operator.value)}`, fix);
}

function sqlOf({ sql }: Subject): NonNullable<Subject['sql']> {
  if (sql) return sql;
  throw mistake('Raw works only in a search', "Write guard('…', parameters) or when('…', parameters).");
}

function rawText(subject: Subject, { getSql, value }: FindOperator<unknown>): string {
  const { path } = sqlOf(subject);
  return getSql ? getSql(path) : `${path} = ${String(value)}`;
}

/** TypeORM joins the parts of `And` and `Or` as text, with no parentheses around a `Raw`. */
function connected(context: Context, subject: Subject, operator: FindOperator<unknown>): Expr {
  const parts = itemsOf(operator).map((item) =>
    isOperator(item) && item.type === 'raw' ? rawText(subject, item) : testOf(context, subject, item),
  );
  if (parts.length === 0) throw mistake(`${operatorName(operator)} has nothing to join`);
  const conditions = parts.filter((part) => typeof part !== 'string');
  if (conditions.length === parts.length) return (operator.type === 'or' ? or : and)(conditions);
  return sqlOf(subject).read(parts.flatMap((part, at) => (at === 0 ? [part] : [operator.type, part])));
}

/** The condition that a value or a find operator puts on the subject. */
export function testOf(context: Context, subject: Subject, test: unknown): Expr {
  const compare = (op: Comparison, value: unknown): Expr => compared(context, subject, op, value);
  if (!isOperator(test)) return compare('=', test);
  const { type, child, value } = test;
  const op = COMPARISONS[type];
  if (op) return compare(op, value);
  switch (type) {
    case 'not':
      return child ? not(testOf(context, subject, child)) : compare('!=', value);
    case 'isNull':
      return isMissing(subject.operand);
    case 'between':
      return and(itemsOf(test).map((end, at) => compare(at === 0 ? '>=' : '<=', end)));
    case 'any':
    case 'in':
      if (type === 'any' && subject.sql && !context.grammar.hasArrayParameters)
        throw mistake('Any works only on PostgreSQL', 'Use In.');
      return or(itemsOf(test).map((item) => compare('=', item)));
    case 'like':
    case 'ilike':
      return like(...sides(context, subject, value), context.grammar, { ignoreCase: type === 'ilike' });
    case 'and':
    case 'or':
      return connected(context, subject, test);
    case 'jsonContains':
    case 'arrayContains':
    case 'arrayContainedBy':
    case 'arrayOverlap':
      if (subject.sql && !context.grammar.hasArrayParameters)
        throw mistake(
          `${operatorName(test)} works only on PostgreSQL`,
          'Use Raw, with a function of your database.',
        );
      return containmentOf(context, subject.operand, test);
    case 'raw':
      return sqlOf(subject).read([rawText(subject, test)]);
    default:
      throw unsupported(`The operator ${operatorName(test)}`);
  }
}
