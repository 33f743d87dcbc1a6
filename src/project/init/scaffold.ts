import { existsSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { isDynamicPattern } from 'tinyglobby';
import { loadConfig, type ProjectConfig } from '../config';
import { shortPath } from '../files';
import { loadDataSource } from '../modules';
import { configuredFiles } from '../sources';
import { findDataSource, newDataSourceOptions } from './data-source';
import { chooseEntity, findEntities } from './entities';
import { findRunner, testCommand, testPath, type Runner } from './runner';
import { dependsOn, surveyProject, type Survey } from './survey';
import { configText, dataSourceText, scenarioText, slashed, testText } from './templates';

export interface Scaffold {
  /** Text by absolute path. */
  readonly files: ReadonlyMap<string, string>;
  /** Runs the first test, if there is one. */
  readonly testCommand?: string;
}

function seedsFolder(config: ProjectConfig, survey: Survey): string {
  // `nest build` leaves out test/, and any other top-level folder would move dist/main.js.
  if (config.file === undefined) return resolve(dependsOn(survey, '@nestjs/core') ? 'test/seeds' : 'seeds');
  const parts = (config.scenarios[0] ?? '').split('/');
  return resolve(
    config.root,
    parts
      .slice(
        0,
        parts.findIndex((part) => isDynamicPattern(part)),
      )
      .join('/'),
  );
}

/** What a project needs for a first scenario. Nothing is written yet, so a refusal leaves no half of it. */
export async function scaffold(given: {
  readonly dataSource?: string;
  readonly runner?: Runner;
}): Promise<Scaffold> {
  const survey = surveyProject();
  const config = loadConfig();
  const folder = seedsFolder(config, survey);
  const named =
    given.dataSource ?? (existsSync(config.dataSource) ? config.dataSource : findDataSource(survey));
  const existing = named === undefined ? undefined : await loadDataSource(resolve(named), 'read');
  const dataSource = existing ?? { file: join(folder, 'data-source.ts'), name: 'default', promised: false };
  const files = new Map<string, string>();
  const hasScenarios = configuredFiles(config).length > 0;
  if (config.file === undefined) {
    const seeds = hasScenarios ? 'seeds' : shortPath(folder);
    const paths = { scenarios: `${seeds}/**/*.scenario.ts`, plan: `${seeds}/plan.json` };
    const text = configText({ dataSource: relative('.', dataSource.file), ...paths });
    files.set(resolve('typeorm-scenarios.config.cjs'), text);
  }
  if (existing && hasScenarios) return { files };

  const entities = await findEntities(survey);
  const entity = chooseEntity(entities, existing?.value);
  if (!existing)
    files.set(dataSource.file, dataSourceText(dataSource.file, newDataSourceOptions(survey), entities));
  if (hasScenarios) return { files };

  const name = basename(entity.file)
    .replace(/\..*/, '')
    .replace(/[^\w-]/g, '-');
  const runner = given.runner ?? findRunner(survey);
  const scenarioFile = join(folder, `${name}.scenario.ts`);
  const testFile = resolve(testPath(survey, runner, `${name}.scenario`));
  files.set(scenarioFile, scenarioText(scenarioFile, entity));
  files.set(testFile, testText(testFile, { runner, dataSource, entity, scenarioFile }));
  return { files, testCommand: testCommand(runner, slashed(shortPath(testFile))) };
}
