import { existsSync } from 'node:fs';
import { posix } from 'node:path';
import { globSync } from 'tinyglobby';
import { readText } from '../files';
import { dependsOn, type ProjectFacts } from './project-facts';

export const RUNNERS = ['jest', 'vitest', 'mocha', 'node-test'] as const;
export type RunnerName = (typeof RUNNERS)[number];

/** The runner that `npm test` starts, or else one that is installed, or else Node's own. */
export function findRunner(facts: ProjectFacts): RunnerName {
  const script = facts.manifest.scripts?.test ?? '';
  if (/\s--test\b/.test(script)) return 'node-test';
  return (
    RUNNERS.find((runner) => script.includes(runner)) ??
    RUNNERS.find((runner) => dependsOn(facts, runner)) ??
    'node-test'
  );
}

function jestSettings({ manifest }: ProjectFacts): string {
  const file = ['js', 'ts', 'cjs', 'mjs', 'json'].map((type) => `jest.config.${type}`).find(existsSync);
  return file === undefined ? JSON.stringify(manifest.jest ?? {}) : readText(file);
}

function usualFolder(runner: RunnerName, settings: string): string {
  const [, root] = /\b(?:rootDir|roots)['"]?\s*:\s*\[?\s*['"](?:<rootDir>\/)?([\w./-]+)/.exec(settings) ?? [];
  return runner === 'jest' && root !== undefined && posix.normalize(root) !== '.' ? root : 'test';
}

/** A path at which the runner finds a test: like the project's own tests, or else as its settings say. */
export function testPath(facts: ProjectFacts, runner: RunnerName, name: string): string {
  const sample = facts.tests.find(
    (file) => /^[^/]+\/.*\.(spec|test)\.\w+$/.test(file) && !file.includes('e2e'),
  );
  const settings = runner === 'jest' ? jestSettings(facts) : '';
  const folder = sample === undefined ? usualFolder(runner, settings) : posix.dirname(sample);
  const wantsSpec = sample === undefined ? settings.includes('spec') : sample.includes('.spec.');
  return posix.join(folder, `${name}.${wantsSpec ? 'spec' : 'test'}.ts`);
}

/** Mocha finds and loads no TypeScript by itself. A project that has tests or settings keeps its own way. */
export function needsMochaSettings({ manifest, tests }: ProjectFacts): boolean {
  const hasFiles = globSync(['.mocharc.*', 'test/**'], { dot: true }).length > 0;
  return !hasFiles && manifest.mocha === undefined && tests.length === 0;
}

export function testCommand({ manifest }: ProjectFacts, runner: RunnerName, file: string): string {
  // The project's own script may hold options that Jest needs, as in NestJS 12.
  const runsJest = /^[^;&|]*\bjest\b[^;&|]*$/.test(manifest.scripts?.test ?? '');
  const commands: Record<RunnerName, string> = {
    jest: runsJest ? 'npm test --' : 'npx jest',
    vitest: 'npx vitest run',
    mocha: 'npx mocha --require typeorm-scenarios/register',
    'node-test': 'node --import typeorm-scenarios/register --test',
  };
  return `${commands[runner]} ${file}`;
}
