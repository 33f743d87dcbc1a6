import { mkdir, writeFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import type { Engine, Outcome, SearchLimits } from './engine';
import { nativeEngines } from './native';
import { trace } from './trace';
import { warmUp, WasmEngine } from './wasm';

export interface PoolOptions {
  /** How many models are solved at once. Default: one for each core. */
  readonly jobs?: number;
  /** Milliseconds, for all runs together. Default: none. */
  readonly timeLimit?: number;
  /** A folder to save each model in. */
  readonly emitMzn?: string;
  /** The path of an installed MiniZinc. Default: the built-in one, unless `solver` is given. */
  readonly minizinc?: string;
  /** For work that may well need no solver: starts it only when a model is ready. */
  readonly lazy?: boolean;
  /** A solver of the installed MiniZinc. */
  readonly solver?: string;
}

/** Ends a run whose search makes no headway without meeting dead ends. */
const RUN_MILLISECONDS = 120_000;

/** A model is searched for at least about as long as MiniZinc takes to compile it. */
const CHARACTERS_PER_DEAD_END = 70;

const elapsed = (): number => Math.round(performance.now());

/** Runs models on engines that start when first needed, within the time limit. */
export class Pool {
  /** Whether real time has ended a run, or kept one from starting. */
  cutShort = false;
  private readonly deadline: number;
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
    if (minizinc !== undefined || solver !== undefined)
      return new Pool(await nativeEngines(minizinc ?? 'minizinc', solver), options);
    if (!options.lazy) warmUp();
    return new Pool(() => new WasmEngine(), options);
  }

  /** Whether the time is up. Asking counts as being cut short if it is. */
  isOutOfTime(): boolean {
    const out = performance.now() >= this.deadline;
    this.cutShort ||= out;
    return out;
  }

  /** `write` is called once an engine is free, so that few models are in memory at a time. */
  async run(label: string, { effort: asked, direct }: SearchLimits, write: () => string): Promise<Outcome> {
    const name = `${String(++this.runs).padStart(4, '0')}-${label}.mzn`;
    if (this.isOutOfTime()) return { status: 'stopped' };
    const engine = await this.take();
    try {
      if (this.isOutOfTime()) return { status: 'stopped' };
      const began = elapsed();
      const model = write();
      const effort = Math.max(asked, Math.round(model.length / CHARACTERS_PER_DEAD_END));
      await this.emit(name, model);
      const left = Math.min(RUN_MILLISECONDS, this.deadline - performance.now());
      const outcome = await engine.run({
        model,
        effort,
        direct,
        signal: AbortSignal.timeout(Math.max(0, Math.ceil(left))),
      });
      trace('%s: %d characters, effort %d, from %d to %d ms', name, model.length, effort, began, elapsed());
      this.cutShort ||= outcome.status === 'stopped';
      return outcome;
    } finally {
      this.release(engine);
    }
  }

  async close(): Promise<void> {
    await Promise.all(this.idle.splice(0).map((engine) => engine.close()));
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
