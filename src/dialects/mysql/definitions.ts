import type { QueryRunner } from 'typeorm';
import { groupBy } from '../../model/memo';
import type { Listing, StoredColumn, TableDefinition } from '../catalog';
import type { UniqueDescription } from '../description';
import { select } from '../syntax';
import { parseSqlType } from '../sql-type';

// Each query names one database, so that the server opens no other database's tables.
const COLUMNS = `
  SELECT table_name AS owner, column_name AS name, column_type AS type, LOWER(data_type) AS typeName,
    is_nullable AS nullable,
    column_default AS \`default\`, extra AS extra, generation_expression AS expression, collation_name AS \`collation\`
  FROM information_schema.columns WHERE table_schema = ? ORDER BY ordinal_position`;

const UNIQUES = `
  SELECT table_name AS owner, index_name AS name, column_name AS \`column\`, sub_part AS prefix
  FROM information_schema.statistics WHERE table_schema = ? AND non_unique = 0 ORDER BY seq_in_index`;

const MARIADB_CHECKS = `
  SELECT table_name AS owner, constraint_name AS name, check_clause AS \`sql\`
  FROM information_schema.check_constraints WHERE constraint_schema = ?`;

const MYSQL_CHECKS = `
  SELECT t.table_name AS owner, t.constraint_name AS name, c.check_clause AS \`sql\`
  FROM information_schema.table_constraints t
  JOIN information_schema.check_constraints c USING (constraint_schema, constraint_name)
  WHERE t.table_schema = ? AND t.enforced = 'YES'`;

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

/** Reads the columns and constraints of a database's tables, and gives a way to look them up. */
export async function readDefinitions(
  runner: QueryRunner,
  database: string,
  { mariadb, hasChecks, fold, collationOf }: Server,
): Promise<(table: string) => Omit<TableDefinition, 'name' | 'path' | 'foreignKeys'>> {
  const expression = (sql: string): string => (mariadb ? sql : mysqlExpression(sql));
  const read = async <Row extends Owned>(sql: string): Promise<Map<string, Row[]>> =>
    groupBy(await select<Row>(runner, sql, [database]), (row) => fold(row.owner));
  const columns = await read<ColumnRow>(COLUMNS);
  const uniques = await read<UniqueRow>(UNIQUES);
  const allChecks = hasChecks
    ? await read<Owned & { sql: string }>(mariadb ? MARIADB_CHECKS : MYSQL_CHECKS)
    : undefined;

  return (spelled) => {
    const table = fold(spelled);
    const checks = (allChecks?.get(table) ?? []).map(({ name, sql }) => ({ name, sql: expression(sql) }));
    const keys = groupBy(uniques.get(table) ?? [], (row) => row.name);
    const describeColumn = (row: ColumnRow): StoredColumn => {
      // MariaDB's JSON is text with this check.
      const json = checks.some(({ sql }) => sql === `json_valid(\`${row.name}\`)`);
      const type = json ? 'json' : row.type;
      return {
        name: row.name,
        type: parseSqlType(type, collationOf(row.collation ?? 'binary')),
        typeName: row.typeName,
        nullable: row.nullable === 'YES',
        required: row.nullable === 'NO' && row.default === null && row.extra === '',
        generated: Boolean(row.expression),
        sequence: mariadb ? /^nextval\((`.*`)\)$/.exec(row.default ?? '')?.[1] : undefined,
        default: defaultOf(row, mariadb),
        increment: row.extra.includes('auto_increment'),
        generatedAs: row.expression ? expression(row.expression) : undefined,
      };
    };
    return {
      columns: (columns.get(table) ?? []).map(describeColumn),
      primaryKey: describeUnique('PRIMARY', keys.get('PRIMARY') ?? []).columns,
      uniques: [...keys].filter(([name]) => name !== 'PRIMARY').map((key) => describeUnique(...key)),
      checks: checks.filter(({ sql }) => !/^json_valid\(`[^`]*`\)$/.test(sql)),
      exclusions: [],
    };
  };
}
