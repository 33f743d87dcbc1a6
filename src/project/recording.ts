import type { Hashable, Input, Step } from '../model/case';
import type { Domain, Field, Plain, ValueType } from '../model/domain';
import { children, type Call, type Expr } from '../model/expression';
import type { Query } from '../model/query';
import type { Check, Column, ForeignKey, Separation, Unique } from '../model/schema';
import { compareText } from '../model/text';

// A plan holds digests of these recordings, so they are a file format: changing what one gives for an existing
// model makes every committed plan stale. Each names the properties that it takes, which leaves the model's types
// free to change. Record a new property only where it is present, and give a new node a new `kind`.
//
// Left out on purpose are places, display text, collations and padding, which differ from one machine to the next,
// and whatever matters only to a running test.

/** A text that is the same for equal recordings, whatever the order of their keys. */
export function canonical(data: Hashable): string {
  if (Array.isArray(data)) return `[${data.map(canonical).join()}]`;
  if (typeof data === 'bigint') return `${data}n`;
  if (typeof data !== 'object' || data === null) return JSON.stringify(data) ?? '';
  const entries = Object.entries(data).filter(([, value]) => value !== undefined);
  return `{${entries
    .map(([key, value]) => `${key}:${canonical(value)}`)
    .sort(compareText)
    .join()}}`;
}

/** The same whatever the order of the items, and however often one comes. */
export function asSet(items: Iterable<Hashable>): string[] {
  return [...new Set(Array.from(items, canonical))].sort(compareText);
}

function pick<Data, Key extends keyof Data>(data: Data, ...keys: Key[]): { [Each in Key]: Data[Each] } {
  return Object.fromEntries(keys.map((key) => [key, data[key]])) as Pick<Data, Key>;
}

/** The type of an expression is often the whole domain of a field, and its bounds are then recorded too. */
function recordType(type: ValueType | Domain): Hashable {
  const domain = type as Domain;
  switch (domain.kind) {
    case 'boolean':
      return pick(domain, 'kind');
    case 'number':
      return pick(domain, 'kind', 'scale', 'min', 'max', 'approximate', 'decimal');
    case 'date':
    case 'timestamp':
      return pick(domain, 'kind', 'min', 'max', 'step');
    case 'string':
      return pick(domain, 'kind', 'minLength', 'maxLength', 'enumerated');
    case 'opaque':
      return {
        ...pick(domain, 'kind', 'type', 'minLength', 'maxLength', 'shape'),
        element: domain.element && recordField(domain.element),
      };
  }
}

function recordCall({ name, args }: Call): Hashable {
  const operands = args.map(recordExpr);
  if (name === 'octet_length') return { kind: 'length', operand: operands[0], bytes: true };
  if (name === 'lower' || name === 'upper' || name === 'length') return { kind: name, operand: operands[0] };
  return { kind: name, operands };
}

function recordExpr(expr: Expr): Hashable {
  const { kind } = expr;
  switch (kind) {
    case 'constant':
      return { kind, value: expr.value, type: recordType(expr.type) };
    case 'column':
      return { kind, alias: expr.alias, column: expr.column, type: recordType(expr.type) };
    case 'input':
      return { kind, name: expr.name, type: recordType(expr.type) };
    case 'now':
      return { kind, type: recordType(expr.type), ...pick(expr, 'offset', 'slack', 'zone') };
    case 'arithmetic':
    case 'compare':
      return { kind, op: expr.op, left: recordExpr(expr.left), right: recordExpr(expr.right) };
    case 'like': {
      const [operand, pattern] = [recordExpr(expr.operand), recordExpr(expr.pattern)];
      return { kind, operand, pattern, ...pick(expr, 'escape', 'letterCase') };
    }
    case 'not':
    case 'isNull':
      return { kind, operand: recordExpr(expr.operand) };
    case 'and':
    case 'or':
      return { kind, operands: expr.operands.map(recordExpr) };
    case 'call':
      return recordCall(expr);
    case 'case':
      return { kind, operands: children(expr).map(recordExpr) };
    case 'exists':
      return { kind, ...recordQuery(expr.query) };
    case 'aggregate': {
      const parts = expr.parts.map(({ query, operand }) => ({
        ...recordQuery(query),
        operand: recordExpr(operand),
      }));
      return { kind, name: expr.name, parts };
    }
  }
}

function recordQuery({ from, where, distinct, group }: Query): Record<string, Hashable> {
  return {
    sources: from.map(({ table, alias, join, on }) => ({ table, alias, join, on: recordExpr(on) })),
    where: recordExpr(where),
    distinct,
    group: group && { aliases: group.aliases, values: group.values.map(recordExpr) },
  };
}

export function recordField(field: Field): Record<keyof Omit<Field, 'place'>, Hashable> {
  return {
    ...pick(field, 'name', 'nullable'),
    domain: recordType(field.domain),
    oneOf: field.oneOf,
    rules: field.rules?.map(({ name }) => ({ name })),
  };
}

/** An input that is hashed for a column has that column's properties too. */
export function recordInput(input: Input): Hashable {
  return { ...recordColumn(input), captured: input.captured };
}

/** Version 1 skipped properties with these names wherever it met them, even inside a JSON default. */
const SKIPPED = new Set([
  'place',
  'text',
  'collation',
  'blankPadded',
  'generatorSource',
  'byDatabase',
  'onlyIfMatched',
]);

function recordDefault(value: Plain): Hashable {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(recordDefault);
  const entries = Object.entries(value).filter(([key]) => !SKIPPED.has(key));
  return Object.fromEntries(entries.map(([key, item]) => [key, recordDefault(item)]));
}

export function recordColumn(column: Column): Record<string, Hashable> {
  const { default: given, derived, derivedAs, transformed } = column;
  return {
    ...recordField(column),
    default: typeof given === 'object' ? { value: recordDefault(given.value) } : given,
    derived,
    derivedAs: derivedAs && recordExpr(derivedAs),
    transformed: transformed && { field: recordField(transformed.field) },
  };
}

export function recordRule(rule: Unique | Separation | ForeignKey | Check): Hashable {
  if ('references' in rule) return pick(rule, 'columns', 'table', 'references', 'acyclic');
  if ('condition' in rule) return { condition: recordExpr(rule.condition), incidental: rule.incidental };
  const compared = 'compared' in rule ? rule.compared : undefined;
  return { ...pick(rule, 'columns', 'incidental'), compared, where: rule.where && recordExpr(rule.where) };
}

export function recordStep(step: Step): Hashable {
  switch (step.kind) {
    case 'guard':
      return { kind: step.kind, condition: recordExpr(step.condition) };
    case 'search': {
      const { kind, query, count, captures, set } = step;
      return {
        kind,
        ...recordQuery(query),
        count: { op: count.op, value: recordExpr(count.value) },
        captures: captures?.map(({ input, column }) => ({ input, column: recordExpr(column) })),
        set: set?.map(({ column, value, varies }) => [recordExpr(column), varies ? undefined : value]),
      };
    }
  }
}
