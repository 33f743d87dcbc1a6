import { doubleQuoted, select, standardLiteral, type Parameter, type Syntax } from './syntax';

const RELATIONS = `pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace`;
const IS_TABLE = `c.relkind IN ('r', 'p') AND NOT c.relispartition AND n.nspname !~ '^(pg_|information_schema$)'`;

const TABLES = `
  SELECT n.nspname AS schema, c.relname AS table, pg_table_is_visible(c.oid) AS visible, TRUE AS transactional,
    c.relhasrules OR EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND NOT tgisinternal) AS triggers
  FROM ${RELATIONS} WHERE ${IS_TABLE}`;

// An identity owns its sequence; any other column names it in its default.
const COLUMNS = `
  SELECT n.nspname AS schema, c.relname AS table, a.attname AS name, a.attgenerated <> '' AS generated,
    CASE b.typcategory WHEN 'A' THEN rtrim(format_type(b.oid, NULL), '[]') || '[]' WHEN 'E' THEN 'enum'
      ELSE format_type(b.oid, NULL) END AS type,
    a.attnotnull AND NOT a.atthasdef AND a.attidentity = '' AND t.typdefault IS NULL AS required,
    CASE WHEN a.attidentity <> '' THEN pg_get_serial_sequence(c.oid::regclass::text, a.attname)
      WHEN b.typcategory = 'N' THEN (
        SELECT min(s.seqrelid::regclass::text) FROM pg_attrdef f
        JOIN pg_depend d ON d.classid = 'pg_attrdef'::regclass AND d.objid = f.oid
        JOIN pg_sequence s ON d.refclassid = 'pg_class'::regclass AND s.seqrelid = d.refobjid
        WHERE f.adrelid = c.oid AND f.adnum = a.attnum) END AS sequence
  FROM ${RELATIONS}
  JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
  JOIN pg_type t ON t.oid = a.atttypid
  JOIN pg_type b ON b.oid = CASE t.typtype WHEN 'd' THEN t.typbasetype ELSE t.oid END
  WHERE ${IS_TABLE} AND has_schema_privilege(n.oid, 'USAGE') ORDER BY a.attnum`;

const REFERENCES = `
  SELECT n.nspname AS schema, c.relname AS table, k.conname AS key, a.attname AS column,
    tn.nspname AS "targetSchema", t.relname AS "targetTable", ta.attname AS "targetColumn",
    k.confdeltype = 'n' AS "setsNull"
  FROM ${RELATIONS}
  JOIN pg_constraint k ON k.conrelid = c.oid AND k.contype = 'f' AND k.conparentid = 0
  JOIN pg_class t ON t.oid = k.confrelid JOIN pg_namespace tn ON tn.oid = t.relnamespace
  CROSS JOIN unnest(k.conkey, k.confkey) WITH ORDINALITY AS pair (own, target, at)
  JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum = pair.own
  JOIN pg_attribute ta ON ta.attrelid = t.oid AND ta.attnum = pair.target
  WHERE ${IS_TABLE} ORDER BY pair.at`;

function literal(value: Parameter): string {
  if (Buffer.isBuffer(value)) return `decode('${value.toString('hex')}', 'hex')`;
  // An escape string reads the same under either setting of standard_conforming_strings.
  if (typeof value === 'string' && value.includes('\\'))
    return `E${standardLiteral(value.replaceAll('\\', '\\\\'))}`;
  return standardLiteral(value);
}

export const postgres: Syntax = {
  dialect: 'postgres',
  quote: doubleQuoted,
  literal,
  list: async (runner) => ({
    caseless: false,
    tables: await select(runner, TABLES),
    columns: await select(runner, COLUMNS),
    references: await select(runner, REFERENCES),
  }),

  // Keys are checked at the end of a statement, deferrable or not.
  withDeferredKeys: (changes) => ({
    changes: [`WITH ${changes.map((change, at) => `"change ${at}" AS (${change})`).join(',\n')}\nSELECT`],
  }),
  lock: (tables) => [`LOCK TABLE ${tables.join(', ')} IN SHARE ROW EXCLUSIVE MODE`],
  rowText(columns) {
    const cells = columns.map(({ name, type }) => {
      const zone = type === 'timestamp with time zone' ? ` AT TIME ZONE 'UTC'` : '';
      return `${literal(name)} || quote_literal((${doubleQuoted(name)}${zone})::text)`;
    });
    return `array_to_string(ARRAY[${cells.join(', ')}]::text[], '')`;
  },

  zoneOffset: 'EXTRACT(TIMEZONE FROM now()) / 60',
  time: (text, type) => `CAST(${text} AS ${type})`,
  addTime: (time, milliseconds) => `(${time} + ${milliseconds} * INTERVAL '1 millisecond')`,
  divide: (op, left, right) =>
    op === 'div' ? `div(${left}, ${right})` : `(CAST(${left} AS numeric) / ${right})`,
  concat: (parts) => `(${parts.join(' || ')})`,
  length: (text) => `char_length(${text})`,
  asNumber: (value) => `CAST(CAST(${value} AS text) AS numeric)`,
};
