import { doubleQuoted, standardLiteral, type Parameter, type Syntax } from '../syntax';
import { functions } from './functions';

const TEXT_TYPES = new Set(['text', 'character varying', 'character', 'citext']);

function asNumber(value: string): string {
  return `CAST(CAST(${value} AS text) AS numeric)`;
}

function literal(value: Parameter): string {
  if (Buffer.isBuffer(value)) return `decode('${value.toString('hex')}', 'hex')`;
  // An escape string reads the same under either setting of standard_conforming_strings.
  if (typeof value === 'string' && value.includes('\\'))
    return `E${standardLiteral(value.replaceAll('\\', '\\\\'))}`;
  return standardLiteral(value);
}

export const syntax: Syntax = {
  quote: doubleQuoted,
  literal,
  caselessNames: false,

  scriptEncoding: "SET client_encoding = 'UTF8'",
  identityOverride: 'OVERRIDING SYSTEM VALUE',
  arrayTypes:
    /^(smallint|integer|bigint|numeric|real|double precision|boolean|text|character varying|uuid|enum|date|timestamp with(out)? time zone|jsonb?)$/,
  // Keys are checked at the end of a statement, deferrable or not.
  withDeferredKeys: (changes) => ({
    changes: [`WITH ${changes.map((change, at) => `"change ${at}" AS (${change})`).join(',\n')}\nSELECT`],
  }),
  lock: (tables) => [`LOCK TABLE ${tables.join(', ')} IN SHARE ROW EXCLUSIVE MODE`],
  rowText(columns) {
    const cells = columns.map(({ name, typeName: type }) => {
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
  functions,
  correlatesDerivedTables: true,
  asNumber,
  asKind(column, kind, typeName) {
    if (kind === 'boolean') return typeName === 'boolean' ? column : `(${column} <> 0)`;
    return TEXT_TYPES.has(typeName) ? column : `CAST(${column} AS text)`;
  },
  booleanAsNumber: (value) => `CAST(${value} AS integer)`,
  widened: asNumber,
};
