import type { Grammar } from './grammar';
import { grammar as sqlite } from './sqlite/grammar';

/** All of a dialect that reading SQL needs. */
export interface SqlDialect {
  readonly grammar: Grammar;
}

/** A model file's SQL with no database: SQLite's, without what is particular to how TypeORM stores values there. */
const PORTABLE: Grammar = {
  ...sqlite,
  storesWholeDecimalsAsIntegers: false,
  storesMilliseconds: false,
  likeLetterCase: 'either',
};

export function grammarOf(dialect: SqlDialect | undefined): Grammar {
  return dialect?.grammar ?? PORTABLE;
}
