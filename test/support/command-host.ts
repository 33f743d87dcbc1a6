/**
 * A process that runs the built command line many times, one command after another. A new process spends most of
 * its time loading and warming up the compiler and the solver, which stay warm here. Each command still gets its own
 * copy of our modules, of the project's and of TypeORM.
 */
import { readFileSync } from 'node:fs';
import Module from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Run } from './project';

export interface Command {
  readonly main: string;
  readonly args: readonly string[];
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
}

export interface Reply extends Run {
  /** False if the command left a timer or a connection behind, which only ending this process removes. */
  readonly reusable: boolean;
}

/** Packages that keep nothing of one command for the next. */
const STATELESS =
  /[\\/]node_modules[\\/](typescript|zod|@faker-js|libpg-query|sql\.js|validator|libphonenumber-js|reflect-metadata|pg[\w-]*|mysql2|iconv-lite)[\\/]|\.node$/;

/** V8 reuses the machine code of a WebAssembly module for as long as one copy of it is alive. */
export const solver = new WebAssembly.Module(readFileSync(require.resolve('minizinc/minizinc.wasm')));

/** Gives a way to put an object's own properties back as they are now. */
function remember(target: object) {
  const saved = Object.getOwnPropertyDescriptors(target);
  return () => {
    for (const key of Reflect.ownKeys(target)) if (!(key in saved)) Reflect.deleteProperty(target, key);
    Object.defineProperties(target, saved);
  };
}

function rememberListeners(emitter: NodeJS.EventEmitter) {
  const listeners = () =>
    emitter
      .eventNames()
      .flatMap((event) => emitter.listeners(event).map((listener) => ({ event, listener })));
  const saved = new Set(listeners().map(({ listener }) => listener));
  return () => {
    for (const { event, listener } of listeners())
      if (!saved.has(listener)) emitter.off(event, listener as () => void);
  };
}

function forgetModules() {
  for (const file of Object.keys(require.cache)) if (!STATELESS.test(file)) delete require.cache[file];
  Object.assign(Module, { _pathCache: Object.create(null) });
  module.children.length = 0;
}

/** Whether nothing but the test's channel is left in the event loop, once closing connections have closed. */
async function becomesIdle() {
  for (let tries = 0; tries < 20; tries++) {
    await sleep(2);
    if (process.getActiveResourcesInfo().length === 0) return true;
  }
  return false;
}

async function run({ main, args, cwd, env }: Command): Promise<Reply> {
  const undo = [
    ...[globalThis, Module, Module.prototype, require.extensions].map(remember),
    ...[process, process.stdout, process.stderr].map(rememberListeners),
    forgetModules,
  ];
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    process[name].write = (text: string | Uint8Array, ...rest: unknown[]) => {
      output[name] += Buffer.from(text).toString();
      const done = rest.at(-1);
      if (typeof done === 'function') process.nextTick(done);
      return true;
    };
  }
  process.chdir(cwd);
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
  Object.assign(process, { argv: [process.execPath, main, ...args], exitCode: undefined });
  process.setSourceMapsEnabled(false);

  const ended = await new Promise<Run>((resolve) => {
    const exit = (code = process.exitCode) => resolve({ code: Number(code ?? 0), ...output });
    Object.assign(process, { exit });
    require(main);
    // After the command's own listener, which may set the code.
    process.once('beforeExit', () => exit());
  });
  for (const each of undo) each();
  return { ...ended, reusable: await becomesIdle() };
}

delete require.extensions['.ts'];
Module.register = () => {
  throw new Error('Node cannot unload ES modules, so run this command with `spawnCli`.');
};
process.on('message', (command: Command) => {
  // So that the event loop runs empty if the command waits for nothing.
  process.channel?.unref();
  void run(command).then((reply) => {
    process.channel?.ref();
    process.send?.(reply);
  });
});
