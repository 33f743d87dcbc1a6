import type { Collation } from '../model/collation';
import type { Division, Expr } from '../model/expression';

/** A way to write a string or a name. `read/sql/quotes.ts` reads each. */
export type QuoteStyle =
  | "'string'"
  | "'string' continued on the next line"
  | "'string' with backslash escapes"
  | '"string" with backslash escapes'
  | "E'string'"
  | '$$string$$'
  | '"name"'
  | 'U&"name"'
  | '`name`'
  | '[name]';

/**
 * Operators that bind equally tightly. `is` stands for all that starts with IS. `like` stands for NOT LIKE too, unless
 * `not_like` has a level: that is then how tightly it binds to its left.
 */
export interface PrecedenceLevel {
  /** Separated by spaces. */
  readonly operators: string;
  /** `left` and `right` say how a run of infix operators groups. With `none`, such a run is a syntax error. */
  readonly groups: 'left' | 'right' | 'none' | 'prefix';
}

/** How SQL is split into tokens, and how these are grouped. */
export interface Notation {
  readonly quotes: readonly QuoteStyle[];
  /** With `hash`, `#` starts a comment too and `--` needs a space after it. With `nested`, block comments nest. */
  readonly comments: 'standard' | 'hash' | 'nested';
  /** Strings that follow each other are one, and it may start with a character set, as in `_utf8mb4'a' 'b'`. */
  readonly joinsStrings: boolean;
  /** Symbols that stand for a keyword. */
  readonly synonyms: Readonly<Record<string, string>>;
  /** `?` is an operator, and not a parameter. */
  readonly hasQuestionMarkOperator: boolean;
  /** `!a` is `NOT a`. */
  readonly negatesWithBang: boolean;
  /** What follows IS is any operand, so `a IS NULL + 1` compares `a` with `NULL + 1`. */
  readonly hasInfixIs: boolean;
  /** The operators that bind more tightly than AND, the loosest first. */
  readonly precedence: readonly PrecedenceLevel[];
}

/** How users' SQL is read and typed. */
export interface Grammar {
  readonly notation: Notation;

  /**
   * Each value has its own type, whatever its column's. A literal is converted only for the sake of a column, and
   * values of different types are compared as what they are.
   */
  readonly typesEachValue: boolean;
  /** For a database that refuses operands of different types, its name. The others convert in ways of their own. */
  readonly refusesMismatches: string | false;
  /** A string or a parameter has no type until it meets one, and is then read as a boolean, an enum, a date... */
  readonly hasUntypedLiterals: boolean;
  /** An integer parameter must fit the type of the column that it is compared with. */
  readonly boundsIntegerParameters: boolean;
  /** A number that is compared with an enum is the position of a member. */
  readonly comparesEnumsByPosition: boolean;

  /** `/` on two integers drops the remainder. */
  readonly dividesIntegers: boolean;
  /** What is kept of a quotient of decimals. Undefined where it is a float. A server's catalog may override it. */
  readonly division: Division | undefined;
  /** A decimal column holds 5.00 as the integer 5. */
  readonly storesWholeDecimalsAsIntegers: boolean;
  /** A cast to `numeric` keeps every digit. */
  readonly hasUnboundedNumeric: boolean;

  /** Times are stored and compared as text, in UTC. There are no time types and no session time zones. */
  readonly storesTimesAsText: boolean;
  /** The text of a stored time has milliseconds even if they are zero. */
  readonly storesMilliseconds: boolean;
  /** A date plus a number is that many days later. */
  readonly addsDaysToDates: boolean;
  /** The COALESCE of a time and a string is a string. */
  readonly coalescesTimesToText: boolean;

  /** The collation under which two strings are compared, if at least one reads a column. */
  readonly collationBetween: (left: Expr, right: Expr, by: 'compare' | 'like') => Collation | undefined;
  /** Whether LIKE tells letter cases apart. With `either`, a state must be right both ways. */
  readonly likeLetterCase: 'by collation' | 'ignored' | 'either';
  /** LIKE's escape character where none is given, or empty for none. It is told a constant pattern. */
  readonly likeEscape: (pattern: string | undefined) => string;
  readonly lengthUnit: 'characters' | 'bytes';
  readonly concatSkipsNulls: boolean;
  /** A cast to text leaves a string's collation as it is. */
  readonly castsKeepCollation: boolean;

  /** In ascending order, NULLs come before all values. */
  readonly sortsNullsFirst: boolean;
  /** GREATEST and LEAST are NULL only if all their arguments are. */
  readonly extremesSkipNulls: boolean;
  /** `&` and `|` give unsigned numbers of 64 bits. */
  readonly hasUnsignedBits: boolean;
  /** A null that is taken out of a document is SQL's NULL. */
  readonly readsJsonNullAsNull: boolean;

  /** `= ANY(:list)` is allowed. */
  readonly hasArrayParameters: boolean;
  /** `IN ()` is allowed. */
  readonly allowsEmptyLists: boolean;
}
