import type { Limit } from '../budget';

export interface Run {
  /** How many dead ends the search may meet. Unlike a time, this gives the same answer on every machine. */
  readonly effort: number;
  /** In FlatZinc. It prints an array of integers named `answer`. */
  readonly model: string;
  /** Aborting ends the run at once. */
  readonly signal: AbortSignal;
}

export type RunResult =
  /** The search was exhaustive, so the answer is the best one, or there is none. */
  | { readonly status: 'finished'; readonly answer?: readonly number[] }
  /** The answer is the best that was found until then. */
  | { readonly status: 'stopped'; readonly limit: Limit; readonly answer?: readonly number[] }
  | { readonly status: 'crashed'; readonly message: string };

/** One solver process or thread, which takes one run at a time. */
export interface Engine {
  run(run: Run): Promise<RunResult>;
  close(): Promise<void>;
}

/** A line of MiniZinc's `--json-stream` output, or a message that its wrappers add. */
export interface Message {
  readonly type: string;
  readonly status?: string;
  readonly output?: { readonly dzn?: string };
  readonly files?: Readonly<Record<string, string | null>>;
  readonly message?: string;
  readonly value?: string;
  readonly code?: number | null;
}

export function outcomeOf(messages: readonly Message[]): RunResult {
  const last = (type: string): Message | undefined => messages.findLast((message) => message.type === type);
  const status = last('status')?.status;
  if (last('exit')?.code !== 0 || last('error') || status === 'ERROR') {
    const said = last('error')?.message ?? last('stderr')?.value ?? last('exit')?.message;
    return { status: 'crashed', message: said?.trim() ?? 'it gave no reason' };
  }
  const printed = last('solution')?.output?.dzn;
  const answer =
    printed === undefined ? undefined : (JSON.parse(/\[[^]*\]/.exec(printed)?.[0] ?? printed) as number[]);
  const isExhausted = status === 'OPTIMAL_SOLUTION' || status === 'UNSATISFIABLE';
  return isExhausted ? { status: 'finished', answer } : { status: 'stopped', limit: 'effort', answer };
}
