import type { Allowance } from '../minizinc/budget';
import type { Solution } from '../minizinc/program';
import { trace } from '../minizinc/run/trace';
import type { Solver } from '../minizinc/solver';
import type { ProblemContext, StateProblem } from '../minizinc/state-problem';

import { referenceFault, tableFault } from '../model/evaluate/integrity';
import { LIMITS } from '../model/limits';
import { tableOf } from '../model/schema';
import { rowsOf, type State } from '../model/state';
import { inputsOf } from './construct/embedding';
import type { Embedding, StateBuilder } from './construct/state-builder';
import { Facts } from './facts/facts';
import { Presolver } from './presolve/presolve';
import type { Goal, GoalFactory, GoalPart } from './goals';
import { GoalChecker } from './goal-checker';

/** What every strategy works with. */
export class PlannerContext {
  readonly context: ProblemContext;
  readonly checker: GoalChecker;
  readonly facts: Facts;
  readonly presolver: Presolver;

  constructor(
    readonly solver: Solver,
    readonly goalFactory: GoalFactory,
    /** False leaves every goal to MiniZinc. */
    readonly constructs: boolean,
    readonly allowance: Allowance,
    /** Told how many cases are settled so far. */
    readonly report: (cases: number) => void,
  ) {
    this.context = solver.context;
    this.presolver = new Presolver(this.context);
    this.checker = new GoalChecker(this.context, this.presolver);
    this.facts = new Facts(this.context, this.presolver.proofSets);
  }

  isOutOfTime(): boolean {
    return this.solver.pool.isOutOfTime();
  }

  /** Whether to go on with work that only makes the plan smaller, or its bound higher. */
  mayOptimize(): boolean {
    return this.solver.affordsOptionalCall && !this.isOutOfTime();
  }

  /** The solver's state for a problem, with its inputs made known to the checker; or why the evaluator refuses it. */
  stateOf(solution: Solution, problem: StateProblem): State | string {
    const solved = solution.problems.get(problem);
    if (!solved) return 'it gave no rows';
    for (const [part, inputs] of solved.inputs) this.checker.propose(part as GoalPart, solved.state, inputs);
    return this.faultOf(solved.state, (table) => problem.open.has(table)) ?? solved.state;
  }

  /** The same for the constructor, whose work ends with this. Undefined if the evaluator refuses the state. */
  constructedState(builder: StateBuilder, places: Iterable<readonly [Goal, Embedding]>): State | undefined {
    const { base, rows } = builder.state;
    const state = new Map(rows);
    for (const [goal, embedding] of places)
      for (const part of goal.parts) this.checker.propose(part, state, inputsOf(embedding));
    const fault = this.faultOf(state, (table) => rowsOf(state, table) !== rowsOf(base, table));
    if (fault !== undefined) trace('a constructed state was refused: %s', fault);
    return fault === undefined ? state : undefined;
  }

  private faultOf(state: State, isChanged: (table: string) => boolean): string | undefined {
    const { schema, setting } = this.context;
    if ([...state.values()].reduce((sum, rows) => sum + rows.length, 0) > LIMITS.stateRows)
      return `a state may have ${LIMITS.stateRows} rows`;
    let fault: string | undefined;
    for (const name of state.keys()) {
      const table = tableOf(schema, name);
      if (isChanged(name)) fault ??= tableFault(table, schema, state, setting);
      else if (!table.kept)
        for (const key of table.foreignKeys)
          if (isChanged(key.table)) fault ??= referenceFault(table, key, schema, state);
    }
    return fault;
  }
}
