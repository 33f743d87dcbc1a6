import type { QueryRunner } from 'typeorm';
import { groupBy } from '../../model/memo';
import { onDeleteOf, type ListedTable, type Listing, type Routine, type StoredForeignKey } from '../catalog';
import { qualifiedName } from '../description';
import { select } from '../syntax';
import { readCollations } from './collations';
import { readDefinitions, type Server } from './definitions';
import { divisionWith } from './division';
import { readGrants, type HasPrivilege } from './grants';

const SETTINGS = `
  SELECT DATABASE() AS home, VERSION() AS version, @@lower_case_table_names AS folding,
    @@div_precision_increment AS extraDecimals, 1 / 3 * 3 = 1 AS comparesShown,
    (SELECT COUNT(*) FROM information_schema.tables
     WHERE table_schema = 'information_schema' AND table_name = 'CHECK_CONSTRAINTS') AS hasChecks`;

const DATABASES = `
  SELECT schema_name AS name FROM information_schema.schemata
  WHERE schema_name NOT IN ('information_schema', 'performance_schema', 'mysql', 'sys')`;

const FOREIGN_KEY_RULES = `
  SELECT constraint_schema AS \`database\`, table_name AS owner, constraint_name AS name,
    unique_constraint_schema AS parentSchema, delete_rule AS onDelete
  FROM information_schema.referential_constraints
  WHERE constraint_schema NOT IN ('information_schema', 'performance_schema', 'mysql', 'sys')`;

// Each query below names one database, so that the server opens no other database's tables.
const TABLES = `
  SELECT t.table_name AS name, e.transactions <=> 'YES' AS transactional
  FROM information_schema.tables t LEFT JOIN information_schema.engines e ON e.engine = t.engine
  WHERE t.table_schema = ? AND t.table_type IN ('BASE TABLE', 'SYSTEM VERSIONED')`;

const FOREIGN_KEYS = `
  SELECT table_name AS owner, constraint_name AS name, column_name AS \`column\`,
    referenced_table_schema AS parentSchema, referenced_table_name AS parent, referenced_column_name AS reference
  FROM information_schema.key_column_usage
  WHERE table_schema = ? AND referenced_table_name IS NOT NULL ORDER BY ordinal_position`;

const TRIGGERS = `
  SELECT event_object_table AS owner, trigger_name AS name, action_statement AS body
  FROM information_schema.triggers WHERE event_object_schema = ? ORDER BY trigger_name`;

const FUNCTIONS = `
  SELECT routine_name AS name, IF(routine_type = 'PROCEDURE', 'procedure', 'function') AS kind,
    routine_definition AS body
  FROM information_schema.routines WHERE routine_schema = ?`;

const VIEWS = `
  SELECT table_name AS name, 'view' AS kind, view_definition AS body
  FROM information_schema.views WHERE table_schema = ?`;

interface Settings {
  home: string;
  version: string;
  folding: number | string;
  extraDecimals: number | string;
  comparesShown: number | string;
  hasChecks: number | string;
}

interface Owned {
  owner: string;
  name: string;
}

type RuleRow = Owned & Record<'database' | 'parentSchema' | 'onDelete', string>;
type ForeignKeyRow = Owned & Record<'column' | 'parentSchema' | 'parent' | 'reference', string>;

/** The server gives NULL or an empty text for a body that the user may not read. */
interface Body {
  body: string | null;
}

interface Session extends Server {
  readonly home: string;
  readonly rules: readonly RuleRow[];
  readonly hasPrivilege: HasPrivilege;
}

