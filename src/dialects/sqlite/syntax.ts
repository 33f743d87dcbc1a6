import { doubleQuoted, standardLiteral, type Syntax } from '../syntax';
import { concat, functions } from './functions';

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
  functions,
  correlatesDerivedTables: true,
  asNumber: (value) => `CAST(${value} AS NUMERIC)`,
  asKind: (column) => column,
  booleanAsNumber: (value) => value,
  widened: (value) => value,
};
