import { Budget, type Limit } from './budget';
import { encode, type EncodedTask, type Solution, type Task } from './program';
import type { Outcome } from './run/engine';
import type { Pool } from './run/pool';
import type { ProblemContext } from './state-problem';

export type Verdict =
  | ({ readonly kind: 'solved' } & Solution)
  /** The required constraints cannot all hold within these bounds. `complete`: nor with any other values. */
  | { readonly kind: 'impossible'; readonly complete: boolean }
  /** A longer time limit can help only if `limit` is `time`. */
  | { readonly kind: 'undecided'; readonly limit: Limit }
  | { readonly kind: 'crashed'; readonly message: string };

export interface Call {
  /** How many dead ends the search may meet. */
  readonly effort: number;
  /** Names the saved model. */
  readonly label: string;
  /** Whether a task that ran out of effort in a batch is tried again in a smaller one. */
  readonly insist?: boolean;
  /** For a call that the plan can do without: the share of the allowance that it may use. */
  readonly optional?: number;
}

/**
 * A task is impossible only after an exhaustive search. Tasks share no variable, and the objective gains from solving
 * each, so an optimum that leaves one unsolved shows that it has no solution. A model with no solution at all shows
 * that only if it holds a single task, since any of them might be the cause.
 */
function verdictOf(outcome: Outcome, task: EncodedTask | undefined, isOnlyTask: boolean): Verdict {
  if (outcome.status === 'crashed') return { kind: 'crashed', message: outcome.message };
  const solution = outcome.answer && task?.read(outcome.answer);
  if (typeof solution === 'object') return { kind: 'solved', ...solution };
  if (outcome.status === 'stopped') return { kind: 'undecided', limit: outcome.limit };
  if (!task) return { kind: 'undecided', limit: 'size' };
  return solution === 'unsolved' || (solution === undefined && isOnlyTask)
    ? { kind: 'impossible', complete: task.complete }
    : { kind: 'undecided', limit: 'effort' };
}

/** A call's fixed cost, about 0.2 s, is that of writing and solving this many terms. */
const CALL_TERMS = 600;

/** Solves tasks, several to a call. */
export class Solver {
  constructor(
    readonly context: ProblemContext,
    readonly pool: Pool,
    /** The terms that optional calls may still take. Each other call adds its own, so they at most double the work. */
    private allowance = Infinity,
  ) {}

  get affordsOptionalCall(): boolean {
    return this.allowance > CALL_TERMS;
  }

  /** One verdict for each task of each batch. Optional calls take turns, so that each finds the same allowance on any machine. */
  async solveBatches(batches: readonly (readonly [readonly Task[], Call])[]): Promise<Verdict[]> {
    const verdicts: Promise<Verdict[]>[] = [];
    for (const [tasks, call] of batches) {
      if (call.optional && this.allowance < Infinity) await verdicts.at(-1);
      verdicts.push(this.solve(tasks, call));
    }
    return (await Promise.all(verdicts)).flat();
  }

  /** A task that crashes the solver, or is too large, does not take the others with it. */
  async solve(tasks: readonly Task[], call: Call): Promise<Verdict[]> {
    if (tasks.length === 0 || (call.optional && !this.affordsOptionalCall))
      return tasks.map(() => ({ kind: 'undecided', limit: 'size' }));
    const budget = new Budget(this.pool.deadline, call.optional && call.optional * this.allowance);
    let encoded: readonly EncodedTask[] = [];
    const outcome = await this.pool.run(call.label, call.effort, () => {
      const program = encode(tasks, this.context, budget);
      encoded = program.tasks;
      return program.text;
    });
    this.allowance += (call.optional ? -1 : 1) * (CALL_TERMS + budget.terms);
    const results = tasks.map((task, at) => ({
      task,
      verdict: verdictOf(outcome, encoded[at], encoded.length === 1),
    }));
    const again = results.filter(
      ({ verdict }) =>
        tasks.length > 1 &&
        (verdict.kind === 'crashed' ||
          (verdict.kind === 'undecided' &&
            verdict.limit !== 'time' &&
            (verdict.limit === 'size' ? !call.optional : call.insist))),
    );
    const middle = Math.ceil(again.length / 2);
    const halves = [again.slice(0, middle), again.slice(middle)].map((half) => half.map(({ task }) => task));
    const retried = await this.solveBatches(halves.map((half) => [half, call]));
    return results.map((result) => retried[again.indexOf(result)] ?? result.verdict);
  }
}
