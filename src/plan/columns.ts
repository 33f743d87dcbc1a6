import { analyze } from '../analyze/analyze';
import type { Part } from '../minizinc/state-problem';
import { entry, memo } from '../model/memo';
import {
  columnOf,
  conditionsOf,
  keysOf,
  tableOf,
  withAncestors,
  type Column,
  type ForeignKey,
  type Schema,
  type Table,
} from '../model/schema';
import type { Goal } from './goals';

const checkedColumns = memo((table: Table) =>
  conditionsOf(table).flatMap((condition) => [...(analyze(condition).tables.get(table.name) ?? [])]),
);

/** Which columns and foreign keys some parts depend on. */
export class Usage {
  private readonly columns = new Map<string, Set<string>>();

  constructor(
    private readonly schema: Schema,
    parts: Iterable<Part>,
  ) {
    for (const part of parts)
      for (const [table, columns] of analyze(part).tables)
        for (const column of columns) this.of(table).add(column);
  }

  /** The columns that the parts or the table's checks mention. */
  of(table: string): Set<string> {
    return entry(this.columns, table, () => new Set(checkedColumns(tableOf(this.schema, table))));
  }

  /** The table's foreign keys that cannot just be left NULL. */
  keysOf(name: string): ForeignKey[] {
    const table = tableOf(this.schema, name);
    return table.foreignKeys.filter(({ columns }) =>
      columns.every((column) => !columnOf(table, column).nullable || this.of(name).has(column)),
    );
  }

  /** The tables, and those that their rows may have to refer to. Kept tables take no new rows, and are left out. */
  withParents(names: Iterable<string>): Set<string> {
    const tables = withAncestors(names, this.schema, ({ name, kept }) => (kept ? [] : this.keysOf(name)));
    return new Set([...tables].filter((name) => !tableOf(this.schema, name).kept));
  }
}

/** The tables in which the goals may need rows. */
export function tablesNeededBy(goals: readonly Goal[], schema: Schema): Set<string> {
  return new Usage(schema, goals).withParents(goals.flatMap(({ tables }) => tables));
}

export function isRequired(table: Table, key: ForeignKey): boolean {
  return key.columns.every((name) => !columnOf(table, name).nullable);
}

/** Whether the filler can be trusted to keep a key distinct by way of this column. */
function hasManyValues({ domain, oneOf, derived, nullable, default: preset }: Column): boolean {
  if (derived || (nullable && !preset) || domain.kind === 'opaque') return true;
  if (oneOf) return false;
  return domain.kind === 'string'
    ? domain.maxLength >= 6
    : domain.kind === 'number' && domain.max - domain.min >= 30_000n;
}

/**
 * For each table, the columns that the solver decides: those that a step, a check or a foreign key
 * in use depends on, and those of keys that the filler could run out of values for.
 */
export function solvedColumns(schema: Schema, parts: Iterable<Part>): (table: string) => ReadonlySet<string> {
  const usage = new Usage(schema, parts);
  const size = (): number => [...schema.keys()].reduce((sum, name) => sum + usage.of(name).size, 0);
  for (let before = -1; size() > before;) {
    before = size();
    for (const table of schema.values()) {
      const own = usage.of(table.name);
      for (const name of table.foreignKeys.flatMap(({ columns }) => columns))
        if (!columnOf(table, name).nullable) own.add(name);
      for (const key of usage.keysOf(table.name))
        for (const name of key.references) usage.of(key.table).add(name);
      for (const { columns } of keysOf(table)) {
        const open = columns.filter((name) => !own.has(name));
        if (!open.some((name) => hasManyValues(columnOf(table, name))))
          for (const name of open) own.add(name);
      }
    }
  }
  const ordered = new Map<string, ReadonlySet<string>>();
  return (name) =>
    entry(
      ordered,
      name,
      () => new Set([...tableOf(schema, name).columns.keys()].filter((column) => usage.of(name).has(column))),
    );
}
