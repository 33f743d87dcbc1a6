import { entry } from '../../model/memo';
import type { Plan } from '../../model/plan';
import { largestClique } from '../facts/clique';
import type { Goal } from '../goals';
import { placeOn, type Placed, type Placement } from '../placement';
import type { PlannerContext } from '../planner-context';
import {
  OUT_OF_TIME,
  presolveFailure,
  solveEachGoal,
  type Failure,
  type SingleGoalState,
} from '../single-goal';
import { Assignment, type CandidateState } from './assignment';
import { construct } from './construct';
import { enlargeClique } from './lower-bound';
import { Previous } from './previous';
import { dropSpareCandidates, pruneRows } from './prune';
import { repair, type Remedy } from './repair';

const TRIES_TO_DROP_A_STATE = 2;

/** Has the solver place the pending goals: on the states that there are if it can, and otherwise on new ones. */
async function placeBySolver(assignment: Assignment, mayMoveGoals: boolean): Promise<void> {
  const owned = new Map<Goal, SingleGoalState>();
  const failures = new Map<Goal, Failure>();
  for (const [goal, outcome] of await solveEachGoal(assignment.pending(), assignment.planner)) {
    if ('reason' in outcome) failures.set(goal, outcome);
    else owned.set(goal, outcome);
  }
  assignment.giveUp(failures);
  for (const [goal, { bounds }] of owned) assignment.searchBounds.set(goal, bounds);
  if (owned.size === 0) return;
  // The constructor's failures on other goals are no reason to give each of these a state of its own.
  assignment.planner.allowance.renew();
  await repair(assignment, 'append');
  await repair(assignment, 'replace');
  if (mayMoveGoals && assignment.candidates.length > 1) await repair(assignment, 'rearrange');
  for (const [goal, { state }] of owned) {
    if (assignment.homeOf(goal)) continue;
    const candidate = { state };
    assignment.candidates.push(candidate);
    assignment.pinned.set(goal, candidate);
    await repair(assignment, 'replace', [candidate]);
  }
  assignment.giveUp(new Map(assignment.pending().map((goal) => [goal, OUT_OF_TIME])));
}

/** Removes a new state that few goals depend on, if they can all be placed on the others. */
async function dropOneState(assignment: Assignment, placePending: () => unknown): Promise<boolean> {
  const weighed = assignment.candidates
    .filter(({ id }) => id === undefined)
    .map((candidate) => ({
      candidate,
      dependents: assignment.goals.filter((goal) => assignment.dependsOn(goal, candidate)).length,
    }));
  for (const { candidate } of weighed
    .sort((a, b) => a.dependents - b.dependents)
    .slice(0, TRIES_TO_DROP_A_STATE)) {
    const restore = assignment.checkpoint();
    assignment.candidates = assignment.candidates.filter((other) => other !== candidate);
    await placePending();
    if (assignment.pending().length === 0) return true;
    restore();
  }
  return false;
}

/** Drops states down to `fewest`, for as long as `placePending` finds their goals another place. */
async function dropStates(
  assignment: Assignment,
  fewest: number,
  placePending: () => unknown,
): Promise<void> {
  while (
    assignment.candidates.length > fewest &&
    assignment.planner.allowance.left > 0 &&
    (await dropOneState(assignment, placePending))
  )
    dropSpareCandidates(assignment);
}

function partial(assignment: Assignment, previous: Previous | undefined): Placement['partialGroups'] {
  const cases = new Map<CandidateState, Placed[]>();
  for (const goal of assignment.goals) {
    const home = assignment.homeOf(goal);
    for (const placed of home ? placeOn(goal, home.state, assignment.planner.checker) : []) {
      const { candidate = home, inputs = placed.inputs } = previous?.placeOf(placed.case) ?? {};
      if (candidate)
        entry(cases, candidate, () => []).push({
          case: placed.case,
          inputs,
          settled: inputs !== placed.inputs,
        });
    }
  }
  return assignment.candidates
    .filter((candidate) => cases.has(candidate))
    .map((candidate) => ({ ...candidate, cases: cases.get(candidate) ?? [] }));
}

/** Puts the goals on as few states, with as few rows, as it can find. See docs/how-it-works.md. */
export async function shared(
  goals: readonly Goal[],
  planner: PlannerContext,
  plan: Plan | undefined,
  /** Given if the goals are only some of the plan's: the tables that no other goal reads. */
  within?: ReadonlySet<string>,
): Promise<Placement> {
  const assignment = new Assignment(planner);
  assignment.goals = goals;
  let previous = plan && new Previous(plan, assignment);
  if (assignment.pinned.size === 0) [previous, assignment.candidates] = [undefined, []];

  // An edit seeks no bound, and the constructor protects the placed goals without knowing their conflicts.
  assignment.conflicts.facts(within ? assignment.pending() : goals, planner.facts);
  assignment.giveUp(
    new Map(
      assignment.pending().flatMap((goal) => {
        const failure = presolveFailure(goal, planner);
        return failure ? [[goal, failure]] : [];
      }),
    ),
  );
  const clique = largestClique(assignment.goals, assignment.conflicts);
  if (previous && planner.constructs) construct(assignment, clique, assignment.candidates.length);
  // The rows that an edited case no longer needs may be what is in its way.
  if (previous && assignment.pending().length > 0) pruneRows(assignment, within, previous);
  if (planner.constructs) construct(assignment, clique);
  if (within && assignment.pending().length > 0) assignment.conflicts.facts(goals, planner.facts);
  await placeBySolver(assignment, !previous);

  dropSpareCandidates(assignment);
  // Goals that were given up have left the clique.
  const known = within ? [] : largestClique(assignment.goals, assignment.conflicts);
  if (planner.constructs)
    await dropStates(assignment, known.length, () =>
      construct(assignment, [], assignment.candidates.length, true),
    );
  const conflictClique = within ? [] : await enlargeClique(assignment, known);
  const remedies: Remedy[] = previous ? ['append', 'replace'] : ['rearrange'];
  await dropStates(assignment, conflictClique.length, async () => {
    for (const remedy of remedies) await repair(assignment, remedy);
  });
  pruneRows(assignment, within, previous);
  const { failures } = assignment;
  return {
    partialGroups: partial(assignment, previous),
    failures,
    conflictClique,
    settled: previous?.settled,
  };
}
