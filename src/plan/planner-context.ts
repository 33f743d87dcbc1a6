import type { Solution, Task } from '../minizinc/program';
import type { Call, Solver, Verdict } from '../minizinc/solver';
import type { Context, StateProblem } from '../minizinc/state-problem';

import { referenceFault, tableFault } from '../model/evaluate/integrity';
import { LIMITS } from '../model/limits';
import { tableOf } from '../model/schema';
import type { State } from '../model/state';
import { batchesOf } from './batches';
import { Facts } from './facts/facts';
import type { Goal, GoalPart, GoalFactory } from './goals';
import { GoalChecker } from './goal-checker';

/** What every strategy works with. */
export class PlannerContext {
  readonly context: Context;
  readonly checker: GoalChecker;
  readonly facts: Facts;

  constructor(
    readonly solver: Solver,
    readonly goalFactory: GoalFactory,
    goals: readonly Goal[],
    /** Told how many cases are settled so far. */
    readonly report: (cases: number) => void,
  ) {
    this.context = solver.context;
    this.checker = new GoalChecker(this.context);
    this.facts = new Facts(this.context, goals);
  }

  isOutOfTime(): boolean {
    return this.solver.pool.isOutOfTime();
  }

  async solve(tasks: readonly Task[], call: Call): Promise<Verdict[]> {
    const verdicts = new Map<Task | undefined, Verdict>();
    await Promise.all(
      batchesOf(tasks, call.effort).map(async ({ tasks: batch, ...limits }) => {
        const given = await this.solver.solve(batch, { ...call, ...limits });
        for (const [at, verdict] of given.entries()) verdicts.set(batch[at], verdict);
      }),
    );
    return tasks.map((task) => verdicts.get(task) ?? { kind: 'undecided' });
  }

  /** The solver's state for a world, with its inputs made known to the judge; or why the evaluator refuses it. */
  stateOf(solution: Solution, problem: StateProblem): State | string {
    const { schema, setting } = this.context;
    const solved = solution.problems.get(problem);
    if (!solved) return 'it gave no rows';
    const { state } = solved;
    if ([...state.values()].reduce((sum, rows) => sum + rows.length, 0) > LIMITS.stateRows)
      return `a state may have ${LIMITS.stateRows} rows`;
    let fault: string | undefined;
    for (const name of state.keys()) {
      const table = tableOf(schema, name);
      if (problem.open.has(name)) fault ??= tableFault(table, schema, state, setting);
      else if (!table.kept)
        for (const key of table.foreignKeys)
          if (problem.open.has(key.table)) fault ??= referenceFault(table, key, schema, state);
    }
    for (const [part, inputs] of solved.inputs) this.checker.propose(part as GoalPart, state, inputs);
    return fault ?? state;
  }
}
