import { entry } from '../../model/memo';
import type { Goal } from '../goals';
import type { Conflicts } from './conflicts';

const STEPS = 200_000;

/** A large set of goals that conflict pairwise, so that each needs a state of its own. */
export function largestClique(goals: readonly Goal[], conflicts: Conflicts): Goal[] {
  const ids = new Map<object, number>();
  const signature = (goal: Goal): string =>
    conflicts
      .marksOf(goal)
      .map((mark) => entry(ids, mark, () => ids.size))
      .join();
  const kinds = [
    ...new Map(
      goals.filter((goal) => conflicts.marksOf(goal).length > 0).map((goal) => [signature(goal), goal]),
    ).values(),
  ];
  const bearers = new Map<object, Goal[]>();
  for (const goal of kinds)
    for (const mark of conflicts.marksOf(goal)) entry(bearers, mark, () => []).push(goal);

  let best = goals.slice(0, 1);
  let steps = 0;
  const grow = (clique: Goal[], candidates: readonly Goal[]): void => {
    if (clique.length > best.length) best = clique;
    for (const [at, goal] of candidates.entries()) {
      // The first branch is always followed to its end, so each start gives at least a greedy clique.
      if (clique.length + candidates.length - at <= best.length || (at > 0 && steps > STEPS / kinds.length))
        return;
      steps += candidates.length;
      grow(
        [...clique, goal],
        candidates.slice(at + 1).filter((other) => conflicts.between(goal, other)),
      );
    }
  };
  const degrees = new Map(kinds.map((goal) => [goal, conflicts.against(goal).length]));
  const byDegree = (a: Goal, b: Goal): number => (degrees.get(b) ?? 0) - (degrees.get(a) ?? 0);
  for (const goal of kinds) {
    steps = 0;
    grow(
      [goal],
      [...new Set(conflicts.against(goal).flatMap((mark) => bearers.get(mark) ?? []))].sort(byDegree),
    );
  }
  return best;
}