async function readTables(runner: QueryRunner, database: string, session: Session): Promise<ListedTable[]> {
  const { home, fold, hasPrivilege } = session;
  const byTable = <Row extends Owned>(rows: readonly Row[]): Map<string, Row[]> =>
    groupBy(rows, ({ owner }) => fold(owner));
  const found = await select<{ name: string; transactional: unknown }>(runner, TABLES, [database]);
  const definitionOf = await readDefinitions(runner, database, session);
  const foreignKeys = byTable(await select<ForeignKeyRow>(runner, FOREIGN_KEYS, [database]));
  const triggers = byTable(await select<Owned & Body>(runner, TRIGGERS, [database]));
  const rules = byTable(session.rules.filter((rule) => fold(rule.database) === fold(database)));

  const describeKey = ([name, parts]: [string, ForeignKeyRow[]]): StoredForeignKey[] =>
    parts.slice(0, 1).map(({ owner, parentSchema, parent }) => ({
      columns: parts.map((part) => part.column),
      table: fold(parentSchema) === fold(home) ? parent : `${parentSchema}.${parent}`,
      references: parts.map((part) => part.reference),
      onDelete: onDeleteOf(rules.get(fold(owner))?.find((rule) => rule.name === name)?.onDelete),
    }));
  return found.map(({ name, transactional }) => {
    const own = (triggers.get(fold(name)) ?? []).map((row) => ({
      name: row.name,
      body: row.body || undefined,
    }));
    return {
      ...definitionOf(name),
      name: qualifiedName(database, name, home),
      path: qualifiedName(database, name, home),
      schema: database,
      bareName: name,
      onSearchPath: database === home,
      transactional: Number(transactional) !== 0,
      readable: hasPrivilege('SELECT', database, name) ? 'all' : 'none',
      foreignKeys: [...groupBy(foreignKeys.get(fold(name)) ?? [], (row) => row.name)].flatMap(describeKey),
      // MariaDB lists a table's triggers, without their bodies, to any role that may write to it.
      triggers:
        own.length > 0 || session.mariadb || hasPrivilege('TRIGGER', database, name) ? own : undefined,
    };
  });
}

async function readRoutines(runner: QueryRunner, database: string): Promise<Routine[]> {
  type Row = Pick<Routine, 'name' | 'kind'> & Body;
  const rows = [
    ...(await select<Row>(runner, FUNCTIONS, [database])),
    ...(await select<Row>(runner, VIEWS, [database])),
  ];
  return rows.map((row) => ({ ...row, body: row.body || undefined }));
}

/** Lists the entities' databases, and every other that refers to a listed one or that a listed one's code names. */
export async function introspect(runner: QueryRunner): Promise<Listing> {
  const [{ home, version, folding, extraDecimals, comparesShown, hasChecks }] = (await runner.query(
    SETTINGS,
  )) as [Settings];
  const caseless = Number(folding) !== 0;
  const fold = (name: string): string => (caseless ? name.toLowerCase() : name);
  const session: Session = {
    home,
    fold,
    mariadb: version.includes('MariaDB'),
    hasChecks: Number(hasChecks) !== 0,
    collationOf: await readCollations(runner),
    rules: await select<RuleRow>(runner, FOREIGN_KEY_RULES),
    hasPrivilege: await readGrants(runner),
  };
  const all = (await select<{ name: string }>(runner, DATABASES)).map(({ name }) => name);
  const own = [home, ...runner.connection.entityMetadatas.map(({ database }) => database)].filter(
    (name) => !!name,
  );
  const listed = new Map(own.map((name = home) => [fold(name), name]));
  const [tables, routines]: [ListedTable[], Routine[]] = [[], []];
  for (const database of listed.values()) {
    const found = await readTables(runner, database, session);
    const stored = await readRoutines(runner, database);
    tables.push(...found.map((table) => ({ ...table, outside: !own.includes(database) })));
    routines.push(...stored);

    const bodies = [...found.flatMap(({ triggers = [] }) => triggers), ...stored].map(({ body }) => body);
    const code = fold(bodies.join('\n').replace(/[`"]|\s+(?=\.)/g, ''));
    const referring = session.rules.filter(({ parentSchema }) => fold(parentSchema) === fold(database));
    const reached = [
      ...referring.map((rule) => rule.database),
      ...all.filter((name) => code.includes(`${fold(name)}.`)),
    ];
    for (const name of reached) if (!listed.has(fold(name))) listed.set(fold(name), name);
  }
  const { collationOf, hasPrivilege } = session;
  return {
    tables,
    routines,
    materializedViews: [],
    home,
    caseless,
    partial: !hasPrivilege('SELECT'),
    hidesOwnTables: !hasPrivilege('SELECT', home),
    collationOf,
    division: divisionWith(Number(extraDecimals), Number(comparesShown) !== 0),
  };
}
