import { disprove } from '../single-goal';
import { largestClique } from '../facts/clique';
import type { Goal } from '../goals';
import { tablesNeededBy } from '../columns';
import type { Assignment } from './assignment';

/** The pairs that one round asks about. */
const PAIRS = 60;
/** Half of the allowance is left for doing without a state. */
const CALL = { effort: 3000, optional: 0.5 };

/**
 * Looks for a larger set of goals that conflict pairwise. While it is smaller than the number of states, the solver
 * is asked about pairs that never hold together, starting with those nearest to a larger set.
 */
export async function enlargeClique(assignment: Assignment, known: Goal[]): Promise<Goal[]> {
  const { planner, conflicts, goals, candidates } = assignment;
  let clique = known;
  if (clique.length >= candidates.length || !planner.mayOptimize()) return clique;
  const homes = new Map(goals.map((goal) => [goal, assignment.homesOf(goal)]));
  const tables = new Map(goals.map((goal) => [goal, tablesNeededBy([goal], planner.context.schema)]));
  const mayConflict = (a: Goal, b: Goal): boolean =>
    !homes.get(a)?.some((candidate) => homes.get(b)?.includes(candidate)) &&
    [...(tables.get(a) ?? [])].some((table) => tables.get(b)?.has(table));
  // The goals that later states were made for are the likeliest to conflict.
  const lateness = (goal: Goal): number =>
    candidates.findIndex((candidate) => homes.get(goal)?.includes(candidate)) -
    (homes.get(goal)?.length ?? 0);
  const suspects = goals.toSorted((a, b) => lateness(b) - lateness(a)).slice(0, PAIRS);
  const asked = new Set<string>();

  for (let round = 0; clique.length < candidates.length && planner.mayOptimize(); round++) {
    const pairs: [Goal, Goal][] = [];
    for (const a of suspects) {
      for (const b of new Set([...(round > 0 ? clique : []), ...goals])) {
        const key =
          pairs.length < PAIRS &&
          mayConflict(a, b) &&
          !conflicts.between(a, b) &&
          [a.key, b.key].sort().join('\n\n');
        if (!key || asked.has(key)) continue;
        asked.add(key);
        pairs.push([a, b]);
      }
    }
    const proofs = await disprove(pairs, planner, CALL);
    if (!proofs.includes(true)) break;
    for (const [at, [a, b]] of pairs.entries()) if (proofs[at]) conflicts.add(a, b);
    const larger = largestClique(goals, conflicts);
    // The first round only finds a start, and later ones must build on it.
    if (round > 0 && larger.length <= clique.length) break;
    clique = larger;
  }
  return clique;
}
