import { readdirSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { InputError, type Problem } from '../model/problem';
import { didYouMean } from '../read/suggest';
import type { ProjectConfig } from './config';
import { isJson } from './files';
import { glob, isGlob } from './globs';

const IN_A_FOLDER = '**/*.scenario.{ts,mts,cts,js,mjs,cjs}';

function tidy(files: readonly string[], plan: string): string[] {
  return [...new Set(files)].filter((file) => file !== plan).sort();
}

/** The files that the config's globs match, which may be none. */
export function configuredFiles({ scenarios, root, plan }: ProjectConfig): string[] {
  return tidy(glob(scenarios, root), plan);
}

function expand(argument: string): string[] {
  const found = statSync(argument, { throwIfNoEntry: false });
  if (found) return found.isDirectory() ? glob([IN_A_FOLDER], argument) : [resolve(argument)];
  return isGlob(argument) ? glob([argument], process.cwd()) : [];
}

function unmatched(argument: string): Problem {
  const folder = dirname(argument);
  const neighbours = statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(folder) : [];
  const others = neighbours.filter((name) => name !== basename(argument)).map((name) => join(folder, name));
  return { cause: `No scenario or model file matches ${argument}.`, fix: didYouMean(argument, others) };
}

/** The files, folders and globs of a command line as sorted absolute paths; with none, the config's. */
export function sourceFiles(given: readonly string[], config: ProjectConfig): string[] {
  const matches = given.map(expand);
  const problems = given.filter((_, at) => matches[at]?.length === 0).map(unmatched);
  if (problems.length > 0) throw new InputError(problems);
  const files = given.length > 0 ? tidy(matches.flat(), config.plan) : configuredFiles(config);
  if (files.length > 0) return files;
  const cause = `No scenario or model file matches ${(given.length > 0 ? given : config.scenarios).join(', ')}.`;
  const fix = 'Name the files, set `scenarios` in the config, or run `typeorm-scenarios init`.';
  throw new InputError([{ cause, fix }]);
}

export function isModelFile(file: string): boolean {
  return isJson(file);
}
