import { encode, type EncodedTask, type Solution, type Task } from './program';
import type { SearchLimits } from './run/engine';
import type { Pool } from './run/pool';
import type { Context } from './state-problem';

export type Verdict =
  | ({ readonly kind: 'solved' } & Solution)
  /** The required wishes cannot all come true in these worlds. `complete`: nor with any other values. */
  | { readonly kind: 'impossible'; readonly complete: boolean }
  | { readonly kind: 'undecided' }
  | { readonly kind: 'crashed'; readonly message: string };

export interface Call extends SearchLimits {
  /** Names the saved model. */
  readonly label: string;

  /** Whether a task that the search did not settle is worth a call of its own. */
  readonly insist?: boolean;
}

/** Solves tasks, several to a call. */
export class Solver {
  constructor(
    readonly context: Context,
    readonly pool: Pool,
  ) {}

  /** One verdict for each task. A task that crashes the solver does not take the others with it. */
  async solve(tasks: readonly Task[], call: Call): Promise<Verdict[]> {
    if (tasks.length === 0) return [];
    let encoded: readonly EncodedTask[] = [];
    const outcome = await this.pool.run(call.label, call, () => {
      const program = encode(tasks, this.context);
      encoded = program.tasks;
      return program.text;
    });
    const verdicts = tasks.map((_, at): Verdict => {
      if (outcome.status === 'crashed') return { kind: 'crashed', message: outcome.message };
      const settled = outcome.status === 'finished' && outcome.complete;
      const task = encoded[at];
      const solution = outcome.answer && task ? task.read(outcome.answer) : undefined;
      if (typeof solution === 'object') return { kind: 'solved', ...solution };
      const impossible = settled && (solution === 'none' || (solution === undefined && tasks.length === 1));
      return impossible ? { kind: 'impossible', complete: task?.complete ?? false } : { kind: 'undecided' };
    });
    const again = tasks.filter(
      (_, at) => verdicts[at]?.kind === 'crashed' || (call.insist && verdicts[at]?.kind === 'undecided'),
    );
    if (tasks.length === 1 || again.length === 0 || this.pool.isOutOfTime()) return verdicts;
    const middle = Math.ceil(again.length / 2);
    const halves = await Promise.all(
      [again.slice(0, middle), again.slice(middle)].map((half) => this.solve(half, call)),
    );
    const retried = halves.flat();
    return tasks.map((task, at) => retried[again.indexOf(task)] ?? verdicts[at] ?? { kind: 'undecided' });
  }
}
