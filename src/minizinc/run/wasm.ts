import { once } from 'node:events';
import { clearTimeout, setTimeout } from 'node:timers';
import { Worker } from 'node:worker_threads';
import { outcomeOf, type Engine, type Message, type RunResult, type Run } from './engine';
import type { CompiledSolver, SolveMessage } from './worker';

/** How often Chuffed and MiniZinc read the clock, which the worker makes tick once a read. */
const CLOCK_READS_PER_DEAD_END = 3;
const CLOCK_READS_TO_START = 200;

/** Starting a worker takes 0.25 s, and `explain` and `draft` solve many times in a row. */
const SPARE_MILLISECONDS = 5000;

let prepared: Promise<CompiledSolver> | undefined;
/** Workers that no engine has, each with the timer that ends it. Neither keeps the process alive. */
const spares = new Map<Worker, NodeJS.Timeout>();

function keepAsSpare(worker: Worker): void {
  const end = (): void => {
    spares.delete(worker);
    void worker.terminate();
  };
  spares.set(worker, setTimeout(end, SPARE_MILLISECONDS).unref());
  worker.unref();
}

function takeSpare(): Worker | undefined {
  const [worker, timer] = [...spares].findLast(([each]) => each.threadId >= 0) ?? [];
  clearTimeout(timer);
  worker?.ref();
  return worker && spares.delete(worker) ? worker : undefined;
}

function argumentsFor(effort: number): string[] {
  const limit = String(CLOCK_READS_TO_START + effort * CLOCK_READS_PER_DEAD_END);
  return ['--solver', 'chuffed', '--random-seed', '1', '--free-search', '--solver-time-limit', limit];
}

function spawn(workerData?: CompiledSolver): Worker {
  // Through `require`, so that the worker also loads from source. Its own output is only noise.
  const main = `require(${JSON.stringify(require.resolve('./worker'))})`;
  const options = { eval: true, workerData, stdout: true, stderr: true };
  const worker = new Worker(main, { ...options, resourceLimits: { stackSizeMb: 64 } });
  // A failure between runs ends the thread, which the next run notices.
  return worker.on('error', () => undefined);
}

/** The process's first worker compiles MiniZinc, and the others wait for that and share it. */
async function startWorker(): Promise<Worker> {
  if (prepared) return takeSpare() ?? spawn(await prepared);
  const worker = spawn();
  await (prepared = once(worker, 'message').then(([message]) => message as CompiledSolver));
  return worker;
}

/** Chuffed in the WebAssembly build of MiniZinc, on a thread of its own. */
export class WasmEngine implements Engine {
  /** It starts at once, and so gets ready while the first model is written. */
  private worker: Promise<Worker> | undefined = startWorker();

  async run({ model, signal, effort }: Run): Promise<RunResult> {
    try {
      const worker = await (this.worker ??= startWorker());
      if (worker.threadId < 0) throw new Error('its thread has ended');
      worker.postMessage({ flatZinc: model, args: argumentsFor(effort) } satisfies SolveMessage);
      const [messages] = (await once(worker, 'message', { signal })) as [Message[]];
      return outcomeOf(messages);
    } catch (error) {
      await (await this.giveUpWorker())?.terminate();
      return signal.aborted
        ? { status: 'stopped', limit: 'time' }
        : { status: 'crashed', message: String(error) };
    }
  }

  async close(): Promise<void> {
    const worker = await this.giveUpWorker();
    if (worker) keepAsSpare(worker);
  }

  private async giveUpWorker(): Promise<Worker | undefined> {
    const { worker } = this;
    this.worker = undefined;
    return worker?.catch(() => undefined);
  }
}
