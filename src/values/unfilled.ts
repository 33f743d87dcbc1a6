import type { Case } from '../model/case';
import type { Value } from '../model/domain';
import type { Column } from '../model/schema';
import type { Inputs, Row, State } from '../model/state';

/** A state and its cases, of which only the cells and inputs that the planner decided need be there. */
export interface UnfilledState {
  readonly state: State;
  readonly cases: readonly { readonly case: Case; readonly inputs: Inputs }[];
  /** Rows, and cases' inputs, from an earlier plan. They are complete and never change. */
  readonly settled: ReadonlySet<Row | Inputs>;
}

/** A copy of a row or of a case's inputs, which may be changed in place. */
export type Cells = Map<string, Value>;

/** A row that is not settled. */
export interface FilledRow {
  /** Its position in its table. */
  readonly index: number;
  /** The cells that the planner decided. */
  readonly solved: Row;
  readonly cells: Cells;
}

export interface FilledCase {
  readonly case: Case;
  readonly inputs: Cells;
  readonly settled: boolean;
}

/** NULL is stored only where leaving the column out would mean its default. */
export function put(row: Cells, column: Column, value: Value): void {
  if (value === null && column.default === undefined) row.delete(column.name);
  else row.set(column.name, value);
}
