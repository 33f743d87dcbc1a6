/** As plans store it. */
export type DialectName = 'sqlite' | 'mysql' | 'postgres';

/** How a database computes and compares values: the part of a dialect that the evaluator and the solver need. */
export interface Semantics {
  readonly name: DialectName;
  /** A zero divisor is an error, where others give NULL. */
  readonly failsOnZeroDivisor: boolean;
  /** Decimals are computed in floating point. */
  readonly computesInFloats: boolean;
  /** The difference of unsigned numbers is unsigned, so a negative one is an error. */
  readonly hasUnsignedDifferences: boolean;
  /** LOWER, UPPER and LIKE know the letter case of ASCII letters only. */
  readonly hasAsciiCaseOnly: boolean;
}

/** What holds with no database, for a model file with tables of its own. These are SQLite's rules. */
export const PORTABLE_SEMANTICS: Omit<Semantics, 'name'> = {
  failsOnZeroDivisor: false,
  computesInFloats: true,
  hasUnsignedDifferences: false,
  hasAsciiCaseOnly: true,
};

export function semanticsOf(dialect: Semantics | undefined): Omit<Semantics, 'name'> {
  return dialect ?? PORTABLE_SEMANTICS;
}
