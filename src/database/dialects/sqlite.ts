import { doubleQuoted, select, standardLiteral, type Syntax } from './syntax';

const OWN_TABLES = `(SELECT schema, name FROM pragma_table_list
  WHERE type = 'table' AND schema <> 'temp' AND name NOT LIKE 'sqlite!_%' ESCAPE '!') t`;

// One query cannot list the triggers of attached databases, so their tables may have some.
const TABLES = `
  SELECT t.schema, t.name AS "table", t.schema = 'main' AS visible, TRUE AS transactional,
    t.schema <> 'main' OR lower(t.name) IN (SELECT lower(tbl_name) FROM sqlite_master WHERE type = 'trigger') AS triggers
  FROM ${OWN_TABLES}`;

const COLUMNS = `
  SELECT t.schema, t.name AS "table", c.name, c.hidden > 1 AS generated,
    lower(trim(substr(c.type, 1, instr(c.type || '(', '(') - 1))) AS type,
    c."notnull" AND c.dflt_value IS NULL AND NOT (c.pk AND lower(c.type) = 'integer') AS required
  FROM ${OWN_TABLES}, pragma_table_xinfo(t.name, t.schema) c ORDER BY c.cid`;

const REFERENCES = `
  SELECT t.schema, t.name AS "table", k.id AS key, k."from" AS "column", k.on_delete = 'SET NULL' AS setsNull,
    t.schema AS targetSchema, k."table" AS targetTable,
    (SELECT name FROM pragma_table_xinfo(k."table", t.schema)
      WHERE coalesce(lower(name) = lower(k."to"), pk = k.seq + 1)) AS targetColumn
  FROM ${OWN_TABLES}, pragma_foreign_key_list(t.name, t.schema) k ORDER BY k.seq`;

/** As a balanced tree, since SQLite limits the depth of an expression. */
function concat(parts: readonly string[]): string {
  if (parts.length < 2) return parts[0] ?? `''`;
  const half = parts.length >> 1;
  return `(${concat(parts.slice(0, half))} || ${concat(parts.slice(half))})`;
}

export const sqlite: Syntax = {
  dialect: 'sqlite',
  quote: doubleQuoted,
  literal: standardLiteral,
  list: async (runner) => ({
    caseless: true,
    tables: await select(runner, TABLES),
    columns: await select(runner, COLUMNS),
    references: await select(runner, REFERENCES),
  }),

  withDeferredKeys: (changes) => ({
    before: 'PRAGMA defer_foreign_keys = ON',
    changes,
    after: 'PRAGMA defer_foreign_keys = OFF',
  }),
  // A transaction that has read cannot write once another has.
  lock: () => [],
  rowText: (columns) =>
    concat(
      columns.map(
        ({ name }) =>
          `iif(${doubleQuoted(name)} IS NULL, '', ${standardLiteral(`,${name}=`)} || quote(${doubleQuoted(name)}))`,
      ),
    ),

  zoneOffset: '0',
  time: (text) => text,
  addTime: (time, milliseconds, type) =>
    `strftime('%Y-%m-%d${type === 'date' ? '' : ' %H:%M:%f'}', ${time}, (${milliseconds} / 1000.0) || ' seconds')`,
  divide: (op, left, right) => `(CAST(${left} AS ${op === 'div' ? 'INTEGER' : 'REAL'}) / ${right})`,
  concat,
  length: (text) => `length(${text})`,
  asNumber: (value) => `CAST(${value} AS NUMERIC)`,
};
