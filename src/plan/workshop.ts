import type { Solution, Task } from '../minizinc/program';
import type { Call, Solver, Verdict } from '../minizinc/solver';
import type { Context, World } from '../minizinc/world';

import { referenceFault, tableFault } from '../model/evaluate/integrity';
import { LIMITS } from '../model/limits';
import { tableOf } from '../model/schema';
import type { State } from '../model/state';
import { batchesOf } from './batches';
import { Facts } from './facts/facts';
import type { Goal, GoalPart, Goals } from './goals';
import { Judge } from './judge';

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

  async solve(tasks: readonly Task[], call: Call): Promise<Verdict[]> {
    const verdicts = new Map<Task | undefined, Verdict>();
    await Promise.all(
      batchesOf(tasks, call.effort).map(async ({ tasks: batch, ...strain }) => {
        const given = await this.solver.solve(batch, { ...call, ...strain });
        for (const [at, verdict] of given.entries()) verdicts.set(batch[at], verdict);
      }),
    );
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
