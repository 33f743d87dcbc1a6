import { inspect } from 'node:util';
import type { FindOperator } from 'typeorm';
import { OPPOSITES, type Comparison } from '../../model/expression';
import { isDate } from '../entities/conversion';
import { argumentsOf, Bracketed, isOperator, isPlainObject, Unknown } from './written';
import type { BuiltQuery, Clause, Condition, Find, Lookup, ScenarioTerm } from './written';

// Plans of the first release hold digests of these texts. Before changing one, keep its old form for those plans.

const WHOLE = { breakLength: Infinity, maxStringLength: Infinity };

export const COMPARISONS: Readonly<Record<string, Comparison>> = {
  equal: '=',
  lessThan: '<',
  lessThanOrEqual: '<=',
  moreThan: '>',
  moreThanOrEqual: '>=',
};

const ARITHMETIC = { '+': 'plus', '-': 'minus', '*': 'times', '/': 'dividedBy', div: 'div', '%': 'modulo' };

const list = (values: readonly unknown[]): string => values.map(describe).join(', ');

export function describeTerm(term: ScenarioTerm): string {
  switch (term.kind) {
    case 'input':
      return `input.${term.name}`;
    case 'row':
      return term.row.name;
    case 'field':
      return [term.row.name, term.column.propertyPath, ...(term.path ?? [])].join('.');
    case 'selected':
      return `${term.row.name}.${term.name}`;
    case 'total':
      return `${term.name}(${term.lookup.entity.name}.${term.column.propertyPath})`;
    case 'count':
      return `count(${term.lookup.entity.name})`;
    case 'constant':
      return describe(term.value);
    case 'now':
    case 'today':
      return term.kind;
    case 'text':
      return `text\`${term.operands.map((part) => (typeof part === 'string' ? part : `\${${describe(part)}}`)).join('')}\``;
    default: {
      const [self, ...rest] = term.operands;
      return `${describe(self)}.${term.kind === 'arithmetic' ? ARITHMETIC[term.op] : term.kind}(${list(rest)})`;
    }
  }
}

export function operatorName({ type }: FindOperator<unknown>): string {
  return type === 'ilike' ? 'ILike' : type.charAt(0).toUpperCase() + type.slice(1);
}

/** A value as it would be typed. */
export function describe(value: unknown): string {
  if (value instanceof Unknown) return describeTerm(value.term);
  if (value instanceof Bracketed) return `${value.negated ? 'NOT ' : ''}(${describeClauses(value.clauses)})`;
  if (isOperator(value)) return `${operatorName(value)}(${list(argumentsOf(value))})`;
  if (Array.isArray(value)) return `[${list(value)}]`;
  if (isDate(value)) return value.toJSON();
  if (ArrayBuffer.isView(value)) return `X'${Buffer.from(value as Uint8Array).toString('hex')}'`;
  if (!isPlainObject(value)) return typeof value === 'string' ? inspect(value, WHOLE) : String(value);
  const properties = Object.entries(value).map(([key, part]) => `${key}: ${describe(part)}`);
  return properties.length === 0 ? '{}' : `{ ${properties.join(', ')} }`;
}

function describeClauses(clauses: readonly Clause[]): string {
  const parts = clauses.map(({ method, condition }, at) => {
    const text = typeof condition === 'string' ? condition : describe(condition);
    return at === 0 ? text : `${method === 'orWhere' ? 'OR' : 'AND'} ${text}`;
  });
  return parts.join(' ');
}

function describeQuery({ entity, alias, joins, clauses, parameters, calls = [] }: BuiltQuery): string {
  const joined = joins.map(({ method, target, alias: name, condition }) => {
    const source = typeof target === 'string' ? target : target.name;
    return ` ${method === 'leftJoin' ? 'LEFT ' : ''}JOIN ${source} ${name}${condition ? ` ON ${condition}` : ''}`;
  });
  const where = clauses.length > 0 ? ` WHERE ${describeClauses(clauses)}` : '';
  const values = Object.keys(parameters).length > 0 ? `, ${describe(parameters)}` : '';
  return `${entity.name} ${alias}${joined.join('')}${where}${calls.map(({ method, args }) => `, ${method}(${list(args)})`).join('')}${values}`;
}

function describeFind({ entity, where, order, skip, take }: Find): string {
  const options = Object.entries({ order, skip, take }).filter(([, value]) => value !== undefined);
  return `${entity.name}, ${describe(options.length > 0 ? { where, ...Object.fromEntries(options) } : where)}`;
}

/** `db.one(Account, { id: input.id })`. */
export function describeSearch(lookup: Lookup, verb: string): string {
  const { withDeleted } = lookup;
  const what = lookup.form === 'find' ? describeFind(lookup) : describeQuery(lookup);
  return `db.${verb}(${what}${withDeleted ? ', with deleted' : ''})`;
}

function describeTest(test: unknown, holds: boolean): string {
  const signed = (op: Comparison, value: unknown): string =>
    `${holds ? op : OPPOSITES[op]} ${describe(value)}`;
  if (!isOperator(test)) return signed('=', test);
  if (test.type === 'not') return describeTest(test.child ?? test.value, !holds);
  const op = COMPARISONS[test.type];
  return op
    ? signed(op, test.value)
    : `is ${holds ? '' : 'not '}${test.type === 'isNull' ? 'null' : describe(test)}`;
}

/** `account.balance < input.amount`, or its opposite. `subject` replaces the words for what is tested. */
export function describeCondition(condition: Condition, holds: boolean, subject?: string): string {
  if ('sql' in condition) return holds ? condition.sql : `not (${condition.sql})`;
  return `${subject ?? describe(condition.subject)} ${describeTest(condition.test, holds)}`;
}
