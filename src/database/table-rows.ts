import { randomUUID } from 'node:crypto';
import type { Plain } from '../model/domain';
import type { PlainRows } from '../model/plan';
import { InputError } from '../model/problem';
import type { PlainRow } from '../model/schema';
import type { SchemaMapping, TargetTable, TargetColumn } from './mapping';
import { withTreeColumns } from './trees';

/** A table's rows as they are written: by the database's names, with no entry where its default applies. */
export interface TableRows {
  /** The model's name for the table. A closure table has its own. */
  readonly table: string;
  readonly target: TargetTable;
  readonly rows: readonly PlainRow[];
}

/** The value to write for a column that the plan leaves out. TypeORM itself gives versions and some UUIDs. */
function fallbackOf({ stored, column, mapped }: TargetColumn): (() => Plain) | undefined {
  if (stored.required && mapped?.metadata?.isVersion) return () => 1;
  if (stored.required && mapped?.metadata?.generationStrategy === 'uuid') return randomUUID;
  return column?.nullable && !column.derived && column.default !== 'computed' ? () => null : undefined;
}

function complete(rows: readonly PlainRow[], target: TargetTable): PlainRow[] {
  const columns = [...target.columns.values()]
    .filter(({ stored }) => !stored.generated)
    .map((each) => ({ name: each.stored.name, key: each.column?.name, fallback: fallbackOf(each) }));
  return rows.map((row) => {
    const full: Record<string, Plain> = {};
    for (const { name, key, fallback } of columns) {
      const value = key !== undefined && Object.hasOwn(row, key) ? row[key] : fallback?.();
      if (value !== undefined) full[name] = value;
    }
    return full;
  });
}

/** A closure table's columns hold their tree's keys, in the same form. */
function closureOf(
  { metadata, columns }: TargetTable,
  rows: readonly PlainRow[],
  mapping: SchemaMapping,
): TableRows {
  const path = metadata?.closureJunctionTable.tablePath ?? '';
  const stored = mapping.scope.catalog.find(path);
  if (!stored)
    throw new InputError([
      { cause: `The database lacks the closure table ${path}.`, fix: 'Run the migrations.' },
    ]);
  const own = new Map<string, TargetColumn>();
  for (const column of stored.columns) {
    const { name } = column;
    const key = metadata?.closureJunctionTable.findColumnWithDatabaseName(name)?.referencedColumn;
    own.set(name, { stored: column, column: columns.get(key?.databaseName ?? '')?.column });
  }
  return { table: stored.name, target: { stored, columns: own, named: new Map() }, rows };
}

/** Everything that a state puts in the database. Throws `InputError` if the database cannot take it. */
export function tableRowsOf(state: PlainRows, mapping: SchemaMapping): TableRows[] {
  return Object.entries(state).flatMap(([table, planned]): TableRows[] => {
    if (planned.length === 0) return [];
    const target = mapping.target(table);
    if (mapping.scope.kept.has(target.stored)) {
      throw new InputError([
        {
          cause: `The state has rows for ${table}, which is never written to.`,
          fix: 'List it under `keep`, and solve again.',
        },
      ]);
    }
    const full = complete(planned, target);
    const { rows, closure } = target.metadata
      ? withTreeColumns(full, target.metadata, target.columns)
      : { rows: full, closure: [] };
    return [{ table, target, rows }, ...(closure.length > 0 ? [closureOf(target, closure, mapping)] : [])];
  });
}
