import type { QueryRunner } from 'typeorm';
import { groupBy } from '../../model/memo';
import type { ListedTable, Listing, Routine, Trigger } from '../catalog';
import { qualifiedName } from '../description';
import { doubleQuoted, select } from '../syntax';
import { collationOf } from './collations';
import { readDefinitions } from './definitions';

const MAIN = 'main';

const TABLES = `
  SELECT schema, name, type FROM pragma_table_list WHERE schema <> 'temp' AND name NOT GLOB 'sqlite_*'`;

interface TableRow {
  schema: string;
  name: string;
  type: 'table' | 'view' | 'virtual' | 'shadow';
}

interface TriggerRow {
  owner: string;
  name: string;
  sql: string;
}

/**
 * SQLite cannot disable a trigger, but dropping one is transactional. One that feeds a virtual table is left on,
 * since a full-text index that misses a row is corrupted when the row is deleted.
 */
function describeTrigger({ name, sql }: TriggerRow, schema: string, virtual: readonly TableRow[]): Trigger {
  const prefix = `${doubleQuoted(schema)}.`;
  const feedsIndex = virtual.some((table) => sql.toLowerCase().includes(table.name.toLowerCase()));
  // The catalog holds the statement in a normal form: these two words, and then the name with no schema.
  const on = `CREATE TRIGGER ${schema === MAIN ? '' : prefix}${sql.slice('CREATE TRIGGER '.length)}`;
  const toggle = { off: `DROP TRIGGER ${prefix}${doubleQuoted(name)}`, on };
  const endsTransaction = /\bRAISE\s*\(\s*ROLLBACK\b/i.test(sql);
  return {
    name,
    body: sql.slice(sql.search(/\bBEGIN\b/i)),
    endsTransaction,
    toggle: feedsIndex ? undefined : toggle,
  };
}

async function readSchema(
  runner: QueryRunner,
  schema: string,
  rows: readonly TableRow[],
): Promise<{ tables: ListedTable[]; views: Routine[] }> {
  const definitionOf = await readDefinitions(runner, schema);
  const sql = `SELECT tbl_name AS owner, name, sql FROM ${doubleQuoted(schema)}.sqlite_master WHERE type = 'trigger'`;
  const triggers = groupBy(await select<TriggerRow>(runner, sql), ({ owner }) => owner.toLowerCase());
  const virtual = rows.filter(({ type }) => type === 'virtual');
  const triggersOf = (name: string): Trigger[] =>
    (triggers.get(name.toLowerCase()) ?? []).map((row) => describeTrigger(row, schema, virtual));
  // Only a view's triggers can write through it, so its query does not matter.
  const views = rows
    .filter(({ type }) => type === 'view')
    .map(({ name }): Routine => ({ name, kind: 'view', body: '', triggers: triggersOf(name) }));
  const tables = rows
    .filter(({ type }) => type === 'table')
    .map(({ name }): ListedTable => {
      const definition = definitionOf(name);
      return {
        ...definition,
        name: qualifiedName(schema, name, MAIN),
        path: qualifiedName(schema, name, MAIN),
        schema,
        bareName: name,
        onSearchPath: schema === MAIN,
        outside: schema !== MAIN,
        transactional: true,
        readable: 'all',
        foreignKeys: definition.foreignKeys.map((key) => ({
          ...key,
          table: qualifiedName(schema, key.table, MAIN),
        })),
        triggers: triggersOf(name),
      };
    });
  return { tables, views };
}

export async function introspect(runner: QueryRunner): Promise<Listing> {
  const [tables, routines]: [ListedTable[], Routine[]] = [[], []];
  for (const [schema, rows] of groupBy(await select<TableRow>(runner, TABLES), (row) => row.schema)) {
    const found = await readSchema(runner, schema, rows);
    tables.push(...found.tables);
    routines.push(...found.views);
  }
  return {
    tables,
    routines,
    materializedViews: [],
    home: undefined,
    caseless: true,
    partial: false,
    collationOf,
  };
}
