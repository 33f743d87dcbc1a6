import { nodes, queriesIn, rewrite, type ColumnRef, type Expr } from '../model/expression';
import { FUNCTIONS } from '../model/functions';
import { mapClauses, type Query, type Source } from '../model/query';
import { columnOf, tableOf, type Column, type Schema, type Table } from '../model/schema';
import { unsupported } from './typing/errors';

// A plan holds no value for a generated column, so no condition may reach the model with one in it.

/** What the column computes, from what `read` gives for each column of its row. Throws `Unsupported`. */
export function computedFrom({ name, derivedAs }: Column, read: (column: ColumnRef) => Expr): Expr {
  if (!derivedAs)
    throw unsupported(`Using the computed column ${name}`, 'Use the columns that it is computed from.');
  return rewrite(derivedAs, (node) => (node.kind === 'column' ? read(node) : node));
}

/** Whether the node may have a value although one of its children is NULL. */
function absorbsNull(node: Expr): boolean {
  switch (node.kind) {
    case 'isNull':
    case 'and':
    case 'or':
    case 'case':
    case 'exists':
    case 'aggregate':
      return true;
    case 'call':
      return !FUNCTIONS[node.name].propagatesNull;
    case 'constant':
    case 'column':
    case 'input':
    case 'now':
    case 'arithmetic':
    case 'compare':
    case 'like':
    case 'not':
      return false;
  }
}

/** Whether the value is NULL if every column is, as it must be where a left join finds no row. */
function followsNull(value: Expr): boolean {
  const all = nodes(value);
  return all.some(({ kind }) => kind === 'column') && !all.some(absorbsNull);
}

function valueOf(node: ColumnRef, table: Table, isOptional: boolean): Expr {
  const column = columnOf(table, node.column);
  if (!column.derived) return node;
  const value = computedFrom(column, (each) => ({ ...each, alias: node.alias }));
  if (!isOptional || followsNull(value)) return value;
  throw unsupported(`Using the computed column ${column.name} behind a left join`, 'Make the join inner.');
}

/** A condition on one table, with each generated column replaced by what it computes. Throws `Unsupported`. */
export function withoutGenerated(condition: Expr, table: Table): Expr {
  return rewrite(condition, (node) => (node.kind === 'column' ? valueOf(node, table, false) : node));
}

function inSources(expr: Expr, sources: readonly Source[], schema: Schema, joining?: Source): Expr {
  const byAlias = new Map(
    [...sources, ...queriesIn(expr).flatMap(({ from }) => from)].map((each) => [each.alias, each]),
  );
  return rewrite(expr, (node) => {
    const source = node.kind === 'column' && byAlias.get(node.alias);
    if (!source) return node;
    return valueOf(node, tableOf(schema, source.table), source.join === 'left' && source !== joining);
  });
}

/** The same for an expression on a query's rows, or on none. */
export function expressionWithoutGenerated(expr: Expr, schema: Schema, query?: Query): Expr {
  return inSources(expr, query?.from ?? [], schema);
}

/** The same for a query. */
export function queryWithoutGenerated(query: Query, schema: Schema): Query {
  return mapClauses(query, (clause, joining) => inSources(clause, query.from, schema, joining));
}
