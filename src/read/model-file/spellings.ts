import type { Grammar } from '../../dialects/grammar';
import { grammarOf, type SqlDialect } from '../../dialects/portable';
import { memo } from '../../model/memo';
import { InputError } from '../../model/problem';
import { Unsupported } from '../sql';

/** A backslash before an ordinary character, as in `C:\temp`, is not meant as an escape. */
const NEEDLESS_ESCAPE = /^(?:[^\\]|\\[\\%_])*\\(?![\\%_])/;

/** The database's functions and types, in SQLite's notation. */
const inPortableNotation = memo((grammar: Grammar): SqlDialect => {
  const { notation } = grammarOf(undefined);
  return {
    grammar: {
      ...grammar,
      notation: { ...notation, quotes: [...notation.quotes, ...grammar.notation.quotes] },
      likeEscape: (pattern) => (NEEDLESS_ESCAPE.test(pattern ?? '') ? '' : grammar.likeEscape(pattern)),
    },
  };
});

/**
 * Reads the SQL of a file with tables. Its strings, names and operators are written as for SQLite, so that they stay
 * the same when a data source is given. What can be read only in the database's own notation is read in that.
 */
export function readPortably<Result>(
  dialect: SqlDialect | undefined,
  read: (dialect: SqlDialect | undefined) => Result,
): Result {
  if (!dialect) return read(undefined);
  try {
    return read(inPortableNotation(dialect.grammar));
  } catch (error) {
    if (!(error instanceof InputError || error instanceof Unsupported)) throw error;
    return read(dialect);
  }
}
