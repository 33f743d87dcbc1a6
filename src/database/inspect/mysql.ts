import type { DataSource } from 'typeorm';
import type { Collation } from '../../model/domain';
import { groupBy } from '../../model/memo';
import {
  qualifiedName,
  type Catalog,
  type ColumnDescription,
  type TableDescription,
  type UniqueDescription,
} from './description';
import { parseSqlType } from './sql-type';

// Each query names one database, so that the server opens no other database's tables.
const TABLES = `
  SELECT table_name AS owner FROM information_schema.tables WHERE table_schema = ? AND table_type <> 'VIEW'`;

const COLUMNS = `
  SELECT table_name AS owner, column_name AS name, column_type AS type, is_nullable AS nullable,
    column_default AS \`default\`, extra AS extra, generation_expression AS expression, collation_name AS \`collation\`
  FROM information_schema.columns WHERE table_schema = ? ORDER BY ordinal_position`;

const UNIQUES = `
  SELECT table_name AS owner, index_name AS name, column_name AS \`column\`, sub_part AS prefix
  FROM information_schema.statistics WHERE table_schema = ? AND non_unique = 0 ORDER BY seq_in_index`;

const FOREIGN_KEYS = `
  SELECT table_name AS owner, constraint_name AS name, column_name AS \`column\`,
    referenced_table_schema AS parentSchema, referenced_table_name AS parent, referenced_column_name AS reference
  FROM information_schema.key_column_usage
  WHERE table_schema = ? AND referenced_table_name IS NOT NULL ORDER BY ordinal_position`;

const MARIADB_CHECKS = `
  SELECT table_name AS owner, constraint_name AS name, check_clause AS \`sql\`
  FROM information_schema.check_constraints WHERE constraint_schema = ?`;

const MYSQL_CHECKS = `
  SELECT t.table_name AS owner, t.constraint_name AS name, c.check_clause AS \`sql\`
  FROM information_schema.table_constraints t
  JOIN information_schema.check_constraints c USING (constraint_schema, constraint_name)
  WHERE t.table_schema = ? AND t.enforced = 'YES'`;

const SETTINGS = `
  SELECT DATABASE() AS home, VERSION() AS version, @@collation_database AS \`collation\`,
    (SELECT COUNT(*) FROM information_schema.tables
     WHERE table_schema = 'information_schema' AND table_name = 'CHECK_CONSTRAINTS') AS hasChecks`;

interface Settings {
  home: string;
  version: string;
  collation: string;
  hasChecks: string | number;
}

interface Owned {
  owner: string;
  name: string;
}

interface ColumnRow extends Owned {
  type: string;
  nullable: string;
  default: string | null;
  extra: string;
  expression: string | null;
  collation: string | null;
}

interface UniqueRow extends Owned {
  column: string | null;
  prefix: string | number | null;
}

interface ForeignKeyRow extends Owned {
  column: string;
  parentSchema: string;
  parent: string;
  reference: string;
}

function collationNamed(name: string): Collation {
  if (name.endsWith('_ci')) return 'caseless';
  return name.endsWith('_cs') ? 'locale' : 'binary';
}

/** MySQL's catalog writes a string inside an expression as `_utf8mb4\'text\'`, and REGEXP as a function. */
function mysqlExpression(sql: string): string {
  return sql
    .replace(/\\(['\\])/g, '$1')
    .replace(/\b_(?:utf8\w*|latin1|ascii)(?=')/g, '')
    .replace(/regexp_like\((`[^`]*`),('(?:[^'\\]|\\.)*')\)/g, '($1 REGEXP $2)');
}

/** MariaDB gives a default as SQL, and MySQL gives a literal's bare text. */
function defaultOf(row: ColumnRow, mariadb: boolean): string | undefined {
  if (row.default === null) return undefined;
  const isSql = mariadb || row.extra.includes('DEFAULT_GENERATED') || /^current_timestamp/i.test(row.default);
  return isSql ? row.default : `'${row.default.replaceAll("'", "''")}'`;
}

function describeUnique(name: string, parts: readonly UniqueRow[]): UniqueDescription {
  const partial = parts.find((part) => part.column === null || part.prefix !== null);
  return {
    name,
    columns: parts.flatMap((part) => part.column ?? []),
    stricter:
      partial && `compares ${partial.column ? `only the start of ${partial.column}` : 'an expression'}`,
  };
}

async function inspectDatabase(
  dataSource: DataSource,
  database: string,
  { home, version, hasChecks }: Settings,
): Promise<TableDescription[]> {
  const mariadb = version.includes('MariaDB');
  const expression = (sql: string): string => (mariadb ? sql : mysqlExpression(sql));
  const read = async <Row extends Owned>(sql: string): Promise<Map<string, Row[]>> =>
    groupBy(await dataSource.query<Row[]>(sql, [database]), (row) => row.owner);
  const tables = await read(TABLES);
  const columns = await read<ColumnRow>(COLUMNS);
  const uniques = await read<UniqueRow>(UNIQUES);
  const foreignKeys = await read<ForeignKeyRow>(FOREIGN_KEYS);
  const allChecks = Number(hasChecks)
    ? await read<Owned & { sql: string }>(mariadb ? MARIADB_CHECKS : MYSQL_CHECKS)
    : undefined;

  return [...tables.keys()].map((table) => {
    const checks = (allChecks?.get(table) ?? []).map(({ name, sql }) => ({ name, sql: expression(sql) }));
    const keys = groupBy(uniques.get(table) ?? [], (row) => row.name);
    const describeColumn = (row: ColumnRow): ColumnDescription => {
      // MariaDB's JSON is text with this check.
      const json = checks.some(({ sql }) => sql === `json_valid(\`${row.name}\`)`);
      const type = json ? 'json' : row.type;
      return {
        name: row.name,
        type: parseSqlType(type, collationNamed(row.collation ?? 'binary')),
        nullable: row.nullable === 'YES',
        default: defaultOf(row, mariadb),
        increment: row.extra.includes('auto_increment'),
        generatedAs: row.expression ? expression(row.expression) : undefined,
      };
    };
    return {
      name: qualifiedName(database, table, home),
      path: qualifiedName(database, table, home),
      columns: (columns.get(table) ?? []).map(describeColumn),
      primaryKey: describeUnique('PRIMARY', keys.get('PRIMARY') ?? []).columns,
      uniques: [...keys].filter(([name]) => name !== 'PRIMARY').map((key) => describeUnique(...key)),
      foreignKeys: [...groupBy(foreignKeys.get(table) ?? [], (row) => row.name).values()].map((parts) => ({
        columns: parts.map((part) => part.column),
        table: qualifiedName(parts[0]?.parentSchema, parts[0]?.parent ?? '', home),
        references: parts.map((part) => part.reference),
      })),
      checks: checks.filter(({ sql }) => !/^json_valid\(`[^`]*`\)$/.test(sql)),
      exclusions: [],
    };
  });
}

export async function inspectMysql(dataSource: DataSource): Promise<Catalog> {
  const [settings] = await dataSource.query<[Settings]>(SETTINGS);
  const { home } = settings;
  const databases = new Set([home, ...dataSource.entityMetadatas.map(({ database }) => database ?? home)]);
  const tables: TableDescription[] = [];
  for (const database of databases) tables.push(...(await inspectDatabase(dataSource, database, settings)));
  return { tables, home, collationOf: (name) => collationNamed(name ?? settings.collation) };
}
