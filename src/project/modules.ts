import { existsSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import type { DataSource } from 'typeorm';
import { isScenario, type ScenarioClass } from '../../decorators/scenario';
import type { AccessMode } from '../database/connect';
import { InputError } from '../model/problem';
import { isTypeormObject, typeormOf } from '../typeorm/identity';
import { guardInitialize } from './connections';
import { shortPath } from './files';
import { loadFailure } from './load-failure';
import { applyQueryLog } from './query-log';
import { hookImport, hookRequire, needsImport } from './typescript/hooks';
import { blamingUnsetVariables } from './environment';

function refusal(file: string, cause: string, fix: string): InputError {
  return new InputError([{ place: { file: shortPath(file) }, cause, fix }]);
}

export interface Export<Value = unknown> {
  readonly file: string;
  /** `default` also stands for the whole of `module.exports`. */
  readonly name: string;
  /** With a promise settled. */
  readonly value: Value;
  readonly promised: boolean;
}

/** Loads a TypeScript or JavaScript module. Throws `InputError` if that fails. */
export async function exportsOf(file: string): Promise<Export[]> {
  const settle = async ([name, exported]: [string, unknown]): Promise<Export> => ({
    file,
    name,
    value: await exported,
    promised: exported instanceof Promise,
  });
  try {
    const isModule = needsImport(file);
    (isModule ? hookImport : hookRequire)();
    const loaded: unknown = isModule ? await import(pathToFileURL(file).href) : require(file);
    return await Promise.all([...Object.entries(loaded ?? {}).map(settle), settle(['default', loaded])]);
  } catch (error) {
    throw loadFailure(file, error);
  }
}

async function exportedDataSource(file: string, access: AccessMode): Promise<Export<DataSource>> {
  if (!existsSync(file)) {
    const fix = 'Name yours with -d or with `dataSource` in the config, or run `typeorm-scenarios init`.';
    throw refusal(file, 'There is no such data source file.', fix);
  }
  try {
    guardInitialize(file, access);
    applyQueryLog(typeormOf(file).DataSource);
  } catch (error) {
    throw loadFailure(file, error);
  }
  const [found, ...others] = (await exportsOf(file)).filter((each): each is Export<DataSource> =>
    isTypeormObject(each.value, 'DataSource'),
  );
  if (!found)
    throw refusal(file, 'It exports no DataSource.', 'Add: export default new DataSource(options);');
  if (others.every(({ value }) => value === found.value)) return found;
  throw refusal(file, 'It exports several DataSources.', 'Name a file that exports only one.');
}

/** The one DataSource that a module exports, under any name, perhaps as a promise. */
export function loadDataSource(file: string, access: AccessMode): Promise<Export<DataSource>> {
  return blamingUnsetVariables(file, () => exportedDataSource(file, access));
}

async function loadScenarios(file: string): Promise<ScenarioClass[]> {
  const found = (await exportsOf(file)).map(({ value }) => value).filter(isScenario);
  if (found.length > 0) return found;
  throw refusal(file, 'It exports no scenario.', 'Export a class that is marked with @Scenario().');
}

/** Throws `InputError` with the mistakes of every module. */
export async function loadModules(
  dataSourceFile: string,
  scenarioFiles: readonly string[],
  access: AccessMode,
): Promise<{ dataSource: DataSource; scenarios: ScenarioClass[] }> {
  const failures: InputError[] = [];
  const collect = (error: unknown): undefined => {
    if (!(error instanceof InputError)) throw error;
    failures.push(error);
  };
  const dataSource = (await loadDataSource(dataSourceFile, access).catch(collect))?.value;
  const scenarios: ScenarioClass[] = [];
  for (const file of scenarioFiles) scenarios.push(...((await loadScenarios(file).catch(collect)) ?? []));
  if (dataSource && failures.length === 0) return { dataSource, scenarios: [...new Set(scenarios)] };
  const all = new InputError(failures.flatMap((failure) => failure.problems));
  throw Object.assign(all, { cause: failures.find((failure) => failure.cause)?.cause });
}
