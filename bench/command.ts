import { spawnSync } from 'node:child_process';
import { join } from 'node:path';

export interface Measured {
  readonly seconds: number;
  readonly megabytes: number;
  readonly status: number;
  readonly stdout: string;
  readonly stderr: string;
}

/** A run of Node. `prepare` comes before each repetition. */
export interface Command {
  readonly args: readonly string[];
  readonly cwd: string;
  readonly prepare?: () => void;
}

/** Short runs vary the most, so they are repeated more often. */
function roundsFor(first: readonly Measured[]): number {
  const longest = Math.max(...first.map(({ seconds }) => seconds));
  return longest > 30 ? 1 : longest > 4 ? 3 : 7;
}

/** The command line of the package that is built in `checkout`. */
export function cli(checkout: string, args: readonly string[], cwd = checkout): Command {
  return { args: [join(checkout, 'dist/src/cli/main.js'), ...args], cwd };
}

export function runOnce({ args, cwd, prepare }: Command): Measured {
  prepare?.();
  const start = performance.now();
  const { status, output } = spawnSync(process.execPath, ['-r', join(__dirname, 'peak.cjs'), ...args], {
    cwd,
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    env: { ...process.env, NODE_DEBUG: 'typeorm-scenarios', CI: undefined, DATABASE_URL: undefined },
    encoding: 'utf8',
    maxBuffer: 2 ** 30,
  });
  const seconds = (performance.now() - start) / 1000;
  const [stdout, stderr] = [output[1] ?? '', output[2] ?? ''];
  // 1 says that some case has no state, which the tables show.
  if (status !== 0 && status !== 1) throw new Error(`${args.join(' ')} failed:\n${stdout}${stderr}`);
  return { seconds, megabytes: Number(output[3]) / 1024, status, stdout, stderr };
}

/** Each command's median run, as a whole process. They take turns, so that a change in the machine's load hits all. */
export function measure<Commands extends readonly Command[]>(
  ...commands: Commands
): { [At in keyof Commands]: Measured } {
  const first = commands.map(runOnce);
  const rounds = [first];
  while (rounds.length < roundsFor(first)) rounds.push(commands.map(runOnce));
  const median = (at: number): Measured | undefined =>
    rounds.flatMap((round) => round[at] ?? []).sort((a, b) => a.seconds - b.seconds)[rounds.length >> 1];
  return commands.map((_, at) => median(at)) as { [At in keyof Commands]: Measured };
}

export function solverCalls({ stderr }: Measured): number {
  return stderr.split('\n').filter((line) => line.includes('.mzn: ')).length;
}

export function secondsOf({ seconds }: Measured): number {
  return Number(seconds.toFixed(2));
}
