import { doubleQuoted, standardLiteral, type Syntax } from '../syntax';

/** As a balanced tree, since SQLite limits the depth of an expression. */
function concat(parts: readonly string[]): string {
  if (parts.length < 2) return parts[0] ?? `''`;
  const half = parts.length >> 1;
  return `(${concat(parts.slice(0, half))} || ${concat(parts.slice(half))})`;
}

export const syntax: Syntax = {
  quote: doubleQuoted,
  literal: standardLiteral,
  caselessNames: true,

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
  functions: { concat },
  asNumber: (value) => `CAST(${value} AS NUMERIC)`,
  asKind: (column) => column,
  booleanAsNumber: (value) => value,
  widened: (value) => value,
};
