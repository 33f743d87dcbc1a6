import type { QueryRunner } from 'typeorm';
import { groupBy } from '../../model/memo';
import type { Listing, StoredColumn, TableDefinition } from '../catalog';
import { coalescedIn, type ColumnDescription, type SqlType, type UniqueDescription } from '../description';
import { wordsIn } from '../sql-text';
import { select } from '../syntax';
import { parseSqlType } from '../sql-type';
import {
  mariadbExpression,
  mayHaveLostCharacters,
  mysqlExpression,
  mysqlExpressionUndecoded,
} from './catalog-text';
import { unescaped, type CatalogSql } from './catalog-text';
import { mayBeDefault, partitioningOf, PARTITIONS, type PartitionRow } from './partitions';
import { syntax } from './syntax';

// Each query names one database, so that the server opens no other database's tables.
const COLUMNS = `
  SELECT table_name AS owner, column_name AS name, column_type AS type, LOWER(data_type) AS typeName,
    is_nullable AS nullable,
    column_default AS \`default\`, extra AS extra, generation_expression AS expression, collation_name AS \`collation\`
  FROM information_schema.columns WHERE table_schema = ? ORDER BY ordinal_position`;

// MySQL has indexes on expressions from 8.0.13. Other servers skip the comment.
const UNIQUES = `
  SELECT table_name AS owner, index_name AS name, column_name AS \`column\`, sub_part AS prefix /*!80013 , expression AS expression */
  FROM information_schema.statistics WHERE table_schema = ? AND non_unique = 0 ORDER BY seq_in_index`;

const MARIADB_CHECKS = `
  SELECT table_name AS owner, constraint_name AS name, check_clause AS \`sql\`
  FROM information_schema.check_constraints WHERE constraint_schema = ?`;

const MYSQL_CHECKS = `
  SELECT t.table_name AS owner, t.constraint_name AS name, c.check_clause AS \`sql\`, t.enforced AS enforced
  FROM information_schema.table_constraints t
  JOIN information_schema.check_constraints c USING (constraint_schema, constraint_name)
  WHERE t.table_schema = ?`;

export interface Server extends Pick<Listing, 'collationOf'> {
  readonly mariadb: boolean;
  /** Old servers keep no checks. */
  readonly hasChecks: boolean;
  /** Gives the names of one table the same spelling. */
  readonly fold: (name: string) => string;
}

interface Owned {
  owner: string;
  name: string;
}

interface ColumnRow extends Owned {
  type: string;
  typeName: string;
  nullable: string;
  default: string | null;
  extra: string;
  expression: string | null;
  collation: string | null;
}

interface UniqueRow extends Owned {
  column: string | null;
  prefix: string | number | null;
  expression?: string | null;
}

interface CheckRow extends Owned {
  sql: string;
  /** MariaDB enforces every check. */
  enforced?: 'YES' | 'NO';
}

/** What information_schema says of one table. */
interface TableRows {
  readonly columns: readonly ColumnRow[];
  readonly uniques: readonly UniqueRow[];
  readonly checks: readonly CheckRow[];
}

type Definition = Omit<TableDefinition, 'name' | 'path' | 'foreignKeys'>;

/** MariaDB's JSON is text with this check. */
const JSON_CHECK = /^json_valid\(`([^`]*)`\)$/;

/** MariaDB gives a default as SQL, and MySQL gives a literal's bare text. */
function defaultOf(row: ColumnRow, mariadb: boolean): string | undefined {
  if (row.default === null) return undefined;
  const isSql = mariadb || row.extra.includes('DEFAULT_GENERATED') || /^current_timestamp/i.test(row.default);
  return isSql ? row.default : `'${row.default.replaceAll("'", "''")}'`;
}

/** The default with its strings in standard SQL. One that may have lost a character is left to the database. */
function exactDefault(row: ColumnRow, mariadb: boolean): string | undefined {
  const isEscaped = !mariadb && row.extra.includes('DEFAULT_GENERATED');
  const sql = isEscaped ? mysqlExpression(row.default ?? '').sql : defaultOf(row, mariadb);
  if (sql?.includes('?') && row.collation?.startsWith('utf8mb4')) return `DEFAULT(${syntax.quote(row.name)})`;
  return mariadb || isEscaped
    ? sql?.replace(/\\[^]/g, (escape) => unescaped(escape).replace("'", "''"))
    : sql;
}

function exactType(type: SqlType, { collation }: ColumnRow): SqlType {
  const members = type.members?.map((member) => unescaped(String(member)));
  return {
    ...type,
    members,
    lossy: collation?.startsWith('utf8mb4') && members?.some((member) => member.includes('?')),
  };
}

function describeUnique(
  name: string,
  parts: readonly UniqueRow[],
  all: readonly ColumnRow[],
): UniqueDescription {
  const expressions = parts.flatMap(({ expression }) => (expression ? mysqlExpression(expression).sql : []));
  const words = expressions.flatMap(wordsIn).map((word) => word.toLowerCase());
  const read = all.map((column) => column.name).filter((column) => words.includes(column.toLowerCase()));
  const prefixes = parts.flatMap(({ column, prefix }) =>
    prefix === null ? [] : `only the start of ${column}`,
  );
  const compared = [...expressions, ...prefixes];
  // The key of a system-versioned table ends in a column that is not listed.
  const plain = parts.flatMap(({ column }) => all.find((each) => each.name === column)?.name ?? []);
  return {
    name,
    columns: [...new Set([...plain, ...read])],
    expressions,
    nullsEqual: coalescedIn(expressions.join()),
    stricter: compared.length > 0 ? `compares ${compared.join(' and ')}` : undefined,
  };
}

