import type { Case } from '../model/case';
import type { Value } from '../model/domain';
import type { Column } from '../model/schema';
import type { Inputs, Row, State } from '../model/state';

/** A state and its cases, of which only the cells and inputs that the solver decided need be there. */
export interface Draft {
  readonly state: State;
  readonly cases: readonly { readonly case: Case; readonly inputs: Inputs }[];
  /** Rows, and cases' inputs, from an earlier plan. They are complete and never change. */
  readonly settled: ReadonlySet<Row | Inputs>;
}

/** Our own copy of a row or of a case's inputs. */
export type Cells = Map<string, Value>;

/** NULL is spelled out only where leaving the column out would mean its default. */
export function put(row: Cells, column: Column, value: Value): void {
  if (value === null && column.default === undefined) row.delete(column.name);
  else row.set(column.name, value);
}
