import type { QueryRunner } from 'typeorm';
import { groupBy } from '../../model/memo';
import { onDeleteOf, type TableDefinition } from '../catalog';
import { coalescedIn, type TableDescription, type UniqueDescription } from '../description';
import { splitAt } from '../sql-text';
import { doubleQuoted, select, standardLiteral } from '../syntax';
import { collationOf } from './collations';
import { parseSqlType } from '../sql-type';
import { readCreateIndex, readCreateTable } from './create-statements';

function queriesFor(
  schema: string,
): Record<'statements' | 'columns' | 'uniques' | 'foreignKeys' | 'triggers', string> {
  const [master, named] = [`${doubleQuoted(schema)}.sqlite_master`, standardLiteral(schema)];
  const tables = `(SELECT name FROM ${master} WHERE type = 'table' AND sql NOT LIKE 'CREATE VIRTUAL%') t`;
  return {
    statements: `SELECT name AS owner, sql FROM ${master} WHERE type IN ('table', 'index') AND sql IS NOT NULL`,
    triggers: `SELECT lower(tbl_name) AS owner, sql FROM ${master} WHERE type = 'trigger' ORDER BY name`,
    columns: `
      SELECT t.name AS owner, c.name, c.type, c."notnull" AS required, c.dflt_value AS "default", c.pk, c.hidden
      FROM ${tables}, pragma_table_xinfo(t.name, ${named}) c ORDER BY c.cid`,
    uniques: `
      SELECT t.name AS owner, i.name, c.name AS "column", c.coll AS collation
      FROM ${tables}, pragma_index_list(t.name, ${named}) i, pragma_index_xinfo(i.name, ${named}) c
      WHERE i."unique" AND i.origin <> 'pk' AND c."key" ORDER BY c.seqno`,
    foreignKeys: `
      SELECT t.name AS owner, k.id, k."table" AS parent, k."from", k."to", k.on_delete AS onDelete
      FROM ${tables}, pragma_foreign_key_list(t.name, ${named}) k ORDER BY k.seq`,
  };
}

interface ColumnRow {
  name: string;
  type: string;
  required: number;
  default: string | null;
  pk: number;
  /** 2 or 3 for a generated column. */
  hidden: number;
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
  onDelete: string;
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
  const { keys, parts: written, names, where } = readCreateIndex(statement);
  const spelled = new Set(names.map((name) => name.toLowerCase()));
  const keyed = columns.filter(
    ({ name }) => spelled.has(name.toLowerCase()) || parts.some((part) => part.column === name),
  );
  const expressions = parts.flatMap(({ column, collation }, at) => {
    if (column === null) return written[at] ?? '';
    const isPlain = keyed.some(
      ({ name, type }) => name === column && type.collation === collationOf(collation),
    );
    return isPlain ? [] : `${doubleQuoted(column)} COLLATE ${collation}`;
  });
  return {
    columns: keyed.map(({ name }) => name),
    expressions,
    where,
    nullsEqual: coalescedIn(keys),
    stricter: expressions.length > 0 ? `compares ${keys || 'under another collation'}` : undefined,
  };
}

/** The first release missed a column that an expression spells in another letter case. */
function asFirstRead(
  unique: UniqueDescription,
  parts: readonly UniqueRow[],
  statement: string,
): UniqueDescription {
  const known = [...readCreateIndex(statement).names, ...parts.map(({ column }) => column)];
  return { ...unique, columns: unique.columns.filter((name) => known.includes(name)) };
}

/** Reads the columns and constraints of one file's tables, and gives a way to look them up. */
export async function readDefinitions(
  runner: QueryRunner,
  schema: string,
): Promise<(table: string) => Omit<TableDefinition, 'name' | 'path'>> {
  const read = async <Row>(sql: string): Promise<Map<string, Row[]>> =>
    groupBy(await select<Row & { owner: string }>(runner, sql), (row) => row.owner);
  const queries = queriesFor(schema);
  const statements = await read<{ sql: string }>(queries.statements);
  const allColumns = await read<ColumnRow>(queries.columns);
  const uniques = await read<UniqueRow>(queries.uniques);
  const foreignKeys = await read<ForeignKeyRow>(queries.foreignKeys);
  const triggers = await read<{ sql: string }>(queries.triggers);
  const statementOf = (name: string): string => statements.get(name)?.[0]?.sql ?? '';
  // A foreign key may spell its parent in another letter case, and leave out the parent's primary key.
  const spellings = new Map([...allColumns.keys()].map((name) => [name.toLowerCase(), name]));

  return (name) => {
    const text = readCreateTable(statementOf(name));
    const rows = allColumns.get(name) ?? [];
    const primaryKey = primaryKeyOf(rows);
    const columns = rows.map((row) => ({
      name: row.name,
      type: { ...parseSqlType(row.type, collationOf(text.columns.get(row.name)?.collation)), advisory: true },
      typeName: row.type.replace(/\(.*/s, '').trim().toLowerCase(),
      nullable: !row.required && !row.pk,
      required:
        Boolean(row.required) && row.default === null && !(row.pk && row.type.toLowerCase() === 'integer'),
      generated: row.hidden > 1,
      default: row.default ?? undefined,
      generatedAs: text.columns.get(row.name)?.generatedAs,
    }));
    const indexes = [...groupBy(uniques.get(name) ?? [], (row) => row.name)].map(([index, parts]) => ({
      parts,
      unique: { name: index, ...describeUnique(parts, statementOf(index), columns) },
    }));
    return {
      columns,
      primaryKey,
      uniques: indexes.map(({ unique }) => unique),
      firstRelease: {
        uniques: indexes.map(({ unique, parts }) => asFirstRead(unique, parts, statementOf(unique.name))),
      },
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
          onDelete: onDeleteOf(parts[0]?.onDelete),
        };
      }),
      checks: text.checks,
      exclusions: [],
      triggerConditions: (triggers.get(name.toLowerCase()) ?? []).flatMap(({ sql }) =>
        splitAt('WHEN', splitAt('BEGIN', sql)[0] ?? '').slice(1),
      ),
    };
  };
}
