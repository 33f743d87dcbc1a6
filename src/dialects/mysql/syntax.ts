import { standardLiteral, type Parameter, type Syntax } from '../syntax';
import { functions } from './functions';

function quote(name: string): string {
  return `\`${name.replaceAll('`', '``')}\``;
}

function literal(value: Parameter): string {
  // Hex reads the same whether or not NO_BACKSLASH_ESCAPES is set.
  const risky = typeof value === 'string' && (value.includes('\\') || /\p{Cc}/u.test(value));
  return risky ? `_utf8mb4 ${standardLiteral(Buffer.from(value))}` : standardLiteral(value);
}

export const syntax: Syntax = {
  quote,
  literal,
  caselessNames: true,

  scriptEncoding: 'SET NAMES utf8mb4',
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
    const cells = columns.map(({ name, typeName: type }) => {
      const value = type === 'timestamp' ? `UNIX_TIMESTAMP(${quote(name)})` : quote(name);
      return `CONCAT(HEX(${literal(name)}), '=', SHA2(CAST(${value} AS BINARY), 224))`;
    });
    return `CONCAT_WS(',', '', ${cells.join(', ')})`;
  },

  zoneOffset: 'TIMESTAMPDIFF(MINUTE, UTC_TIMESTAMP(), NOW())',
  time: (text, type) => `CAST(${text} AS ${type === 'date' ? 'DATE' : 'DATETIME(3)'})`,
  addTime: (time, milliseconds) => `(${time} + INTERVAL (${milliseconds} * 1000) MICROSECOND)`,
  divide: (op, left, right) => `(${left} ${op === 'div' ? 'DIV' : '/'} ${right})`,
  functions,
  correlatesDerivedTables: false,
  asNumber: (value) => `CAST(CONCAT(${value}) AS DECIMAL(65, 20))`,
  asKind: (column) => column,
  booleanAsNumber: (value) => value,
  widened: (value) => value,
};
