import type { Family } from './drafts';
import { FIELDS } from './models';

const SIZE = { rows: 99, tables: 3, columns: 3, inputs: 2, cases: 5, states: 2, beyondModelFiles: true };

const STRINGS = {
  ...SIZE,
  tables: 2,
  columns: 2,
  fields: [
    { type: 'string', maxLength: 3 },
    { type: 'string', maxLength: 40 },
    { type: 'string', minLength: 1, maxLength: 2 },
  ],
  values: { string: ['', 'a', 'A', 'a ', 'ab', 'Ab', 'abb', 'b', 'a%', "'", '7', 'é', 'É', 'e', '😀'] },
} as const;

/** Around the solver's 32 bits, a double's 53 and a bigint's 64. */
const WIDE_NUMBERS = {
  ...SIZE,
  tables: 2,
  columns: 2,
  fields: [
    { type: 'int', min: '-9223372036854775808', max: '9223372036854775807' },
    { type: 'decimal', scale: 4, min: '-99999999999999999999', max: '99999999999999999999' },
  ],
  values: {
    int: [
      -2147483649,
      -1,
      0,
      2,
      2147483647,
      2147483648,
      '9007199254740992',
      '9007199254740993',
      '9223372036854775807',
    ],
    decimal: [
      '-0.0001',
      '0.0000',
      '0.0001',
      '2.5000',
      '214748.3648',
      '9007199254740992.5000',
      '9007199254740992.5001',
    ],
  },
} as const;

export const FAMILIES: Readonly<Record<string, Family>> = {
  'every type': { ...SIZE, fields: FIELDS },
  'every type, on one state with few keys': {
    ...SIZE,
    fields: FIELDS,
    rows: 4,
    states: 1,
    dialect: 'postgres',
  },
  'strings on SQLite': { ...STRINGS, dialect: 'sqlite', collations: ['binary', 'nocase', 'binary padded'] },
  'strings on PostgreSQL': { ...STRINGS, dialect: 'postgres', collations: ['locale', 'citext', 'as_ci'] },
  'strings on MySQL': {
    ...STRINGS,
    dialect: 'mysql',
    collations: ['ai_ci', 'general_ci padded', 'unicode_ci padded', 'binary padded'],
  },
  'wide numbers': { ...WIDE_NUMBERS, dialect: 'postgres' },
  times: { ...SIZE, dialect: 'mysql', fields: [{ type: 'date' }, { type: 'timestamp' }] },
};
