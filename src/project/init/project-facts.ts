import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import { InputError } from '../../model/problem';
import { readText } from '../files';

export interface Manifest {
  readonly scripts?: Readonly<Record<string, string>>;
  readonly dependencies?: Readonly<Record<string, string>>;
  readonly devDependencies?: Readonly<Record<string, string>>;
  readonly jest?: unknown;
  readonly mocha?: unknown;
}

/** What the project in the working folder holds. */
export interface ProjectFacts {
  readonly manifest: Manifest;
  /** Source files other than tests, from the working folder, the shallowest first. */
  readonly sources: readonly string[];
  readonly tests: readonly string[];
}

const NOT_SOURCE = ['**/node_modules/**', '**/*.d.ts', '{dist,build,out,coverage}/**'];
const TEST = /[.-](spec|test)\.[cm]?[jt]s$/;

function readManifest(): Manifest {
  if (!existsSync('package.json')) {
    throw new InputError([
      { cause: 'There is no package.json here.', fix: "Run init in your project's root." },
    ]);
  }
  try {
    return JSON.parse(readText('package.json')) as Manifest;
  } catch (error) {
    throw new InputError([{ place: { file: 'package.json' }, cause: (error as Error).message }]);
  }
}

export function readProjectFacts(): ProjectFacts {
  const manifest = readManifest();
  const depth = (file: string): number => file.split('/').length;
  const files = globSync('**/*.{ts,mts,cts,js,mjs,cjs}', { ignore: NOT_SOURCE })
    .sort()
    .sort((left, right) => depth(left) - depth(right));
  // Where there is TypeScript, JavaScript is likely to be its output.
  const sources = files.filter((file) => !TEST.test(file));
  return {
    manifest,
    sources: [
      ...sources.filter((file) => file.endsWith('ts')),
      ...sources.filter((file) => file.endsWith('js')),
    ],
    tests: files.filter((file) => TEST.test(file)),
  };
}

export function dependsOn({ manifest }: ProjectFacts, name: string): boolean {
  return name in { ...manifest.dependencies, ...manifest.devDependencies };
}

/** The absolute paths of the source files whose text matches. */
export function sourcesWith({ sources }: ProjectFacts, pattern: RegExp): string[] {
  return sources.filter((file) => pattern.test(readText(file))).map((file) => resolve(file));
}

/** How Node, dotenv, dotenv-cli, dotenvx and env-cmd are told which file to load. */
const ENV_FILE =
  /(?:--env-file(?:-if-exists)?[= ]|dotenv_config_path=|\b(?:dotenvx?|env-cmd)\b[^;&|]*? -[ef] )['"]?([^\s'"]+)/gi;

/** An env file that the project's scripts load, one for tests if there is one, and never one for production. */
export function findEnvFile({ manifest }: ProjectFacts): string | undefined {
  const found = Object.entries(manifest.scripts ?? {})
    .flatMap(([name, script]) =>
      Array.from(script.matchAll(ENV_FILE), ([, file = '']) => ({ file, use: `${name} ${file}` })),
    )
    .filter(({ file, use }) => existsSync(file) && !/prod|stag|live|deploy/i.test(use));
  return (found.find(({ use }) => /test|e2e/i.test(use)) ?? found[0])?.file;
}
