import { spawnSync } from 'node:child_process';
import { existsSync, statSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { declaredMethods, declaredScenario, type ScenarioClass } from '../../../decorators/scenario';
import { realNow } from '../../database/real-timers';
import type { ProjectConfig } from '../../project/config';
import { shortPath } from '../../project/files';
import { say } from '../../report/terminal';
import { withLockSync } from '../lock';
import { isCI } from './stored';

/** The configs that this process has solved for an edited file. */
const refreshed = new WeakSet<ProjectConfig>();

export function hasDataSourceFile(config: ProjectConfig): boolean {
  return existsSync(config.dataSource);
}

function solveArguments({ file }: ProjectConfig): string[] {
  const program = join(dirname(require.resolve('typeorm-scenarios')), 'cli', 'solve-for-tests.js');
  return file === undefined ? [program] : [program, file];
}

/**
 * Solves in a process of its own, which keeps the solver and the compiler out of this one.
 * Of several workers that wait their turn, only the first finds it `needed`. Returns what the command said.
 */
export function solveByCli(config: ProjectConfig, needed: () => boolean): string {
  let said = '';
  withLockSync(config.plan, () => {
    if (!needed()) return;
    say(`Bringing ${shortPath(config.plan)} up to date.`);
    const started = realNow() / 1000;
    const { status, stderr, error } = spawnSync(process.execPath, solveArguments(config), {
      encoding: 'utf8',
      maxBuffer: Infinity,
      stdio: ['ignore', 'ignore', 'pipe'],
      // Jest's own variable would keep the command from compiling a config written in TypeScript.
      env: { ...process.env, JEST_WORKER_ID: undefined },
    });
    said = error?.message ?? stderr.trim();
    if (status === 0 && existsSync(config.plan)) utimesSync(config.plan, started, started);
  });
  return said;
}

function changedAt(file: string | undefined): number {
  return (file === undefined ? undefined : statSync(file, { throwIfNoEntry: false })?.mtimeMs) ?? 0;
}

/**
 * Runners want a flow's paths before any hook has opened the database, so they come from the plan.
 * If the flow may have changed since, the plan is solved first.
 */
export function solveIfEdited(config: ProjectConfig, scenario: ScenarioClass): void {
  if (isCI() || !hasDataSourceFile(config)) return;
  const places = [declaredScenario(scenario), ...declaredMethods(scenario)].map((each) => each?.place.file);
  const edited = Math.max(...[...new Set(places)].map(changedAt));
  const needed = (): boolean => changedAt(config.plan) <= Math.min(edited, realNow());
  if (refreshed.has(config) || !needed()) return;
  refreshed.add(config);
  solveByCli(config, needed);
}
