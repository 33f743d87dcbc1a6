import { pathToFileURL } from 'node:url';
import type { DataSource } from 'typeorm';
import { isInline, isScenario, type ScenarioClass } from '../../../decorators/scenario';
import { nextEventLoopTurn } from '../../database/real-timers';
import { formatOf } from '../../project/files';
import { classOf } from '../../typeorm/identity';
import { aroundInitialize } from '../../typeorm/lifecycle';
import { filesOf } from './edits';

/** Loads a module as a test file's own imports are loaded. */
export type Importer = (file: string) => Promise<unknown>;

function scenariosIn(exported: unknown): ScenarioClass[] {
  return [exported, ...Object.values(Object(exported) as object)].filter(isScenario);
}

/** The loader that gave the tests this scenario. Any other would make second copies of the entities. */
function loaderOf(scenario: ScenarioClass, runners: Importer | undefined): Importer | undefined {
  const [file] = filesOf(scenario);
  if (file === undefined) return undefined;
  const module = require.cache[file];
  if (isInline(scenario) ? module && !runners : scenariosIn(module?.exports).includes(scenario))
    return async (each) => require(each);
  return runners ?? (formatOf(file) === 'module' ? (each) => import(pathToFileURL(each).href) : undefined);
}

/**
 * No test has asked for the module, and one that initializes a data source as it loads may drop or synchronize a
 * schema. Such a call is never carried out. The module then counts as exporting nothing, and is forgotten.
 */
async function loadWithoutConnecting(file: string, load: Importer, dataSource: DataSource): Promise<unknown> {
  const loadedBefore = new Set(Object.keys(require.cache));
  let unhook = (): void => undefined;
  const connecting = new Promise<undefined>((notice) => {
    unhook = aroundInitialize(classOf(dataSource), () => new Promise(() => notice(undefined)));
  });
  // The turn of the event loop covers a call that follows an `await`.
  const loading = load(file).finally(nextEventLoopTurn);
  const exported = await Promise.race([connecting, loading]).finally(unhook);
  if (exported === undefined)
    for (const each of Object.keys(require.cache)) if (!loadedBefore.has(each)) delete require.cache[each];
  return exported;
}

/**
 * The scenarios of these files, loaded into the test process. Undefined unless they turn out to include the very
 * classes that the tests use.
 */
export async function loadAllScenarios(
  files: readonly string[],
  used: readonly ScenarioClass[],
  dataSource: DataSource,
  runners: Importer | undefined,
): Promise<ScenarioClass[] | undefined> {
  const load = used[0] && loaderOf(used[0], runners);
  if (!load) return undefined;
  const all = new Set<ScenarioClass>();
  for (const file of files) {
    const found = scenariosIn(await loadWithoutConnecting(file, load, dataSource));
    if (found.length === 0) return undefined;
    for (const scenario of found) all.add(scenario);
  }
  return used.every((scenario) => all.has(scenario) || isInline(scenario)) ? [...all] : undefined;
}
