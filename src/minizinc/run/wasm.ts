import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { outcomeOf, type Engine, type Message, type Outcome, type Run, type SearchLimits } from './engine';
import type { Request, Start } from './worker';

const CLOCK_READS_PER_DEAD_END = 3;
const CLOCK_READS_TO_START = 200;
const TRIVIAL_MODEL = 'var 1..3: x; var bool: b; constraint b -> x = 1; solve maximize x + b;';
const CHUFFED = ['--solver', 'chuffed', '--random-seed', '1', '--output-mode', 'json'];

let compiled: Promise<WebAssembly.Module> | undefined;

function requestFor(model: string, { effort, direct }: SearchLimits): Request {
  const limit = String(CLOCK_READS_TO_START + effort * CLOCK_READS_PER_DEAD_END);
  const order = direct ? ['--switch-to-vsids-after', String(Math.ceil(effort / 2))] : ['--free-search'];
  const args = [...CHUFFED, ...order, '--solver-time-limit', limit, 'model.mzn'];
  return { files: { 'model.mzn': model }, args };
}

function spawn(workerData: Start): Worker {
  // Through `require`, so that the worker also loads from source. Its own output is only noise.
  const main = `require(${JSON.stringify(require.resolve('./worker'))})`;
  const options = { eval: true, workerData, stdout: true, stderr: true };
  const worker = new Worker(main, { ...options, resourceLimits: { stackSizeMb: 64 } });
  // A failure between runs ends the thread, which the next run notices.
  return worker.on('error', () => undefined);
}

function moduleFrom(worker: Worker): Promise<WebAssembly.Module> {
  const module = once(worker, 'message').then(([message]) => message as WebAssembly.Module);
  // Whoever needs the solver hears of a failure.
  module.catch(() => undefined);
  return module;
}

/**
 * Starts to compile MiniZinc on a thread of its own. A function is compiled when first called, for all
 * threads, so the thread goes on to solve a trivial model while the caller writes a real one.
 */
export function warmUp(): void {
  if (compiled) return;
  const worker = spawn({ rehearsal: requestFor(TRIVIAL_MODEL, { effort: 0 }) });
  compiled = moduleFrom(worker);
  worker.once('message', () => worker.unref());
}

async function startWorker(): Promise<Worker> {
  if (compiled) return spawn({ module: await compiled });
  const worker = spawn({});
  await (compiled = moduleFrom(worker));
  return worker;
}

/** Chuffed in the WebAssembly build of MiniZinc, on a thread of its own. */
export class WasmEngine implements Engine {
  private worker: Promise<Worker> | undefined = startWorker();

  async run({ model, signal, ...limits }: Run): Promise<Outcome> {
    try {
      const worker = await (this.worker ??= startWorker());
      if (worker.threadId < 0) throw new Error('its thread has ended');
      worker.postMessage(requestFor(model, limits));
      const [messages] = (await once(worker, 'message', { signal })) as [Message[]];
      return outcomeOf(messages);
    } catch (error) {
      await this.close();
      return signal.aborted ? { status: 'stopped' } : { status: 'crashed', message: String(error) };
    }
  }

  async close(): Promise<void> {
    const { worker } = this;
    this.worker = undefined;
    await worker?.then(
      (each) => each.terminate(),
      () => undefined,
    );
  }
}
