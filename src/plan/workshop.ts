import type { Solution, Task } from '../minizinc/program';
import type { Call, Solver, Verdict } from '../minizinc/solver';
import type { Context, World } from '../minizinc/world';
import { searchesOf } from '../model/case';
import { referenceFault, tableFault } from '../model/evaluate/integrity';
import { LIMITS } from '../model/limits';
import { tableOf } from '../model/schema';
import { rowsOf, type State } from '../model/state';
import { Facts } from './facts/facts';
import type { Goal, GoalPart, Goals } from './goals';
import { Judge } from './judge';

/** About how many row conditions one call should hold. */
const CALL_WEIGHT = 2500;

const EFFORT_PER_TABLE = 60;

function openTables(tasks: readonly Task[]): number {
  return tasks
    .flatMap(({ worlds }) => worlds.flatMap(({ open }) => [...open.values()]))
    .filter(({ slots, lanes = [] }) => slots > 0 && lanes.length === 0).length;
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

/** What every strategy works with. */
export class Workshop {
  readonly context: Context;
  readonly judge: Judge;
  readonly facts: Facts;

  constructor(
    readonly solver: Solver,
    readonly maker: Goals,
    goals: readonly Goal[],
    /** Told how many cases are settled so far. */
    readonly report: (cases: number) => void,
  ) {
    this.context = solver.context;
    this.judge = new Judge(this.context);
    this.facts = new Facts(this.context, goals);
  }

  isOutOfTime(): boolean {
    return this.solver.pool.isOutOfTime();
  }

  /** Spreads tasks over calls by their weight alone, so that the plan does not depend on the number of cores. */
  async solve(tasks: readonly Task[], call: Call): Promise<Verdict[]> {
    const weighed = tasks
      .map((task) => ({ task, weight: weightOf(task) }))
      .sort((a, b) => b.weight - a.weight);
    const total = weighed.reduce((sum, { weight }) => sum + weight, 0);
    const count = total < CALL_WEIGHT / 3 ? 1 : 2 * Math.ceil(total / CALL_WEIGHT / 2);
    const batches = Array.from({ length: count }, () => ({ tasks: [] as Task[], weight: 0 }));
    for (const { task, weight } of weighed) {
      const lightest = batches.reduce((a, b) => (b.weight < a.weight ? b : a));
      lightest.tasks.push(task);
      lightest.weight += weight;
    }
    const verdicts = new Map<Task | undefined, Verdict>();
    const solveBatch = async (batch: Task[]): Promise<void> => {
      for (const [at, verdict] of (
        await this.solver.solve(batch, {
          ...call,
          effort: call.effort + EFFORT_PER_TABLE * openTables(batch),
        })
      ).entries())
        verdicts.set(batch[at], verdict);
    };
    await Promise.all(batches.map((batch) => solveBatch(batch.tasks)));
    return tasks.map((task) => verdicts.get(task) ?? { kind: 'undecided' });
  }

  /** The solver's state for a world, with its inputs made known to the judge; or why the evaluator refuses it. */
  stateOf(solution: Solution, world: World): State | string {
    const { schema, setting } = this.context;
    const solved = solution.worlds.get(world);
    if (!solved) return 'it gave no rows';
    const { state } = solved;
    if ([...state.values()].reduce((sum, rows) => sum + rows.length, 0) > LIMITS.stateRows)
      return `a state may have ${LIMITS.stateRows} rows`;
    let fault: string | undefined;
    for (const name of state.keys()) {
      const table = tableOf(schema, name);
      if (world.open.has(name)) fault ??= tableFault(table, schema, state, setting);
      else if (!table.kept)
        for (const key of table.foreignKeys)
          if (world.open.has(key.table)) fault ??= referenceFault(table, key, schema, state);
    }
    for (const [part, inputs] of solved.inputs) this.judge.propose(part as GoalPart, state, inputs);
    return fault ?? state;
  }
}
