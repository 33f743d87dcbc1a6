/**
 * Hosts the minizinc package's WebAssembly build, which is written for a browser's worker. Its
 * message protocol is undocumented, which is why package.json pins the version.
 */
import { readFileSync } from 'node:fs';
import { compileFunction } from 'node:vm';
import { parentPort, workerData } from 'node:worker_threads';
import type { Message } from './engine';

export interface Request {
  readonly files: Readonly<Record<string, string>>;
  readonly args: readonly string[];
}

export interface Start {
  /** Without one, the worker compiles the module and sends it back first. */
  readonly module?: WebAssembly.Module;
  /** With one, the worker runs it and takes no requests. */
  readonly rehearsal?: Request;
}

type Listener = (event: { data: object }) => Promise<void>;

const { module: given, rehearsal } = workerData as Start;
const compiled = given ?? new WebAssembly.Module(readFileSync(require.resolve('minizinc/minizinc.wasm')));
if (!given) parentPort?.postMessage(compiled);
const script = compileFunction(readFileSync(require.resolve('minizinc/minizinc-worker.js'), 'utf8'), [
  'require',
  '__dirname',
  'addEventListener',
  'postMessage',
  'WebAssembly',
  'performance',
]);

/** Gives the script the module that is already compiled, whatever file it has read. */
const precompiled: unknown = Object.create(WebAssembly, {
  instantiate: {
    value: async (_file: unknown, imports: WebAssembly.Imports) => ({
      instance: await WebAssembly.instantiate(compiled, imports),
    }),
  },
});

/** An instance is good for one Chuffed run: a second gives stray solutions. */
async function newInstance(): Promise<(request: Request) => Promise<Message[]>> {
  const messages: Message[] = [];
  let listener: Listener | undefined;
  const listen = (_event: string, given: Listener): void => void (listener = given);
  // Chuffed reads the clock at each dead end. One that ticks when read turns its time limit into a count.
  let ticks = 0;
  script(require, __dirname, listen, (message: Message) => messages.push(message), precompiled, {
    now: () => ++ticks,
  });
  await listener?.({ data: { wasmURL: __filename, dataURL: require.resolve('minizinc/minizinc.data') } });
  return async (request) => {
    await listener?.({ data: { jsonStream: true, ...request } });
    return messages;
  };
}

let next = newInstance();
if (rehearsal) {
  void next.then((run) => run(rehearsal));
} else {
  parentPort?.on('message', (request: Request) => {
    void next.then(async (run) => {
      parentPort?.postMessage(await run(request));
      next = newInstance();
    });
  });
}
