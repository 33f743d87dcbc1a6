import { spawnSync } from 'node:child_process';
import { join } from 'node:path';

export interface Measured {
  readonly seconds: number;
  readonly megabytes: number;
  readonly stdout: string;
  readonly stderr: string;
}

const CLI = join(__dirname, '../dist/src/cli/main.js');
const RUNS = 3;
/** A command that takes longer than this is not repeated. */
const LONG_SECONDS = 30;

function runOnce(args: readonly string[], cwd: string): Measured {
  const start = performance.now();
  const { status, output } = spawnSync(process.execPath, ['-r', join(__dirname, 'peak.cjs'), CLI, ...args], {
    cwd,
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    env: { ...process.env, NODE_DEBUG: 'typeorm-scenarios' },
    encoding: 'utf8',
    maxBuffer: 2 ** 30,
  });
  const [, stdout, stderr, peak] = output;
  // 1 says that some case has no state, which the tables show.
  if (status !== 0 && status !== 1) throw new Error(`${args.join(' ')} failed:\n${stderr}`);
  const seconds = (performance.now() - start) / 1000;
  return { seconds, megabytes: Number(peak) / 1024, stdout: stdout ?? '', stderr: stderr ?? '' };
}

/** The median run of the built command, as a whole process. `prepare` comes before each run. */
export function measure(args: readonly string[], cwd: string, prepare?: () => void): Measured {
  const runs: Measured[] = [];
  while (runs.length < RUNS && (runs[0]?.seconds ?? 0) < LONG_SECONDS) {
    prepare?.();
    runs.push(runOnce(args, cwd));
  }
  return runs.toSorted((a, b) => a.seconds - b.seconds)[runs.length >> 1] as Measured;
}

export function solverCalls({ stderr }: Measured): number {
  return stderr.split('\n').filter((line) => line.includes('.mzn: ')).length;
}
