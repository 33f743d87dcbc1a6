import type { SqlFunction } from './definition';
import { JSON_FUNCTIONS } from './json';
import { NUMBER_FUNCTIONS } from './numbers';
import { TEXT_FUNCTIONS } from './text';
import { TIME_FUNCTIONS } from './time';

const coalesce: SqlFunction = {
  sql: 'COALESCE',
  returns: 'common',
  propagatesNull: false,
  evaluate: (args) => args.find((arg) => arg !== null) ?? null,
};

const ALL = { coalesce, ...TEXT_FUNCTIONS, ...NUMBER_FUNCTIONS, ...TIME_FUNCTIONS, ...JSON_FUNCTIONS };

export type FunctionName = keyof typeof ALL;

/** Plans hold digests of these names. A function that other nodes can spell, as ABS, is rewritten by `read/`. */
export const FUNCTIONS: Readonly<Record<FunctionName, SqlFunction>> = ALL;
