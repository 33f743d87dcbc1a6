import { existsSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import type { DataSource } from 'typeorm';
import { isScenario, type ScenarioClass } from '../../decorators/scenario';
import { InputError } from '../model/problem';
import { formatOf, shortPath } from './files';
import { loadFailure } from './load-failure';
import { hookImport, hookRequire } from './typescript/hooks';

function refusal(file: string, cause: string, fix: string): InputError {
  return new InputError([{ place: { file: shortPath(file) }, cause, fix }]);
}

/** The module itself and each of its exports, with promises settled. */
async function exportsOf(file: string): Promise<unknown[]> {
  try {
    const isModule = formatOf(file) === 'module';
    (isModule ? hookImport : hookRequire)();
    const loaded: unknown = await (isModule ? import(pathToFileURL(file).href) : require(file));
    return [loaded, ...(await Promise.all(Object.values(loaded ?? {})))];
  } catch (error) {
    throw loadFailure(file, error);
  }
}

/** TypeORM's own test, which also holds across copies of TypeORM. */
function isDataSource(value: unknown): value is DataSource {
  return Reflect.get(Object(value), '@instanceof') === Symbol.for('DataSource');
}

/** The one DataSource that a module exports, under any name, perhaps as a promise. */
export async function loadDataSource(file: string): Promise<DataSource> {
  if (!existsSync(file)) {
    const fix = 'Name yours with -d or with `dataSource` in the config, or run `typeorm-scenarios init`.';
    throw refusal(file, 'There is no such data source file.', fix);
  }
  const [found, another] = new Set((await exportsOf(file)).filter(isDataSource));
  if (!found)
    throw refusal(file, 'It exports no DataSource.', 'Add: export default new DataSource(options);');
  if (another) throw refusal(file, 'It exports several DataSources.', 'Name a file that exports only one.');
  return found;
}

async function loadScenarios(file: string): Promise<ScenarioClass[]> {
  const found = (await exportsOf(file)).filter(isScenario);
  if (found.length > 0) return found;
  throw refusal(file, 'It exports no scenario.', 'Export a class that is marked with @Scenario().');
}

/** Throws `InputError` with the mistakes of every module. */
export async function loadModules(
  dataSourceFile: string,
  scenarioFiles: readonly string[],
): Promise<{ dataSource: DataSource; scenarios: ScenarioClass[] }> {
  const failures: InputError[] = [];
  const collect = (error: unknown): undefined => {
    if (!(error instanceof InputError)) throw error;
    failures.push(error);
  };
  const dataSource = await loadDataSource(dataSourceFile).catch(collect);
  const scenarios: ScenarioClass[] = [];
  for (const file of scenarioFiles) scenarios.push(...((await loadScenarios(file).catch(collect)) ?? []));
  if (dataSource && failures.length === 0) return { dataSource, scenarios: [...new Set(scenarios)] };
  const all = new InputError(failures.flatMap((failure) => failure.problems));
  throw Object.assign(all, { cause: failures.find((failure) => failure.cause)?.cause });
}
