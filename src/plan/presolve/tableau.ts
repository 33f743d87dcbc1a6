import { ValueSet } from '../../analyze/value-set';
import { type Query } from '../../model/query';
import type { Field } from '../../model/domain';
import type { Expr } from '../../model/expression';
import { type Table } from '../../model/schema';
import type { Witnesses } from './witnesses';
import { type Step } from '../../model/case';

/** A value that a tableau leaves open. The tableau's conditions read it as the input `name`. */
export interface Placeholder {
  readonly name: string;
  readonly field: Field;
  /** The field's table, or '' for an input. */
  readonly owner: string;
  set: ValueSet;
}

export interface TableauRow {
  readonly table: Table;
  /** By column. */
  readonly cells: Map<string, Placeholder>;
  /** The counts that it adds a hit to. No two rows of one count may be the same row of a state. */
  readonly counts: Witnesses[];
}

/** The query has at most `most` hits. */
export interface UpperBound {
  readonly query: Query;
  readonly most: number;
}

/**
 * Some steps, restated as rows that must exist, with placeholders for their values. Values that must be equal share a
 * placeholder, and a condition on one value is in its set. The other conditions are guards and upper bounds.
 */
export interface Tableau {
  readonly placeholders: readonly Placeholder[];
  /** By the input's name. */
  readonly inputs: ReadonlyMap<string, Placeholder>;
  readonly rows: readonly TableauRow[];
  readonly guards: readonly Expr[];
  readonly upperBounds: readonly UpperBound[];
  /** The steps that no fixed set of rows stands for. The constructor meets them by repairs, once it has the rows. */
  readonly nested: readonly Step[];
}
