import type { Step } from '../model/case';
import { children, collationOf, scaleOf, type Expr } from '../model/expression';
import { memo } from '../model/memo';
import type { Query } from '../model/query';
import { holdsValue } from '../model/demands';

/** What tells a query from others, besides its clauses. */
function shapeOf({ from, distinct, group }: Query): unknown[] {
  const sources = from.map(({ table, alias, join }) => [table, alias, join]);
  return [sources, distinct, group?.aliases, group?.values.length];
}

/** What tells a node from others of its kind, besides its children. */
export function attributesOf(expr: Expr): unknown[] {
  switch (expr.kind) {
    case 'constant':
      return [expr.type.kind, scaleOf(expr.type), expr.value === null ? null : String(expr.value)];
    case 'column':
      return [expr.alias, expr.column];
    case 'input':
      return [expr.name];
    case 'now':
      return [expr.type.kind, String(expr.offset), String(expr.slack)];
    case 'arithmetic':
      return [expr.op, ...(expr.precision ? ['inexact'] : [])];
    case 'compare': {
      const collation = collationOf(expr);
      return collation ? [expr.op, collation] : [expr.op];
    }
    case 'like':
      return [expr.escape, expr.letterCase, collationOf(expr)];
    case 'call':
      return [expr.name];
    case 'exists':
      return [shapeOf(expr.query)];
    case 'aggregate':
      return [expr.name, ...expr.parts.map(({ query }) => shapeOf(query))];
    case 'case':
    case 'not':
    case 'isNull':
    case 'and':
    case 'or':
      return [];
  }
}

/** Expressions with one key have the same value wherever their aliases and inputs stand for the same things. */
export const expressionKey: (expr: Expr) => string = memo(
  (expr) => `${expr.kind}${JSON.stringify(attributesOf(expr))}(${children(expr).map(expressionKey).join()})`,
);

/** Queries with one key hit the same rows, given the same inputs. */
export const queryKey: (query: Query) => string = memo(({ from, where, distinct, group }) => {
  const sources = from.map(
    ({ table, alias, join, on }) => `${JSON.stringify([table, alias, join])}${expressionKey(on)}`,
  );
  const grouping = group ? `${JSON.stringify(group.aliases)}${group.values.map(expressionKey).join()}` : '';
  return `${sources.join()}${expressionKey(where)}${distinct}${grouping}`;
});

/** Steps with one key hold on the same states and inputs, whatever their texts and places. */
export const stepKey: (step: Step) => string = memo((step) => {
  switch (step.kind) {
    case 'guard':
      return expressionKey(step.condition);
    case 'search': {
      const { query, count, captures = [], set = [] } = step;
      const captured = captures.map(
        ({ input, column }) => `${JSON.stringify(input)}${expressionKey(column)}`,
      );
      const values = set.map(({ column, value }) => expressionKey(holdsValue(column, value)));
      return `${queryKey(query)}${count.op}${expressionKey(count.value)}${[...captured, ...values].join()}`;
    }
  }
});
