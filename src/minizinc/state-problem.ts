import type { Input, Search, Step } from '../model/case';
import type { Field, Value } from '../model/domain';
import type { Setting } from '../model/reading';
import type { Schema } from '../model/schema';
import type { State } from '../model/state';

/** What stays the same across all models of one solve. */
export interface ProblemContext {
  readonly schema: Schema;
  readonly setting: Setting;
  /** The columns of a table that the solver decides. The rest are filled in afterwards. */
  readonly solvedColumns: (table: string) => ReadonlySet<string>;
  /** A believable value for a column of the table `owner`, or for an input if `owner` is empty. */
  readonly suggest: (owner: string, field: Field, index: number) => Value;
}

/** Steps that share inputs, and so hold or fail together. They have no captures: see `demandsOf`. */
export interface Part {
  readonly inputs: readonly Input[];
  readonly steps: readonly Step[];
}

/** The rows that the solver may add to a table. */
export interface TableBounds {
  readonly slots: number;
  /** A slot may also stand for this many rows that differ only in their keys. Ascending, from 2 up. */
  readonly weights?: readonly number[];
}

/** Loosens a problem so that, if it has no solution, no state of any size has. See `plan/proof-size.ts`. */
export interface RelaxedBounds {
  /** For each table, how many of the first slots must obey its foreign keys. */
  readonly supported: ReadonlyMap<string, number>;
  /** For each search, a number of hits that meets any lower bound. */
  readonly enough: ReadonlyMap<Search, number>;
  /** Searches whose upper bounds ignore the rows that a left join finds no match for. */
  readonly matchedOnly: ReadonlySet<Search>;
}

/** One state for the solver to complete. */
export interface StateProblem {
  /** Rows that stay as they are. */
  readonly base: State;
  readonly open: ReadonlyMap<string, TableBounds>;
  /**
   * `reduced` offers natural values close to the conditions' constants, which is quick and nearly
   * always enough. `full` offers a value for every way that the conditions can turn out.
   */
  readonly domains: 'reduced' | 'full';
  readonly relaxation?: RelaxedBounds;
  /** For the published method: the slots that each search hits, from the first up to the second. */
  readonly arrangement?: ReadonlyMap<Search, readonly [number, number]>;
}
