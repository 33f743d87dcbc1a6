import type { Task } from '../minizinc/program';
import type { Strain } from '../minizinc/run/engine';
import type { Opening, World } from '../minizinc/world';
import { searchesOf } from '../model/case';
import { groupBy } from '../model/memo';
import { rowsOf } from '../model/state';

/** Tasks for one call of the solver. */
export interface Batch extends Strain {
  readonly tasks: readonly Task[];
}

/** About how many row conditions one call should hold. */
const CALL_WEIGHT = 2500;
const EFFORT_PER_TABLE = 60;

function openingsOf({ worlds }: Task): Opening[] {
  return worlds.flatMap(({ open }) => [...open.values()]);
}

function hasLanes({ lanes = [] }: Opening): boolean {
  return lanes.length > 0;
}

/** About how many row conditions a task comes to. */
export function weightOf({ worlds, wishes }: Task): number {
  const size = (world: World, table: string): number =>
    (world.open.get(table)?.slots ?? 0) + Math.min(20, rowsOf(world.base, table).length);
  const slots = worlds
    .flatMap(({ open }) => [...open.values()])
    .reduce((sum, opening) => sum + 2 * opening.slots, 0);
  return wishes
    .flatMap(({ choices }) => choices)
    .flatMap(({ world, parts }) =>
      searchesOf(parts.flatMap(({ steps }) => steps)).flatMap(({ sources }) =>
        sources.map(({ table }, at) =>
          at === 0 && world.open.get(table)?.lanes?.length ? 2 : size(world, table),
        ),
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
  return [...groupBy(tasks, (task) => openingsOf(task).some(hasLanes))].flatMap(([direct, alike]) =>
    spread(alike).map((batch) => {
      const searched = batch.flatMap(openingsOf).filter((each) => each.slots > 0 && !hasLanes(each));
      return { tasks: batch, direct, effort: effort + EFFORT_PER_TABLE * searched.length };
    }),
  );
}
