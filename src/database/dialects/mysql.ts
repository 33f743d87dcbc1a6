import type { QueryRunner } from 'typeorm';
import { select, standardLiteral, type Listing, type Parameter, type Syntax } from './syntax';

const TABLES = `
  SELECT t.TABLE_SCHEMA AS \`schema\`, t.TABLE_NAME AS \`table\`, t.TABLE_SCHEMA <=> DATABASE() AS visible,
    e.TRANSACTIONS <=> 'YES' AS transactional,
    t.TABLE_NAME IN (SELECT EVENT_OBJECT_TABLE FROM information_schema.TRIGGERS WHERE EVENT_OBJECT_SCHEMA = ?) AS \`triggers\`
  FROM information_schema.TABLES t LEFT JOIN information_schema.ENGINES e ON e.ENGINE = t.ENGINE
  WHERE t.TABLE_SCHEMA = ? AND t.TABLE_TYPE IN ('BASE TABLE', 'SYSTEM VERSIONED')`;

const COLUMNS = `
  SELECT TABLE_SCHEMA AS \`schema\`, TABLE_NAME AS \`table\`, COLUMN_NAME AS name, LOWER(DATA_TYPE) AS type,
    COALESCE(GENERATION_EXPRESSION, '') <> '' AS \`generated\`,
    IS_NULLABLE = 'NO' AND COLUMN_DEFAULT IS NULL AND EXTRA = '' AS required
  FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = ? ORDER BY ORDINAL_POSITION`;

const REFERENCES = `
  SELECT TABLE_SCHEMA AS \`schema\`, TABLE_NAME AS \`table\`, CONSTRAINT_NAME AS \`key\`, COLUMN_NAME AS \`column\`,
    REFERENCED_TABLE_SCHEMA AS targetSchema, REFERENCED_TABLE_NAME AS targetTable, REFERENCED_COLUMN_NAME AS targetColumn,
    CONSTRAINT_NAME IN (SELECT CONSTRAINT_NAME FROM information_schema.REFERENTIAL_CONSTRAINTS
      WHERE CONSTRAINT_SCHEMA = ? AND DELETE_RULE = 'SET NULL') AS setsNull
  FROM information_schema.KEY_COLUMN_USAGE
  WHERE TABLE_SCHEMA = ? AND REFERENCED_TABLE_NAME IS NOT NULL ORDER BY ORDINAL_POSITION`;

async function list(runner: QueryRunner): Promise<Listing> {
  const [session] = await select<{ current: string | null; folding: number }>(
    runner,
    'SELECT DATABASE() AS `current`, @@lower_case_table_names AS folding',
  );
  const named = [session?.current, ...runner.connection.entityMetadatas.map(({ database }) => database)];
  // With one constant name a query, the server opens only that database's tables.
  const inEach = async <Row>(sql: string): Promise<Row[]> => {
    const found: Row[][] = [];
    for (const name of new Set(named)) if (name) found.push(await select(runner, sql, [name, name]));
    return found.flat();
  };
  return {
    caseless: Number(session?.folding) !== 0,
    tables: await inEach(TABLES),
    columns: await inEach(COLUMNS),
    references: await inEach(REFERENCES),
  };
}

function quote(name: string): string {
  return `\`${name.replaceAll('`', '``')}\``;
}

function literal(value: Parameter): string {
  // Hex reads the same whether or not NO_BACKSLASH_ESCAPES is set.
  const risky = typeof value === 'string' && (value.includes('\\') || /\p{Cc}/u.test(value));
  return risky ? `_utf8mb4 ${standardLiteral(Buffer.from(value))}` : standardLiteral(value);
}

export const mysql: Syntax = {
  dialect: 'mysql',
  quote,
  literal,
  list,

  strictMode: {
    before: `SET @scenarios_mode = @@sql_mode, sql_mode = CONCAT(@@sql_mode, ',STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO')`,
    after: 'SET sql_mode = @scenarios_mode',
  },
  withDeferredKeys: (changes) => ({
    before: 'SET @scenarios_checks = @@foreign_key_checks, foreign_key_checks = 0',
    changes,
    after: 'SET foreign_key_checks = @scenarios_checks',
  }),
  // LOCK TABLES would commit.
  lock: (tables) => tables.map((table) => `SELECT COUNT(*) FROM ${table} FOR UPDATE`),
  rowText(columns) {
    const cells = columns.map(({ name, type }) => {
      const value = type === 'timestamp' ? `UNIX_TIMESTAMP(${quote(name)})` : quote(name);
      return `CONCAT(HEX(${literal(name)}), '=', SHA2(CAST(${value} AS BINARY), 224))`;
    });
    return `CONCAT_WS(',', '', ${cells.join(', ')})`;
  },

  zoneOffset: 'TIMESTAMPDIFF(MINUTE, UTC_TIMESTAMP(), NOW())',
  time: (text, type) => `CAST(${text} AS ${type === 'date' ? 'DATE' : 'DATETIME(3)'})`,
  addTime: (time, milliseconds) => `(${time} + INTERVAL (${milliseconds} * 1000) MICROSECOND)`,
  divide: (op, left, right) => `(${left} ${op === 'div' ? 'DIV' : '/'} ${right})`,
  concat: (parts) => `CONCAT(${parts.join(', ')})`,
  length: (text) => `CHAR_LENGTH(${text})`,
  asNumber: (value) => `CAST(CONCAT(${value}) AS DECIMAL(65, 20))`,
};
