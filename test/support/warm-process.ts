/**
 * A process that runs the built command line and mocha many times, one command after another. A new process spends
 * most of its time loading and warming up the same code, which stays warm here. Each command still gets its own copy
 * of our modules, of the project's and of TypeORM.
 */
import { readFileSync } from 'node:fs';
import Module from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Run } from './project';
import { forgetModules, reuseCompiledModules, shareDeclarations } from './warm-modules';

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
    ...[globalThis, Date, Error, Module, Module.prototype, require.extensions].map(remember),
    ...[process, process.stdout, process.stderr].map(rememberListeners),
    forgetModules,
    () => Reflect.deleteProperty(process.stderr, Symbol.for('typeorm-scenarios.warnings')),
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

  const ownListeners = process.listenerCount('exit');
  const ended = await new Promise<Run>((resolve) => {
    const exit = (code = process.exitCode) => {
      // mocha sets its code only now.
      process.exitCode = code;
      for (const listener of process.listeners('exit').slice(ownListeners)) listener(Number(code ?? 0));
      resolve({ code: Number(process.exitCode ?? 0), ...output });
    };
    Object.assign(process, { exit });
    require(main);
    // After the command's own listener, which may set the code.
    process.once('beforeExit', () => exit());
  });
  for (const each of undo) each();
  return { ...ended, reusable: await becomesIdle() };
}

delete require.extensions['.ts'];
reuseCompiledModules();
shareDeclarations();
Module.register = () => {
  throw new Error('Node cannot unload ES modules, so run this command in a new process.');
};
process.on('message', (command: Command) => {
  // So that the event loop runs empty if the command waits for nothing.
  process.channel?.unref();
  void run(command).then((reply) => {
    process.channel?.ref();
    process.send?.(reply);
  });
});
