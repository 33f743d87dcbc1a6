import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { Worker } from 'node:worker_threads';
import { outcomeOf, type Engine, type Message, type Outcome, type Run } from './engine';
import type { Request } from './worker';

const CLOCK_READS_PER_DEAD_END = 3;
const CLOCK_READS_TO_START = 200;
const CHUFFED = [
  '--solver',
  'chuffed',
  '--free-search',
  '--random-seed',
  '1',
  ...(process.env.XF?.split(' ') ?? []),
];

let compiled: Promise<WebAssembly.Module> | undefined;

async function startWorker(): Promise<Worker> {
  compiled ??= readFile(require.resolve('minizinc/minizinc.wasm')).then((bytes) =>
    WebAssembly.compile(bytes),
  );
  // Through `require`, so that the worker also loads from source. Its own output is only noise.
  const main = `require(${JSON.stringify(require.resolve('./worker'))})`;
  const options = { eval: true, workerData: await compiled, stdout: true, stderr: true };
  const worker = new Worker(main, { ...options, resourceLimits: { stackSizeMb: 64 } });
  // A failure between runs ends the thread, which the next run notices.
  return worker.on('error', () => undefined);
}

/** Chuffed in the WebAssembly build of MiniZinc, on a thread of its own. */
export class WasmEngine implements Engine {
  private worker: Promise<Worker> | undefined = startWorker();

  async run({ model, effort, signal }: Run): Promise<Outcome> {
    const limit = String(CLOCK_READS_TO_START + effort * CLOCK_READS_PER_DEAD_END);
    const args = [...CHUFFED, '--solver-time-limit', limit, '--output-mode', 'json', 'model.mzn'];
    try {
      const worker = await (this.worker ??= startWorker());
      if (worker.threadId < 0) throw new Error('its thread has ended');
      worker.postMessage({ files: { 'model.mzn': model }, args } satisfies Request);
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
    await (await worker)?.terminate();
  }
}
