export interface SearchLimits {
  /** How many dead ends the search may meet. Unlike a time, this gives the same answer on every machine. */
  readonly effort: number;
  /** Whether the model's own search order should lead straight to an answer, so that restarts would only undo it. */
  readonly direct?: boolean;
}

export interface Run extends SearchLimits {
  /** The text of a MiniZinc model. */
  readonly model: string;
  /** Aborting ends the run at once. */
  readonly signal: AbortSignal;
}

export type Outcome =
  /** `complete`: the search ended by itself, so the answer is the best one, or there is none. */
  | { readonly status: 'finished'; readonly answer?: readonly number[]; readonly complete: boolean }
  /** A limit on real time ended the run. */
  | { readonly status: 'stopped'; readonly answer?: readonly number[] }
  | { readonly status: 'crashed'; readonly message: string };

/** One solver process or thread, which takes one run at a time. */
export interface Engine {
  run(run: Run): Promise<Outcome>;
  close(): Promise<void>;
}

/** A line of MiniZinc's `--json-stream` output, or the exit message that its wrappers add. */
export interface Message {
  readonly type: string;
  readonly status?: string;
  readonly output?: { readonly json?: { readonly answer?: number[] } };
  readonly message?: string;
  readonly value?: string;
  readonly code?: number | null;
}

export function outcomeOf(messages: readonly Message[]): Outcome {
  const last = (type: string): Message | undefined => messages.findLast((message) => message.type === type);
  const status = last('status')?.status;
  if (last('exit')?.code !== 0 || last('error') || status === 'ERROR') {
    const said = last('error')?.message ?? last('stderr')?.value ?? last('exit')?.message;
    return { status: 'crashed', message: said?.trim() ?? 'it gave no reason' };
  }
  const complete = status === 'OPTIMAL_SOLUTION' || status === 'UNSATISFIABLE';
  return { status: 'finished', answer: last('solution')?.output?.json?.answer, complete };
}
