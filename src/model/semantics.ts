/** As plans store it. */
export type DialectName = 'sqlite' | 'mysql' | 'postgres';

/** How a database computes and compares values: the part of a dialect that the evaluator and the solver need. */
export interface Semantics {
  readonly name: DialectName;
}
