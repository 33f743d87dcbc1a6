/**
 * Where we cannot know exactly what a database will answer, a condition is evaluated in two modes that bracket the
 * answer, and a state must be right in both.
 *
 * | | `strict` | `loose` |
 * |---|---|---|
 * | texts are equal | if the collation surely takes them for equal | if it possibly does |
 * | a LIKE that may ignore letter case | does not | does |
 * | decimals, in a database that has only floats | exact | floating point |
 * | a quotient keeps | the most digits that it may | the fewest |
 * | the clock | stands as the state is loaded | has run on while the tests do |
 */
export type Mode = 'strict' | 'loose';

export const MODES: readonly Mode[] = ['strict', 'loose'];

/** The modes to evaluate in. One is enough unless they may differ. */
export function modesFor(mayDiffer: boolean): readonly Mode[] {
  return mayDiffer ? MODES : ['strict'];
}
