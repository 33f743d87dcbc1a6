import { mkdir, writeFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { checkDeadline, LimitReached } from '../budget';
import type { Engine, RunResult } from './engine';
import { trace } from './trace';

export interface PoolOptions {
  /** How many models are solved at once. Default: one for each core. */
  readonly jobs?: number;
  /** Milliseconds, for all runs together. Default: none. */
  readonly timeLimit?: number;
  /** A folder to save each model in. */
  readonly emitMzn?: string;
  /** The path of an installed MiniZinc. Default: the built-in one, unless `solver` is given. */
  readonly minizinc?: string;
  /** A solver of the installed MiniZinc. */
  readonly solver?: string;
}

/** With no time limit, this ends a run that propagates on and on without meeting a dead end. */
const RUN_MILLISECONDS = 120_000;

/** Node fires a longer timer at once. */
const LONGEST_TIMER = 2 ** 31 - 1;

/** A large model is searched for at least about as long as the solver takes to load it. */
const CHARACTERS_PER_DEAD_END = 200;

const elapsed = (): number => Math.round(performance.now());

/** Runs models on engines that start when first needed, within the time limit. */
export class Pool {
  /** Whether a limit on time has ended a run, or kept one from starting. A longer `timeLimit` may then help. */
  cutShort = false;
  /** On the clock of `performance.now()`. */
  readonly deadline: number;
  private readonly idle: Engine[] = [];
  private readonly waiting: ((engine: Engine) => void)[] = [];
  private started = 0;
  private runs = 0;

  constructor(
    private readonly newEngine: () => Engine,
    private readonly options: PoolOptions,
  ) {
    this.deadline = performance.now() + (options.timeLimit ?? Infinity);
  }

  static async open(options: PoolOptions): Promise<Pool> {
    const { minizinc, solver } = options;
    // An installed MiniZinc is checked at once, so that a wrong path is reported even if no model needs it.
    if (minizinc !== undefined || solver !== undefined) {
      const { nativeEngines } = require('./native') as typeof import('./native');
      return new Pool(await nativeEngines(minizinc ?? 'minizinc', solver), options);
    }
    return new Pool(() => new (require('./wasm') as typeof import('./wasm')).WasmEngine(), options);
  }

  /** Whether the time is up. Asking counts as being cut short if it is. */
  isOutOfTime(): boolean {
    const out = performance.now() >= this.deadline;
    this.cutShort ||= out;
    return out;
  }

  /** `write` is called once an engine is free, so that few models are in memory at a time. */
  async run(label: string, leastEffort: number, write: () => string): Promise<RunResult> {
    const name = `${String(++this.runs).padStart(4, '0')}-${label}.mzn`;
    if (this.isOutOfTime()) return { status: 'stopped', limit: 'time' };
    const engine = await this.take();
    const outcome = await this.runOn(engine, name, leastEffort, write)
      .catch((error: unknown): RunResult => {
        if (error instanceof LimitReached) return { status: 'stopped', limit: error.limit };
        throw error;
      })
      .finally(() => this.release(engine));
    if (outcome.status === 'stopped') trace('%s: stopped by the limit on %s', name, outcome.limit);
    this.cutShort ||= outcome.status === 'stopped' && outcome.limit === 'time';
    return outcome;
  }

  async close(): Promise<void> {
    await Promise.all(this.idle.splice(0).map((engine) => engine.close()));
  }

  private async runOn(
    engine: Engine,
    name: string,
    leastEffort: number,
    write: () => string,
  ): Promise<RunResult> {
    const began = elapsed();
    checkDeadline(this.deadline);
    const model = write();
    const effort = Math.max(leastEffort, Math.round(model.length / CHARACTERS_PER_DEAD_END));
    await this.emit(name, model);
    checkDeadline(this.deadline);
    const left = this.deadline === Infinity ? RUN_MILLISECONDS : this.deadline - performance.now();
    const signal = AbortSignal.timeout(Math.min(LONGEST_TIMER, Math.max(0, Math.ceil(left))));
    const outcome = await engine.run({ model, effort, signal });
    trace('%s: %d characters, effort %d, from %d to %d ms', name, model.length, effort, began, elapsed());
    return outcome;
  }

  private async take(): Promise<Engine> {
    const idle = this.idle.pop();
    if (idle) return idle;
    if (this.started >= (this.options.jobs ?? availableParallelism())) {
      return new Promise((resolve) => this.waiting.push(resolve));
    }
    this.started++;
    return this.newEngine();
  }

  private release(engine: Engine): void {
    const next = this.waiting.shift();
    if (next) next(engine);
    else this.idle.push(engine);
  }

  private async emit(name: string, model: string): Promise<void> {
    const folder = this.options.emitMzn;
    if (folder === undefined) return;
    await mkdir(folder, { recursive: true });
    await writeFile(join(folder, name), model);
  }
}
