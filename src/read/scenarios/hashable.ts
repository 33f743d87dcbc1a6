import type { Hashable } from '../../model/case';
import { memo } from '../../model/memo';
import { collapseWhitespace } from '../../model/text';
import { isDate } from '../entities/conversion';
import { argumentsOf, Bracketed, isOperator, isPlainObject, Unknown } from './written';
import type { Clause, Condition, Lookup, ScenarioTerm } from './written';

// Plans hold digests of what these functions give, so it is a file format: changing it for a scenario that can be
// written today makes every committed plan stale. Add a new option only where it is present.

function hashableTerm(term: ScenarioTerm): Hashable {
  switch (term.kind) {
    case 'input':
      return { input: term.name };
    case 'row':
      return { row: term.row.name };
    case 'field':
      return { row: term.row.name, property: term.column.propertyPath, path: term.path };
    case 'selected':
      return { row: term.row.name, selected: term.name };
    case 'total':
      return { [term.name]: hashableLookup(term.lookup), property: term.column.propertyPath };
    case 'count':
      return { count: hashableLookup(term.lookup) };
    case 'constant':
      return hashableValue(term.value);
    case 'now':
    case 'today':
      return { clock: term.kind };
    case 'arithmetic':
      return { call: term.op, args: term.operands.map(hashableValue) };
    case 'lower':
    case 'upper':
    case 'length':
    case 'orElse':
    case 'text':
      return { call: term.kind, args: term.operands.map(hashableValue) };
  }
}

export function hashableValue(value: unknown): Hashable {
  if (value instanceof Unknown) return hashableTerm(value.term);
  if (value instanceof Bracketed)
    return { negated: value.negated, clauses: value.clauses.map(hashableClause) };
  if (isOperator(value)) {
    const args = argumentsOf(value).map(value.getSql ? hashableSql : hashableValue);
    return { operator: value.type, args };
  }
  if (Array.isArray(value)) return value.map(hashableValue);
  if (isDate(value)) return { time: value.getTime() };
  if (ArrayBuffer.isView(value)) return { bytes: Buffer.from(value as Uint8Array).toString('hex') };
  if (isPlainObject(value)) return { entries: Object.entries(value).map(hashableValue) };
  if (typeof value === 'string') return value;
  // The source of a function depends on the compiler.
  return { value: typeof value === 'function' ? 'function' : String(value) };
}

/** A value that is SQL if it is a string. */
function hashableSql(value: unknown): Hashable {
  return typeof value === 'string' ? collapseWhitespace(value) : hashableValue(value);
}

function hashableClause({ method, condition }: Clause): Hashable {
  return [method, hashableSql(condition)];
}

export const hashableLookup: (lookup: Lookup) => Hashable = memo((lookup) => {
  const common = { entity: lookup.entity.name, withDeleted: lookup.withDeleted };
  if (lookup.form === 'find') {
    const [order, skip, take] = [lookup.order, lookup.skip, lookup.take].map((option) =>
      option === undefined ? undefined : hashableValue(option),
    );
    return { ...common, where: hashableValue(lookup.where), order, skip, take };
  }
  return {
    ...common,
    alias: lookup.alias,
    joins: lookup.joins.map(({ method, target, alias, condition, withDeleted }) => ({
      method,
      target: typeof target === 'string' ? target : target.name,
      alias,
      on: condition && collapseWhitespace(condition),
      withDeleted,
    })),
    clauses: lookup.clauses.map(hashableClause),
    parameters: hashableValue(lookup.parameters),
    calls: lookup.calls?.map(({ method, args }) => [method, ...args.map(hashableSql)]),
    raw: lookup.raw,
  };
});

export function hashableCondition(condition: Condition, holds: boolean): Hashable {
  return 'sql' in condition
    ? { holds, sql: collapseWhitespace(condition.sql), parameters: hashableValue(condition.parameters) }
    : { holds, subject: hashableValue(condition.subject), test: hashableValue(condition.test) };
}
