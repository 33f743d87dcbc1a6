import type { Case } from '../model/case';
import type { Inputs, Row, State } from '../model/state';
import type { Failure } from './alone';
import type { Goal } from './goals';
import type { Judge } from './judge';

export interface Placed {
  readonly case: Case;
  readonly inputs: Inputs;
  /** The inputs are the previous plan's, and are to stay. */
  readonly settled?: boolean;
}

/** A state whose unmentioned columns are still open, and its cases. */
export interface Sketch {
  readonly state: State;
  readonly cases: readonly Placed[];
  /** Its id in the previous plan. */
  readonly id?: number;
}

/** What a strategy delivers. */
export interface Layout {
  readonly sketches: readonly Sketch[];
  readonly failures: ReadonlyMap<Goal, Failure>;
  /** Goals that conflict pairwise, which bounds the number of states. */
  readonly apart: readonly Goal[];
  /** Rows from the previous plan, which are complete and must not change. */
  readonly settled?: ReadonlySet<Row>;
}

/** A goal's cases, with inputs under which they hold on the state. */
export function placeOn(goal: Goal, state: State, judge: Judge): Placed[] {
  const inputs = new Map(goal.parts.flatMap((part) => [...(judge.inputsFor(part, state) ?? [])]));
  return goal.cases.map((each) => ({ case: each, inputs }));
}
