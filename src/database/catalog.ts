import type { QueryRunner } from 'typeorm';
import { groupBy, memo } from '../model/memo';
import { syntaxOf } from './dialects';
import { select, type Flag, type Located, type StoredColumn } from './dialects/syntax';

export interface Reference {
  readonly columns: readonly string[];
  /** The `name` of the table that it refers to. */
  readonly table: string;
  readonly references: readonly string[];
  readonly setsNull: boolean;
}

export interface StoredTable {
  /** With its schema, unless the connection finds it without. */
  readonly name: string;
  /** Its name as TypeORM takes it. */
  readonly path: string;
  /** Its name as SQL. */
  readonly sql: string;
  readonly columns: ReadonlyMap<string, StoredColumn>;
  readonly references: readonly Reference[];
  readonly transactional: boolean;
  /** A trigger, or something like one, may change other rows when its rows are written. */
  readonly triggers: boolean;
}

/** Every table that writing could reach, whether or not an entity declares it. */
export interface Catalog {
  readonly tables: ReadonlyMap<string, StoredTable>;
  /** By `table` or `schema.table`. */
  find(path: string): StoredTable | undefined;
}

/** Tables to empty, and those that nothing may change. */
export interface WriteScope {
  readonly catalog: Catalog;
  readonly tables: readonly StoredTable[];
  readonly kept: ReadonlySet<StoredTable>;
}

const TABLES_PER_QUERY = 200;

function isSet(flag: Flag): boolean {
  return Number(flag) !== 0;
}

export async function readCatalog(runner: QueryRunner): Promise<Catalog> {
  const syntax = syntaxOf(runner);
  const listing = await syntax.list(runner);
  const fold = (name: string): string => (listing.caseless ? name.toLowerCase() : name);
  const qualified = ({ schema, table }: Located): string => fold(`${schema}.${table}`);
  const bare = new Map(
    listing.tables.filter(({ visible }) => isSet(visible)).map((each) => [qualified(each), fold(each.table)]),
  );
  const owner = (located: Located): string => bare.get(qualified(located)) ?? qualified(located);
  const [columns, references] = [groupBy(listing.columns, owner), groupBy(listing.references, owner)];

  const tables = listing.tables.map((table): StoredTable => {
    const name = owner(table);
    const keys = [...groupBy(references.get(name) ?? [], ({ key }) => key).values()];
    const path = isSet(table.visible) ? [table.table] : [table.schema, table.table];
    return {
      name,
      path: path.join('.'),
      sql: path.map(syntax.quote).join('.'),
      columns: new Map(
        columns
          .get(name)
          ?.map((column) => [
            column.name,
            { ...column, generated: isSet(column.generated), required: isSet(column.required) },
          ]),
      ),
      references: keys.flatMap((parts) =>
        parts.slice(0, 1).map((first) => ({
          columns: parts.map(({ column }) => column),
          table: owner({ schema: first.targetSchema, table: first.targetTable }),
          references: parts.map(({ targetColumn }) => targetColumn),
          setsNull: isSet(first.setsNull),
        })),
      ),
      transactional: isSet(table.transactional),
      triggers: isSet(table.triggers),
    };
  });
  const byName = new Map(tables.map((table) => [table.name, table]));
  return { tables: byName, find: (path) => byName.get(bare.get(fold(path)) ?? fold(path)) };
}

/** The foreign keys that lead to each table, by its name. */
export const referrersOf = memo((catalog: Catalog) =>
  groupBy(
    [...catalog.tables.values()].flatMap((table) => table.references.map((key) => ({ table, key }))),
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
    const [row] = await select<Record<string, Flag>>(runner, `SELECT ${tests.join(', ')}`);
    found.push(...some.filter((_, at) => isSet(row?.[`t${at}`] ?? false)));
  }
  return found;
}
