import type { DataSource } from 'typeorm';
import type { Collation } from '../../model/domain';
import { groupBy } from '../../model/memo';
import { coalescedIn, type Catalog, type TableDescription, type UniqueDescription } from './description';
import { parseSqlType } from './sql-type';
import { readCreateIndex, readCreateTable } from './sqlite-text';

const TABLES = `
  SELECT name, sql FROM sqlite_master
  WHERE type = 'table' AND name NOT GLOB 'sqlite_*' AND sql NOT LIKE 'CREATE VIRTUAL%'`;

const COLUMNS = `
  SELECT t.name AS owner, c.name, c.type, c."notnull" AS required, c.dflt_value AS "default", c.pk
  FROM (${TABLES}) t, pragma_table_xinfo(t.name) c ORDER BY c.cid`;

const UNIQUES = `
  SELECT t.name AS owner, i.name, c.name AS "column", c.coll AS collation
  FROM (${TABLES}) t, pragma_index_list(t.name) i, pragma_index_xinfo(i.name) c
  WHERE i."unique" AND i.origin <> 'pk' AND c."key" ORDER BY c.seqno`;

const INDEXES = `SELECT name AS owner, sql FROM sqlite_master WHERE type = 'index' AND sql IS NOT NULL`;

const FOREIGN_KEYS = `
  SELECT t.name AS owner, k.id, k."table" AS parent, k."from", k."to"
  FROM (${TABLES}) t, pragma_foreign_key_list(t.name) k ORDER BY k.seq`;

interface ColumnRow {
  name: string;
  type: string;
  required: number;
  default: string | null;
  pk: number;
}

interface UniqueRow {
  name: string;
  column: string | null;
  collation: string;
}

interface ForeignKeyRow {
  id: number;
  parent: string;
  from: string;
  to: string | null;
}

function collationOf(name: string | undefined): Collation {
  return name?.toUpperCase() === 'NOCASE' ? 'caseless' : 'binary';
}

function primaryKeyOf(columns: readonly ColumnRow[]): string[] {
  return columns
    .filter(({ pk }) => pk > 0)
    .sort((a, b) => a.pk - b.pk)
    .map(({ name }) => name);
}

function describeUnique(
  parts: readonly UniqueRow[],
  statement: string,
  columns: TableDescription['columns'],
): Omit<UniqueDescription, 'name'> {
  const { keys, names, where } = readCreateIndex(statement);
  const keyed = columns.filter(
    ({ name }) => names.includes(name) || parts.some((part) => part.column === name),
  );
  const plain = parts.every(({ column, collation }) =>
    keyed.some(({ name, type }) => name === column && type.collation === collationOf(collation)),
  );
  return {
    columns: keyed.map(({ name }) => name),
    where,
    nullsEqual: coalescedIn(keys),
    stricter: plain ? undefined : `compares ${keys || 'under another collation'}`,
  };
}

export async function inspectSqlite(dataSource: DataSource): Promise<Catalog> {
  const read = async <Row>(sql: string): Promise<Map<string, Row[]>> =>
    groupBy(await dataSource.query<(Row & { owner: string })[]>(sql), (row) => row.owner);
  const found = await dataSource.query<{ name: string; sql: string }[]>(TABLES);
  const allColumns = await read<ColumnRow>(COLUMNS);
  const uniques = await read<UniqueRow>(UNIQUES);
  const indexes = await read<{ sql: string }>(INDEXES);
  const foreignKeys = await read<ForeignKeyRow>(FOREIGN_KEYS);
  // A foreign key may spell its parent in another letter case, and leave out the parent's primary key.
  const spellings = new Map(found.map(({ name }) => [name.toLowerCase(), name]));

  const tables = found.map(({ name, sql }): TableDescription => {
    const text = readCreateTable(sql);
    const rows = allColumns.get(name) ?? [];
    const primaryKey = primaryKeyOf(rows);
    const columns = rows.map((row) => ({
      name: row.name,
      type: parseSqlType(row.type, collationOf(text.columns.get(row.name)?.collation)),
      nullable: !row.required && !row.pk,
      default: row.default ?? undefined,
      generatedAs: text.columns.get(row.name)?.generatedAs,
    }));
    return {
      name,
      path: name,
      columns,
      primaryKey,
      uniques: [...groupBy(uniques.get(name) ?? [], (row) => row.name)].map(([index, parts]) => ({
        name: index,
        ...describeUnique(parts, indexes.get(index)?.[0]?.sql ?? '', columns),
      })),
      foreignKeys: [...groupBy(foreignKeys.get(name) ?? [], (row) => row.id).values()].map((parts) => {
        const table = spellings.get(parts[0]?.parent.toLowerCase() ?? '') ?? parts[0]?.parent ?? '';
        const parent = allColumns.get(table) ?? [];
        const references = parts.flatMap(
          ({ to }) => parent.find((column) => column.name.toLowerCase() === to?.toLowerCase())?.name ?? [],
        );
        return {
          columns: parts.map(({ from }) => from),
          table,
          references: references.length > 0 ? references : primaryKeyOf(parent),
        };
      }),
      checks: text.checks,
      exclusions: [],
    };
  });
  return { tables, home: undefined, collationOf };
}
