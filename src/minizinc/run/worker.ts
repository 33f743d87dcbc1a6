/**
 * Hosts the minizinc package's WebAssembly build, which is written for a browser's worker. Its
 * message protocol is undocumented, which is why package.json pins the version.
 */
import { readFileSync } from 'node:fs';
import { compileFunction } from 'node:vm';
import { parentPort, workerData } from 'node:worker_threads';
import type { Message } from './engine';
import { trimmedLibrary } from './library';

export interface SolveMessage {
  readonly flatZinc: string;
  readonly args: readonly string[];
}

/** What the first worker prepares and sends back, and later ones are started with. */
export interface CompiledSolver {
  readonly module: WebAssembly.Module;
  readonly library: Readonly<Record<string, string>>;
}

type Listener = (event: { data: object }) => Promise<void>;
/** Sends MiniZinc one request, and returns its replies. */
type Instance = (request: object) => Promise<Message[]>;

const SOURCE = readFileSync(require.resolve('minizinc/minizinc-worker.js'), 'utf8');

/** The script's entries for the standard library's files. Unpacking them took half of a short call. */
const LIBRARY_ENTRIES = /\{filename:"[^"]*\.mzn"[^}]*\},?/g;

function scriptOf(source: string): Function {
  return compileFunction(source, [
    'require',
    '__dirname',
    'addEventListener',
    'postMessage',
    'WebAssembly',
    'performance',
  ]);
}

const withoutLibrary = scriptOf(SOURCE.replace(LIBRARY_ENTRIES, ''));

/** An instance is good for one Chuffed run: a second gives stray solutions. */
async function newInstance(module: WebAssembly.Module, script = withoutLibrary): Promise<Instance> {
  const messages: Message[] = [];
  let listener: Listener | undefined;
  const listen = (_event: string, given: Listener): void => void (listener = given);
  // Gives the script the module that is already compiled, whatever file it has read.
  const instantiate = async (_file: unknown, imports: WebAssembly.Imports): Promise<object> => ({
    instance: await WebAssembly.instantiate(module, imports),
  });
  const precompiled: unknown = Object.create(WebAssembly, { instantiate: { value: instantiate } });
  // Chuffed reads the clock at each dead end. One that ticks when read turns its time limit into a count.
  let ticks = 0;
  const clock = { now: () => ++ticks };
  script(require, __dirname, listen, (message: Message) => messages.push(message), precompiled, clock);
  const instance: Instance = async (data) => {
    await listener?.({ data });
    return messages.splice(0);
  };
  await instance({ wasmURL: __filename, dataURL: require.resolve('minizinc/minizinc.data') });
  return instance;
}

async function readLibraryFile(instance: Instance, path: string): Promise<string> {
  const [reply] = await instance({ readStdlibFiles: [`std/${path}`] });
  const text = reply?.files?.[`std/${path}`];
  if (typeof text !== 'string') throw new Error(`MiniZinc's library has no ${path}`);
  return text;
}

async function serve(given: CompiledSolver | undefined): Promise<void> {
  const module =
    given?.module ?? new WebAssembly.Module(readFileSync(require.resolve('minizinc/minizinc.wasm')));
  const first = await newInstance(module, given ? withoutLibrary : scriptOf(SOURCE));
  const library = given?.library ?? (await trimmedLibrary((path) => readLibraryFile(first, path)));
  if (!given) parentPort?.postMessage({ module, library } satisfies CompiledSolver);
  let next = Promise.resolve(first);
  parentPort?.on('message', ({ flatZinc, args }: SolveMessage) => {
    const files = { ...library, 'model.fzn': flatZinc };
    const request = {
      jsonStream: true,
      files,
      args: [...args, '--stdlib-dir', '/minizinc/library', 'model.fzn'],
    };
    void next.then(async (instance) => {
      parentPort?.postMessage(await instance(request));
      next = newInstance(module);
    });
  });
}

void serve(workerData as CompiledSolver | undefined);
