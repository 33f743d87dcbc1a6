import { fork, type ChildProcess } from 'node:child_process';
import type { Command, Reply } from './warm-process';
import type { Run } from './project';

/** In milliseconds. Without it, a command that hangs would hold up every later one. */
const COMMAND_LIMIT = 240_000;

let idleHost: ChildProcess | undefined;
let previous: Promise<unknown> = Promise.resolve();

function startHost() {
  return fork(require.resolve('./warm-process'), {
    execArgv: ['--single-threaded-gc', '--require', require.resolve('./register.cjs')],
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
}

async function send(command: Command): Promise<Run> {
  const host = idleHost ?? startHost();
  idleHost = undefined;
  const watchdog = setTimeout(() => host.kill('SIGKILL'), COMMAND_LIMIT);
  host.ref();
  host.channel?.ref();
  const { reusable, ...run } = await new Promise<Reply>((resolve, reject) => {
    host.once('message', resolve).once('error', reject);
    host.once('exit', (code, signal) =>
      reject(new Error(`The command's host ended with ${code ?? signal}.`)),
    );
    host.send(command);
  }).finally(() => {
    clearTimeout(watchdog);
    for (const event of ['message', 'error', 'exit']) host.removeAllListeners(event);
  });
  // An idle host does not keep the tests running, and ends when they do.
  host.unref();
  host.channel?.unref();
  if (reusable) idleHost = host;
  else host.kill('SIGKILL');
  return run;
}

/** Runs a command in the process of warm-process.ts, which the tests of one mocha worker share. */
export function runInHost(command: Command): Promise<Run> {
  const run = previous.then(() => send(command));
  previous = run.catch(() => undefined);
  return run;
}
