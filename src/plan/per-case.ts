import { solveAlone, type Failure } from './alone';
import { largestClique } from './facts/clique';
import { Conflicts } from './facts/conflicts';
import type { Goal } from './goals';
import { placeOn, type Layout, type Sketch } from './layout';
import type { Workshop } from './workshop';

/** A layout with the lower bound that the goals' facts give without the solver. */
export function withPlainBound(
  layout: Omit<Layout, 'apart'>,
  goals: readonly Goal[],
  { facts }: Workshop,
): Layout {
  const solved = goals.filter((goal) => !layout.failures.has(goal));
  return { ...layout, apart: largestClique(solved, new Conflicts().facts(solved, facts)) };
}

/** Gives each case a state of its own. */
export async function perCase(goals: readonly Goal[], workshop: Workshop): Promise<Layout> {
  const sketches: Sketch[] = [];
  const failures = new Map<Goal, Failure>();
  for (const [goal, outcome] of await solveAlone(goals, workshop)) {
    if ('reason' in outcome) failures.set(goal, outcome);
    else
      for (const placed of placeOn(goal, outcome.state, workshop.judge))
        sketches.push({ state: outcome.state, cases: [placed] });
  }
  return withPlainBound({ sketches, failures }, goals, workshop);
}
