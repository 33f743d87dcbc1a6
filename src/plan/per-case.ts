import { solveEachGoal, type Failure } from './single-goal';
import { largestClique } from './facts/clique';
import { Conflicts } from './facts/conflicts';
import type { Goal } from './goals';
import { placeOn, type Placement, type PartialGroup } from './placement';
import type { PlannerContext } from './planner-context';

/** A placement with the lower bound that the goals' facts give without the solver. */
export function withPlainBound(
  placement: Omit<Placement, 'conflictClique'>,
  goals: readonly Goal[],
  { facts }: PlannerContext,
): Placement {
  const solved = goals.filter((goal) => !placement.failures.has(goal));
  return { ...placement, conflictClique: largestClique(solved, new Conflicts().facts(solved, facts)) };
}

/** Gives each case a state of its own. */
export async function perCase(goals: readonly Goal[], planner: PlannerContext): Promise<Placement> {
  const partialGroups: PartialGroup[] = [];
  const failures = new Map<Goal, Failure>();
  for (const [goal, outcome] of await solveEachGoal(goals, planner)) {
    if ('reason' in outcome) failures.set(goal, outcome);
    else
      for (const placed of placeOn(goal, outcome.state, planner.checker))
        partialGroups.push({ state: outcome.state, cases: [placed] });
  }
  return withPlainBound({ partialGroups, failures }, goals, planner);
}
