import type { Case } from '../model/case';
import type { Inputs, Row, State } from '../model/state';
import type { Failure } from './single-goal';
import type { Goal } from './goals';
import type { GoalChecker } from './goal-checker';

export interface Placed {
  readonly case: Case;
  readonly inputs: Inputs;
  /** The inputs are the previous plan's, and are to stay. */
  readonly settled?: boolean;
}

/** A state whose unmentioned columns are still open, and its cases. */
export interface PartialGroup {
  readonly state: State;
  readonly cases: readonly Placed[];
  /** Its id in the previous plan. */
  readonly id?: number;
}

/** What a strategy delivers. */
export interface Placement {
  readonly partialGroups: readonly PartialGroup[];
  readonly failures: ReadonlyMap<Goal, Failure>;
  /** Goals that conflict pairwise, which bounds the number of states. */
  readonly conflictClique: readonly Goal[];
  /** Rows from the previous plan, which are complete and must not change. */
  readonly settled?: ReadonlySet<Row>;
}

/** A goal's cases, with inputs under which they hold on the state. */
export function placeOn(goal: Goal, state: State, checker: GoalChecker): Placed[] {
  const inputs = new Map(goal.parts.flatMap((part) => [...(checker.inputsFor(part, state) ?? [])]));
  return goal.cases.map((each) => ({ case: each, inputs }));
}
