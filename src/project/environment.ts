import { existsSync, statSync } from 'node:fs';
import { parseEnv } from 'node:util';
import { InputError, type Problem } from '../model/problem';
import { abridged } from '../terminal/output';
import { configFilesHere, loadConfig, type ProjectConfig } from './config';
import { readText, shortPath } from './files';

/** Variables that are set already keep their values, as they do under Node's own `--env-file`. */
export function loadEnvFile(path: string | undefined): void {
  if (path === undefined) return;
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) {
    const fix = 'Create it, or name another with --env-path or with `envPath` in the config.';
    throw new InputError([{ place: { file: shortPath(path) }, cause: 'There is no such env file.', fix }]);
  }
  for (const [name, value] of Object.entries(parseEnv(readText(path)))) process.env[name] ??= value;
}

export function isCI(): boolean {
  return !['', '0', 'false'].includes(process.env.CI?.toLowerCase() ?? '');
}

/** Under CI the config's file may be missing, since such files are seldom committed and CI sets the variables itself. */
export function loadEnvOf({ envPath }: ProjectConfig): void {
  if (!isCI() || existsSync(envPath ?? '')) loadEnvFile(envPath);
}

/** For a test process, which is about to import its data source. A config that names no env file is not loaded yet. */
export function loadConfiguredEnv(): void {
  if (configFilesHere().some((file) => readText(file).includes('envPath'))) loadEnvOf(loadConfig());
}

/** `process.env.NAME` or `process.env['NAME']` with no fallback after it, or `{ NAME } = process.env`. */
const READS =
  /process\.env(?:\.(\w+)\b|\[['"](\w+)['"]\])(?!!?\s*(?:\?|\|\||&&|[!=]=))|\{([\w\s,]+)\}\s*=\s*process\.env\b/g;

/** The module, and those of the project's own that it has loaded. */
function modulesUnder(file: string): Set<string> {
  const files = new Set([file]);
  for (const each of files)
    for (const { filename } of require.cache[each]?.children ?? [])
      if (!filename.includes('node_modules') && !filename.startsWith(__dirname)) files.add(filename);
  return files;
}

function unsetVariables(dataSourceFile: string): Problem[] {
  const texts = [...modulesUnder(dataSourceFile)]
    .filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile())
    .map(readText);
  const names = texts
    .flatMap((text) => [...text.matchAll(READS)])
    .flatMap(([, dotted, quoted, listed]) => (dotted ?? quoted ?? listed)?.match(/\w+/g) ?? []);
  const unset = [...new Set(names)].filter((name) => process.env[name] === undefined);
  if (unset.length === 0) return [];
  return [
    {
      place: { file: shortPath(dataSourceFile) },
      cause: `It reads ${abridged(unset)}, which ${unset.length > 1 ? 'are' : 'is'} not set.`,
      fix: 'If the variables are in a file, name it with --env-path, or with `envPath` in the config.',
    },
  ];
}

/** Runs what loads or connects a data source. If that fails, the error also names the unset variables that it reads. */
export async function blamingUnsetVariables<Result>(
  dataSourceFile: string,
  open: () => Promise<Result>,
): Promise<Result> {
  try {
    return await open();
  } catch (error) {
    const unset = error instanceof InputError ? unsetVariables(dataSourceFile) : [];
    if (!(error instanceof InputError) || unset.length === 0) throw error;
    throw Object.assign(new InputError([...error.problems, ...unset]), { cause: error.cause });
  }
}
