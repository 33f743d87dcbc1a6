import { entry } from '../../model/memo';
import { largestClique } from '../facts/clique';
import type { Conflicts } from '../facts/conflicts';
import type { Facts } from '../facts/facts';
import type { Goal } from '../goals';
import { leastRows } from '../row-limit';

export function heavyFirst(goals: readonly Goal[], facts: Facts): Goal[] {
  const weighed = goals.map((goal) => ({
    goal,
    rows: leastRows(goal, facts),
    conditions: facts
      .of(goal)
      .reduce((sum, fact) => sum + (fact.kind === 'need' ? fact.conditions.length : 0), 0),
  }));
  return weighed.sort((a, b) => b.rows - a.rows || b.conditions - a.conditions).map(({ goal }) => goal);
}

/**
 * A first state, by number, for each goal that has known conflicts. The goals that need the most rows
 * come first and take the lowest number they can, so that the others find their rows already there.
 */
export function colour(goals: readonly Goal[], conflicts: Conflicts, facts: Facts): Map<Goal, number> {
  const clique = heavyFirst(largestClique(goals, conflicts), facts);
  const contested = heavyFirst(
    goals.filter((goal) => conflicts.marksOf(goal).length > 0 && !clique.includes(goal)),
    facts,
  );

  const paint = (order: readonly Goal[]): { colours: Map<Goal, number>; overflow: Goal[] } => {
    const colours = new Map<Goal, number>();
    const taken = new Map<object, Set<number>>();
    for (const goal of [...clique, ...order]) {
      const against = conflicts.against(goal);
      let free = 0;
      while (against.some((mark) => taken.get(mark)?.has(free))) free++;
      colours.set(goal, free);
      for (const mark of conflicts.marksOf(goal)) entry(taken, mark, () => new Set()).add(free);
    }
    return { colours, overflow: order.filter((goal) => (colours.get(goal) ?? 0) >= clique.length) };
  };
  // Goals that found every state taken go first the next time.
  const tries = [paint(contested)];
  for (
    let order = contested, last = tries[0];
    last && last.overflow.length > 0 && tries.length < 10;
    last = tries.at(-1)
  ) {
    order = [...new Set([...last.overflow, ...order])];
    tries.push(paint(order));
  }
  const count = ({ colours }: (typeof tries)[number]): number => new Set(colours.values()).size;
  return tries.reduce((best, each) => (count(each) < count(best) ? each : best)).colours;
}
