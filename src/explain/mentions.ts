import { expressionsOf, searchesOf, type Case, type Step } from '../model/case';
import type { Field } from '../model/domain';
import { nodes, type Expr } from '../model/expression';
import { columnOf, tableOf, type Schema, type Table } from '../model/schema';

/** A column with its table, or an input with its case. */
export interface Mention {
  readonly owner: Table | Case;
  readonly field: Field;
}

export function columnsOf(table: Table, names: readonly string[]): Mention[] {
  return names.map((name) => ({ owner: table, field: columnOf(table, name) }));
}

/** What a check or a partial unique names. */
export function mentionedByRule(table: Table, condition: Expr): Mention[] {
  return columnsOf(
    table,
    nodes(condition).flatMap((node) => (node.kind === 'column' ? [node.column] : [])),
  );
}

/** What a part of a step names. */
export function mentionedIn(expr: Expr, each: Case, step: Step, schema: Schema): Mention[] {
  return nodes(expr).flatMap((node): Mention[] => {
    if (node.kind === 'input')
      return each.inputs.filter(({ name }) => name === node.name).map((field) => ({ owner: each, field }));
    if (node.kind !== 'column' || step.kind !== 'search') return [];
    return step.query.from
      .filter(({ alias }) => alias === node.alias)
      .flatMap(({ table }) => columnsOf(tableOf(schema, table), [node.column]));
  });
}

/** A step's expressions, with each of its captures as an equality. */
export function testsOf(step: Step): Expr[] {
  const captures = step.kind === 'search' ? (step.captures ?? []) : [];
  return [
    ...expressionsOf(step),
    ...captures.map(({ input, column }): Expr => ({
      kind: 'compare',
      op: '=',
      left: column,
      right: { kind: 'input', name: input, type: column.type },
    })),
  ];
}

export function mentionedBy(each: Case, schema: Schema): Mention[] {
  return each.steps.flatMap((step) => testsOf(step).flatMap((expr) => mentionedIn(expr, each, step, schema)));
}

export function searchedTables(steps: readonly Step[], schema: Schema): Set<Table> {
  return new Set(
    searchesOf(steps).flatMap(({ query }) => query.from.map(({ table }) => tableOf(schema, table))),
  );
}

/** The tables that the steps search, and all that new rows in those may refer to, nearest first. */
export function reachedTables(steps: readonly Step[], schema: Schema): Set<Table> {
  const tables = searchedTables(steps, schema);
  // A set also visits what is added while it is walked.
  for (const { kept, foreignKeys } of tables)
    for (const key of kept ? [] : foreignKeys) tables.add(tableOf(schema, key.table));
  return tables;
}
