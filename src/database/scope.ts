import type { QueryRunner } from 'typeorm';
import { groupBy, memo } from '../model/memo';
import type { Catalog, StoredTable } from '../dialects/catalog';
import { select } from '../dialects/syntax';

/** Tables to empty, and those that nothing may change. */
export interface WriteScope {
  readonly catalog: Catalog;
  readonly tables: readonly StoredTable[];
  readonly kept: ReadonlySet<StoredTable>;
  /** Tables that keep their given rows, each with the SQL condition that is true of any other row. */
  readonly extended?: ReadonlyMap<StoredTable, string>;
}

/** The tables that a state may put rows in. */
export function writtenTables({ tables, extended }: WriteScope): StoredTable[] {
  return [...tables, ...(extended?.keys() ?? [])];
}

const TABLES_PER_QUERY = 200;

/** The foreign keys that lead to each table, by its name. */
export const referrersOf = memo((catalog: Catalog) =>
  groupBy(
    catalog.tables.flatMap((table) => table.foreignKeys.map((key) => ({ table, key }))),
    ({ key }) => key.table,
  ),
);

/** The tables that hold a row, or one that meets their `where`. */
export async function whereRowsExist<Item extends { table: StoredTable; where?: string }>(
  runner: QueryRunner,
  items: readonly Item[],
): Promise<Item[]> {
  const found: Item[] = [];
  for (let start = 0; start < items.length; start += TABLES_PER_QUERY) {
    const some = items.slice(start, start + TABLES_PER_QUERY);
    const tests = some.map(
      ({ table, where = 'TRUE' }, at) => `EXISTS (SELECT 1 FROM ${table.sql} WHERE ${where}) AS t${at}`,
    );
    const [row] = await select<Record<string, unknown>>(runner, `SELECT ${tests.join(', ')}`);
    found.push(...some.filter((_, at) => Number(row?.[`t${at}`]) === 1));
  }
  return found;
}

export async function tablesWithRows(
  runner: QueryRunner,
  tables: Iterable<StoredTable>,
): Promise<StoredTable[]> {
  const all = [...tables].map((table) => ({ table }));
  return (await whereRowsExist(runner, all)).map(({ table }) => table);
}

/** The tables, those that refer to them, and so on. */
export function withReferrers(catalog: Catalog, tables: Iterable<StoredTable>): StoredTable[] {
  const all = new Set(tables);
  for (const { name } of all) for (const { table } of referrersOf(catalog).get(name) ?? []) all.add(table);
  return [...all];
}
