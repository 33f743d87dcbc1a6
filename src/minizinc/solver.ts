import { Allowance, Budget, type Limit } from './budget';
import { encode, type EncodedTask, type Solution, type Task } from './program';
import type { RunResult } from './run/engine';
import type { Pool } from './run/pool';
import type { ProblemContext } from './state-problem';

export type Verdict =
  | ({ readonly kind: 'solved' } & Solution)
  /** The required constraints cannot all hold within these bounds. `complete`: nor with any other values. */
  | { readonly kind: 'impossible'; readonly complete: boolean }
  /** A longer time limit can help only if `limit` is `time`. */
  | { readonly kind: 'undecided'; readonly limit: Limit }
  | { readonly kind: 'crashed'; readonly message: string };

export interface SolverCall {
  /** How many dead ends the search may meet. */
  readonly effort: number;
  /** Names the saved model. */
  readonly label: string;
  /** For a call that the plan can do without: the share of the allowance that it may use. */
  readonly optional?: number;
}

/**
 * A task is impossible only after an exhaustive search. Tasks share no variable, and the objective gains from solving
 * each, so an optimum that leaves one unsolved shows that it has no solution. A model with no solution at all shows
 * that only if it holds a single task, since any of them might be the cause.
 */
function verdictOf(outcome: RunResult, task: EncodedTask, isOnlyTask: boolean): Verdict {
  if (outcome.status === 'crashed') return { kind: 'crashed', message: outcome.message };
  const solution = outcome.answer && task.read(outcome.answer);
  if (typeof solution === 'object') return { kind: 'solved', ...solution };
  if (outcome.status === 'stopped') return { kind: 'undecided', limit: outcome.limit };
  return solution === 'unsolved' || (solution === undefined && isOnlyTask)
    ? { kind: 'impossible', complete: task.complete }
    : { kind: 'undecided', limit: 'effort' };
}

/**
 * A call's fixed cost is that of writing and solving about this many terms. A model takes no further task once it has as
 * many, since a search slows down as tasks are added: 300 easy ones took 4 s in ten calls, and 21 s in one.
 */
const CALL_TERMS = 600;

const TOO_LARGE: Verdict = { kind: 'undecided', limit: 'size' };

/** Solves tasks, several to a call. Calls are filled by counts of terms, so a plan is the same on any number of cores. */
export class Solver {
  constructor(
    readonly context: ProblemContext,
    readonly pool: Pool,
    private readonly allowance = new Allowance(Infinity),
  ) {}

  get affordsOptionalCall(): boolean {
    return this.allowance.left > CALL_TERMS;
  }

  /** One verdict for each task. A task that crashes the solver, or is too hard, does not take the others with it. */
  async solve(tasks: readonly Task[], call: SolverCall): Promise<Verdict[]> {
    if (tasks.length === 0) return [];
    if (call.optional && this.allowance.left < Infinity)
      return this.solveOptional(tasks, call, call.optional);
    let rest: Promise<Verdict[]> | undefined;
    const budget = new Budget(this.pool.deadline);
    const batch = await this.run(tasks, call, budget, CALL_TERMS, (taken) => {
      rest = this.solve(tasks.slice(taken), call);
      // A failure is raised below, where it is awaited.
      rest.catch(() => undefined);
    });
    this.allowance.left += CALL_TERMS + budget.terms;
    const isWorthRetry = (verdict: Verdict): boolean =>
      verdict.kind === 'crashed' || (verdict.kind === 'undecided' && verdict.limit === 'effort');
    const again = batch.length > 1 ? tasks.filter((_, at) => batch[at] && isWorthRetry(batch[at])) : [];
    const middle = Math.ceil(again.length / 2);
    const [first, second, later] = await Promise.all([
      this.solve(again.slice(0, middle), call),
      this.solve(again.slice(middle), call),
      rest ?? this.solve(tasks.slice(batch.length), call),
    ]);
    const retried = [...first, ...second];
    return [...batch.map((verdict, at) => retried[again.indexOf(tasks[at] as Task)] ?? verdict), ...later];
  }

  /** One call, with as many of the tasks as this share of the allowance pays for. */
  private async solveOptional(tasks: readonly Task[], call: SolverCall, share: number): Promise<Verdict[]> {
    if (!this.affordsOptionalCall) return tasks.map(() => TOO_LARGE);
    const budget = new Budget(this.pool.deadline, share * this.allowance.left);
    const verdicts = await this.run(tasks, call, budget, Infinity);
    this.allowance.left -= CALL_TERMS + budget.terms;
    return tasks.map((_, at) => verdicts[at] ?? TOO_LARGE);
  }

  /** Verdicts for the first tasks, which one model holds. `onWritten` is told their number before the solver starts. */
  private async run(
    tasks: readonly Task[],
    { label, effort }: SolverCall,
    budget: Budget,
    enoughTerms: number,
    onWritten?: (taken: number) => void,
  ): Promise<Verdict[]> {
    let encoded: readonly EncodedTask[] = [];
    const outcome = await this.pool.run(label, effort, () => {
      const program = encode(tasks, this.context, budget, enoughTerms);
      encoded = program.tasks;
      onWritten?.(encoded.length);
      return program.text;
    });
    if (encoded.length > 0) return encoded.map((task) => verdictOf(outcome, task, encoded.length === 1));
    const isTimeUp = outcome.status === 'stopped' && outcome.limit === 'time';
    return isTimeUp ? tasks.map(() => ({ kind: 'undecided', limit: 'time' })) : [TOO_LARGE];
  }
}