function describeTable(
  rows: TableRows,
  { mariadb, collationOf }: Server,
  createTable: string,
): Omit<Definition, 'partitioning'> {
  const expression = (sql: string): CatalogSql =>
    mariadb ? mariadbExpression(sql, createTable) : mysqlExpression(sql);
  const undecoded = (sql: string): string => (mariadb ? sql : mysqlExpressionUndecoded(sql));
  const jsonColumns = rows.checks.map(({ sql }) => JSON_CHECK.exec(sql)?.[1]);
  const checks = rows.checks.filter(({ sql }) => !JSON_CHECK.test(sql));
  const keys = groupBy(rows.uniques, (row) => row.name);
  const uniques = [...keys].filter(([name]) => name !== 'PRIMARY');

  const asListed = (row: ColumnRow): ColumnDescription => {
    const written = jsonColumns.includes(row.name) ? 'json' : row.type;
    const type = parseSqlType(written, collationOf(row.collation ?? 'binary'));
    return {
      name: row.name,
      type: { ...type, storesBoolean: type.name === 'tinyint' && type.precision === 1 },
      nullable: row.nullable === 'YES',
      default: defaultOf(row, mariadb),
      increment: row.extra.includes('auto_increment'),
      generatedAs: row.expression ? undecoded(row.expression) : undefined,
    };
  };
  const describeColumn = (row: ColumnRow): StoredColumn => {
    const listed = asListed(row);
    const generated = row.expression ? expression(row.expression) : undefined;
    return {
      ...listed,
      type: exactType(listed.type, row),
      typeName: row.typeName,
      required: row.nullable === 'NO' && row.default === null && row.extra === '',
      generated: generated !== undefined,
      sequence: mariadb ? /^nextval\((`.*`)\)$/.exec(row.default ?? '')?.[1] : undefined,
      default: exactDefault(row, mariadb),
      generatedAs: generated?.sql,
      lossy: generated?.lossy,
    };
  };
  return {
    columns: rows.columns.map(describeColumn),
    primaryKey: describeUnique('PRIMARY', keys.get('PRIMARY') ?? [], rows.columns).columns,
    uniques: uniques.map(([name, parts]) => describeUnique(name, parts, rows.columns)),
    checks: checks.map(({ name, sql, enforced }) => ({
      name,
      ...expression(sql),
      unenforced: enforced === 'NO',
    })),
    exclusions: [],
    firstRelease: {
      columns: rows.columns.map(asListed),
      uniques: uniques.map(([name, parts]) => ({
        name,
        columns: parts.flatMap(({ column }) => column ?? []),
      })),
      checks: checks
        .filter(({ enforced }) => enforced !== 'NO')
        .map(({ name, sql }) => ({ name, sql: undecoded(sql) })),
    },
  };
}

/** Reads the columns and constraints of a database's tables, and gives a way to look them up. */
export async function readDefinitions(
  runner: QueryRunner,
  database: string,
  server: Server,
): Promise<(table: string) => Definition> {
  const { mariadb, hasChecks, fold } = server;
  const read = async <Row extends Owned>(sql: string): Promise<Map<string, Row[]>> =>
    groupBy(await select<Row>(runner, sql, [database]), (row) => fold(row.owner));
  const columns = await read<ColumnRow>(COLUMNS);
  const uniques = await read<UniqueRow>(UNIQUES);
  const partitions = await read<PartitionRow>(PARTITIONS);
  const checks = hasChecks
    ? await read<CheckRow>(mariadb ? MARIADB_CHECKS : MYSQL_CHECKS)
    : new Map<string, CheckRow[]>();

  const unclear = [
    ...[...checks.values()].flat().filter(({ sql }) => mayHaveLostCharacters(sql)),
    ...[...columns.values()].flat().filter(({ expression }) => mayHaveLostCharacters(expression ?? '')),
    ...[...partitions.values()].flat().filter(mayBeDefault),
  ];
  const statements = new Map<string, string | undefined>();
  for (const owner of new Set(mariadb ? unclear.map((row) => row.owner) : [])) {
    const show = `SHOW CREATE TABLE ${syntax.quote(database)}.${syntax.quote(owner)}`;
    const [row] = await select<Record<string, string>>(runner, show);
    statements.set(fold(owner), row?.['Create Table']);
  }

  return (spelled) => {
    const table = fold(spelled);
    const createTable = statements.get(table) ?? '';
    const rows = {
      columns: columns.get(table) ?? [],
      uniques: uniques.get(table) ?? [],
      checks: checks.get(table) ?? [],
    };
    return {
      ...describeTable(rows, server, createTable),
      partitioning: partitioningOf(partitions.get(table) ?? [], createTable),
    };
  };
}
