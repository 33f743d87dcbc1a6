import { entry } from '../../model/memo';
import type { Plan } from '../../model/plan';
import { OUT_OF_TIME, solveEachGoal, type Failure, type SingleGoalState } from '../single-goal';

import { plainContradiction } from '../facts/conflicts';
import type { Goal } from '../goals';
import { placeOn, type Placement, type Placed } from '../placement';
import type { PlannerContext } from '../planner-context';
import { Assignment, type CandidateState } from './assignment';

import { findConflictClique } from './lower-bound';
import { Previous } from './previous';
import { dropSpareCandidates, pruneRows } from './prune';
import { repair } from './repair';
import { build } from './sweep';

const TRIES_TO_DROP_A_STATE = 2;

/** Sets aside the pending goals that have no state even alone, and returns a state for each of the others. */
async function triage(
  assignment: Assignment,
  failures: Map<Goal, Failure>,
): Promise<Map<Goal, SingleGoalState>> {
  const owned = new Map<Goal, SingleGoalState>();
  for (const [goal, outcome] of await solveEachGoal(assignment.pending(), assignment.planner)) {
    if ('reason' in outcome) failures.set(goal, outcome);
    else owned.set(goal, outcome);
  }
  for (const [goal, { bounds }] of owned) assignment.searchBounds.set(goal, bounds);
  assignment.goals = assignment.goals.filter((goal) => !failures.has(goal));
  return owned;
}

/** Adds states until every goal holds, each starting as the own state of a goal that is left. */
async function addStates(assignment: Assignment, owned: ReadonlyMap<Goal, SingleGoalState>): Promise<void> {
  for (const [goal, { state }] of owned) {
    if (assignment.homeOf(goal)) continue;
    const candidate = { state };
    assignment.candidates.push(candidate);
    assignment.pinned.set(goal, candidate);
    await repair(assignment, 'replace', [candidate]);
  }
}

/** Takes away a state that few goals depend on, and keeps it away if they all find room elsewhere. */
async function dropOneState(assignment: Assignment): Promise<boolean> {
  const weighed = assignment.candidates.map((candidate) => ({
    candidate,
    dependents: assignment.dependentsOf(candidate).length,
  }));
  for (const { candidate } of weighed
    .sort((a, b) => a.dependents - b.dependents)
    .slice(0, TRIES_TO_DROP_A_STATE)) {
    const restore = assignment.checkpoint();
    assignment.candidates = assignment.candidates.filter((other) => other !== candidate);
    await repair(assignment, 'rearrange');
    if (assignment.pending().length === 0) return true;
    restore();
  }
  return false;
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
  const failures = new Map<Goal, Failure>();
  const assignment = new Assignment(planner);
  assignment.goals = goals;
  let previous = plan && new Previous(plan, assignment);
  if (assignment.pinned.size === 0) previous = undefined;
  for (const goal of goals) {
    const detail = assignment.pinned.has(goal) ? undefined : plainContradiction(goal, planner.facts);
    if (detail !== undefined) failures.set(goal, { reason: 'infeasible', detail });
  }
  assignment.goals = goals.filter((goal) => !failures.has(goal));
  assignment.conflicts.facts(assignment.goals, planner.facts);

  if (!previous) await build(assignment);
  await repair(assignment, 'append');
  const owned = await triage(assignment, failures);
  await repair(assignment, 'replace');
  if (!previous && assignment.candidates.length > 1) await repair(assignment, 'rearrange');
  await addStates(assignment, owned);
  for (const goal of assignment.pending()) failures.set(goal, OUT_OF_TIME);
  assignment.goals = assignment.goals.filter((goal) => !failures.has(goal));

  dropSpareCandidates(assignment);
  const conflictClique = within ? [] : await findConflictClique(assignment);
  while (
    !previous &&
    assignment.candidates.length > conflictClique.length &&
    (await dropOneState(assignment))
  )
    dropSpareCandidates(assignment);
  pruneRows(
    assignment,
    within,
    (candidate, table, state) => previous?.wouldDisturb(candidate, table, state) ?? false,
  );
  return {
    partialGroups: partial(assignment, previous),
    failures,
    conflictClique,
    settled: previous?.settled,
  };
}
