import type { Task } from '../minizinc/program';
import type { TableBounds, StateProblem } from '../minizinc/state-problem';
import { searchesOf } from '../model/case';
import { rowsOf } from '../model/state';

/** Tasks for one call of the solver. */
export interface Batch {
  readonly effort: number;
  readonly tasks: readonly Task[];
}

/** About how many row conditions one call should hold. */
const CALL_WEIGHT = 2500;
const EFFORT_PER_TABLE = 60;

function tableBoundsOf({ problems }: Task): TableBounds[] {
  return problems.flatMap(({ open }) => [...open.values()]);
}

/** About how many row conditions a task comes to. */
export function weightOf({ problems, constraints }: Task): number {
  const size = (problem: StateProblem, table: string): number =>
    (problem.open.get(table)?.slots ?? 0) + Math.min(20, rowsOf(problem.base, table).length);
  const slots = problems
    .flatMap(({ open }) => [...open.values()])
    .reduce((sum, tableBounds) => sum + 2 * tableBounds.slots, 0);
  return constraints
    .flatMap(({ choices }) => choices)
    .flatMap(({ problem, parts }) =>
      searchesOf(parts.flatMap(({ steps }) => steps)).flatMap(({ query }) =>
        query.from.map(({ table }) => size(problem, table)),
      ),
    )
    .reduce((sum, rows) => sum + rows, slots + 10);
}

function spread(tasks: readonly Task[]): Task[][] {
  const weighed = tasks.map((task) => ({ task, weight: weightOf(task) })).sort((a, b) => b.weight - a.weight);
  const total = weighed.reduce((sum, { weight }) => sum + Math.min(weight, CALL_WEIGHT), 0);
  const count = total < CALL_WEIGHT / 3 ? 1 : 2 * Math.ceil(total / CALL_WEIGHT / 2);
  const batches = Array.from({ length: count }, () => ({ tasks: [] as Task[], weight: 0 }));
  for (const { task, weight } of weighed) {
    const lightest = batches.reduce((a, b) => (b.weight < a.weight ? b : a));
    lightest.tasks.push(task);
    lightest.weight += weight;
  }
  return batches.map((batch) => batch.tasks);
}

/** Spreads tasks over calls by their weight alone, so that the plan does not depend on the number of cores. */
export function batchesOf(tasks: readonly Task[], effort: number): Batch[] {
  return spread(tasks).map((batch) => {
    const searched = batch.flatMap(tableBoundsOf).filter(({ slots }) => slots > 0);
    return { tasks: batch, effort: effort + EFFORT_PER_TABLE * searched.length };
  });
}
