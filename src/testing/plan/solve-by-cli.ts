import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { realNow } from '../../database/real-timers';
import type { ProjectConfig } from '../../project/config';
import { shortPath } from '../../project/files';
import { say } from '../../terminal/output';
import { withLockSync } from '../lock';
import { datePlan } from './edits';

export function hasDataSourceFile(config: ProjectConfig): boolean {
  return existsSync(config.dataSource);
}

export function announceSolving({ plan }: ProjectConfig): void {
  say(`Bringing ${shortPath(plan)} up to date.`);
}

function solveArguments({ file }: ProjectConfig): string[] {
  const program = join(dirname(require.resolve('typeorm-scenarios')), 'cli', 'solve-for-tests.js');
  return file === undefined ? [program] : [program, file];
}

/**
 * Solves in a process of its own, which reads the project as the command does, whatever the tests have set up.
 * Of several workers that wait their turn, only the first finds it `needed`. Returns what the command said.
 */
export function solveByCli(config: ProjectConfig, needed: () => boolean): string {
  let said = '';
  withLockSync(config.plan, () => {
    if (!needed()) return;
    announceSolving(config);
    const started = realNow();
    const { status, stderr, error } = spawnSync(process.execPath, solveArguments(config), {
      encoding: 'utf8',
      maxBuffer: Infinity,
      stdio: ['ignore', 'ignore', 'pipe'],
      // Jest's own variable would keep the command from compiling a config written in TypeScript.
      env: { ...process.env, JEST_WORKER_ID: undefined },
    });
    said = error?.message ?? stderr.trim();
    if (status === 0 && existsSync(config.plan)) datePlan(config, started);
  });
  return said;
}
