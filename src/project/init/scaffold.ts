import { existsSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { loadConfig, type ProjectConfig } from '../config';
import { shortPath, slashed } from '../files';
import { isGlob, withSlashes } from '../globs';
import { loadDataSource } from '../modules';
import { configuredFiles } from '../sources';
import { findDataSource, newDataSourceOptions } from './data-source';
import { chooseEntity, entitiesOf, findEntities, missesSources } from './entities';
import { findRunner, needsMochaSettings, testCommand, testPath, type RunnerName } from './runner';
import { dependsOn, findEnvFile, readProjectFacts, type ProjectFacts } from './project-facts';
import {
  configText,
  dataSourceText,
  MOCHA_SETTINGS,
  NEW_CONFIG,
  optionsFrom,
  scenarioText,
  testText,
} from './templates';
import { loadEnvFile } from '../environment';

export interface Scaffold {
  /** Text by absolute path. */
  readonly files: ReadonlyMap<string, string>;
  /** Runs the first test, if there is one. */
  readonly testCommand?: string;
  /** The data source that the test runs on. */
  readonly dataSourceFile?: string;
}

export function seedsFolder(config: ProjectConfig, facts: ProjectFacts): string {
  // `nest build` leaves out test/, and any other top-level folder would move dist/main.js.
  if (config.file === undefined) return resolve(dependsOn(facts, '@nestjs/core') ? 'test/seeds' : 'seeds');
  const parts = withSlashes(config.scenarios[0] ?? '').split('/');
  return resolve(config.root, parts.slice(0, parts.findIndex(isGlob)).join('/'));
}

/** What a project needs for a first scenario. Nothing is written yet, so a refusal leaves no half of it. */
export async function scaffold(given: {
  readonly dataSource?: string;
  readonly runner?: RunnerName;
  readonly envPath?: string;
}): Promise<Scaffold> {
  const facts = readProjectFacts();
  const config = loadConfig();
  const envPath = given.envPath ?? config.envPath ?? findEnvFile(facts);
  loadEnvFile(envPath);
  const folder = seedsFolder(config, facts);
  const named =
    given.dataSource ?? (existsSync(config.dataSource) ? config.dataSource : findDataSource(facts));
  const existing = named === undefined ? undefined : await loadDataSource(resolve(named), 'read');
  const hasScenarios = configuredFiles(config).length > 0;
  const entities = existing && hasScenarios ? [] : await findEntities(facts);
  // A config that exists goes on naming its own data source.
  const canReplace = config.file === undefined && !hasScenarios && !existing?.promised;
  const usable = existing && canReplace && missesSources(existing.value, entities) ? undefined : existing;
  const dataSource = usable ?? { file: join(folder, 'data-source.ts'), name: 'default', promised: false };
  const files = new Map<string, string>();
  if (config.file === undefined) {
    const seeds = hasScenarios ? 'seeds' : shortPath(folder);
    const paths = { scenarios: `${seeds}/**/*.scenario.ts`, plan: `${seeds}/plan.json` };
    const text = configText({
      dataSource: relative('.', dataSource.file),
      ...paths,
      ...(envPath && { envPath }),
    });
    files.set(resolve(NEW_CONFIG), text);
  }
  if (usable && hasScenarios) return { files };

  const entity = chooseEntity(usable ? entitiesOf(usable.value, entities) : entities);
  if (!usable) {
    const options = existing ? optionsFrom(existing, dataSource.file) : newDataSourceOptions(facts);
    files.set(dataSource.file, dataSourceText(dataSource.file, options, entities));
  }
  if (hasScenarios) return { files };

  const name = entity.identifier.replace(/(?<=[a-z\d])(?=[A-Z])|[^\p{L}\d]+/gu, '-').toLowerCase();
  const runner = given.runner ?? findRunner(facts);
  const scenarioFile = join(folder, `${name}.scenario.ts`);
  const testFile = resolve(testPath(facts, runner, `${name}.scenario`));
  files.set(scenarioFile, scenarioText(scenarioFile, entity));
  files.set(testFile, testText(testFile, { runner, dataSource, entity, scenarioFile }));
  if (runner === 'mocha' && needsMochaSettings(facts)) files.set(resolve('.mocharc.json'), MOCHA_SETTINGS);
  return {
    files,
    dataSourceFile: dataSource.file,
    testCommand: testCommand(facts, runner, slashed(shortPath(testFile))),
  };
}
