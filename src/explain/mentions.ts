import { analyze, type FieldId } from '../analyze/analyze';
import type { Case, Step } from '../model/case';
import type { Field } from '../model/domain';
import type { Expr } from '../model/expression';
import { columnOf, tableOf, withAncestors, type Schema, type Table } from '../model/schema';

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
  return columnsOf(table, [...(analyze(condition).tables.get(table.name) ?? [])]);
}

export function mentionsOf(fields: readonly FieldId[], each: Case, schema: Schema): Mention[] {
  return fields.flatMap((id): Mention[] =>
    id.kind === 'column'
      ? columnsOf(tableOf(schema, id.table), [id.column])
      : each.inputs.filter(({ name }) => name === id.name).map((field) => ({ owner: each, field })),
  );
}

/** What a case names, or one of its steps. */
export function mentionedBy(each: Case, schema: Schema, step?: Step): Mention[] {
  return mentionsOf(analyze(step ?? each).fields, each, schema);
}

export function searchedTables(steps: readonly Step[], schema: Schema): Set<Table> {
  return new Set([...analyze({ steps }).tables.keys()].map((name) => tableOf(schema, name)));
}

/** The tables that the steps search, and all that new rows in those may refer to, nearest first. */
export function reachedTables(steps: readonly Step[], schema: Schema): Set<Table> {
  const names = withAncestors(analyze({ steps }).tables.keys(), schema, (table) =>
    table.kept ? [] : table.foreignKeys,
  );
  return new Set([...names].map((name) => tableOf(schema, name)));
}
