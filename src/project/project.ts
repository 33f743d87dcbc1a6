import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { AccessMode } from '../database/connect';
import type { Model } from '../model/case';
import { InputError } from '../model/problem';
import type { Suite } from '../read/suite';
import { entityOptionsOf, loadConfig, type ProjectConfig } from './config';
import { shortPath } from './files';
import { configuredFiles, isModelFile, sourceFiles } from './sources';
import type { InlineCase } from '../read/scenarios/inline';
import { blamingUnsetVariables, loadEnvFile, loadEnvOf } from './environment';
import { inlineCasesOf } from './inline-cases';

/** What a command line says about where the project is. */
export interface ProjectFlags {
  readonly files: readonly string[];
  readonly dataSource?: string;
  readonly config?: string;
  readonly plan?: string;
  readonly envPath?: string;
}

export interface Project {
  /** With the flags applied. */
  readonly config: ProjectConfig;
  readonly model: Model;
  /** Absent for model files with tables of their own, which need no data source. */
  readonly suite?: Suite;
  /**
   * How the files that were read relate to the plan: they are `all` of the project's, or were `named`
   * on the command line, or they leave out `some` of the files that the project's own plan is for.
   */
  readonly coverage: 'all' | 'named' | 'some';
  /** The recordings of inline cases that the plan is to keep. */
  readonly inline: readonly InlineCase[];
  close(): Promise<void>;
}

export interface OpenOptions {
  /** Opens the data source, even for model files with tables of their own. */
  readonly database?: AccessMode;
  /** If the files are among the project's own and it has a plan, reads the others too. */
  readonly wholePlan?: boolean;
  /** The command leaves the plan alone, so files that are named are all that it is about. */
  readonly withoutPlan?: boolean;
}

function chooseFiles(
  given: readonly string[],
  config: ProjectConfig,
  isOwnPlan: boolean,
  { wholePlan }: OpenOptions,
  hasInlineCases: boolean,
): { files: string[]; coverage: Project['coverage'] } {
  const files = given.length === 0 && hasInlineCases ? configuredFiles(config) : sourceFiles(given, config);
  if (given.length === 0) return { files, coverage: 'all' };
  const own = isOwnPlan && existsSync(config.plan) ? configuredFiles(config) : [];
  const [named, configured] = [new Set(files), new Set(own)];
  if (own.every((file) => named.has(file))) return { files, coverage: 'named' };
  if (wholePlan && files.every((file) => configured.has(file))) return { files: own, coverage: 'all' };
  return { files, coverage: 'some' };
}

async function openSuite(
  files: readonly string[],
  config: ProjectConfig,
  access: AccessMode,
  inline: readonly InlineCase[],
): Promise<Pick<Project, 'model' | 'suite' | 'close'>> {
  const { loadModules } = require('./modules') as typeof import('./modules');
  const { connectOnce } = require('./connections') as typeof import('./connections');
  const { readSuite } = require('../read/suite') as typeof import('../read/suite');
  const { pendingMigrations } = require('./migrations') as typeof import('./migrations');
  const modules = files.filter((file) => !isModelFile(file));
  const { dataSource, scenarios } = await loadModules(config.dataSource, modules, access);
  const connection = await blamingUnsetVariables(config.dataSource, () => connectOnce(dataSource, access));
  try {
    const modelFiles = files.filter(isModelFile).map(shortPath);
    const suite = await readSuite({
      dataSource,
      scenarios,
      modelFiles,
      inline,
      ...entityOptionsOf(config),
    });
    const warnings = [...(await pendingMigrations(dataSource)), ...connection.warnings, ...suite.warnings];
    return { model: suite.model, suite: { ...suite, warnings }, close: () => connection.close() };
  } catch (error) {
    await connection.close();
    throw error;
  }
}

async function standaloneModel(files: readonly string[]): Promise<Model | undefined> {
  if (files.length === 0 || !files.every(isModelFile)) return undefined;
  const { bringsTables, readModelFiles } =
    require('../read/model-file') as typeof import('../read/model-file');
  const paths = files.map(shortPath);
  return (await bringsTables(paths)) ? readModelFiles(paths) : undefined;
}

/** The config as its file has it, and with the flags applied. It loads the env file too. */
export function configFor(
  flags: Omit<ProjectFlags, 'files'>,
): Record<'configured' | 'config', ProjectConfig> {
  loadEnvFile(flags.envPath);
  const configured = loadConfig(flags.config);
  if (flags.envPath === undefined) loadEnvOf(configured);
  const config = {
    ...configured,
    dataSource: resolve(flags.dataSource ?? configured.dataSource),
    plan: resolve(flags.plan ?? configured.plan),
  };
  return { configured, config };
}

/** Reads the config, the data source and the cases. TypeORM and TypeScript load only if they are needed. */
export async function openProject(flags: ProjectFlags, options: OpenOptions = {}): Promise<Project> {
  const { configured, config } = configFor(flags);
  const recorded = inlineCasesOf(config);
  const { files, coverage } = chooseFiles(
    flags.files,
    config,
    config.plan === configured.plan,
    options,
    recorded.length > 0,
  );
  const isAboutPlan = coverage === 'all' || (coverage === 'named' && !options.withoutPlan);
  const inline = isAboutPlan ? recorded : [];
  const model = options.database || inline.length > 0 ? undefined : await standaloneModel(files);
  if (model) return { config, coverage, model, inline: recorded, close: () => Promise.resolve() };
  return {
    config,
    coverage,
    inline: recorded,
    ...(await openSuite(files, config, options.database ?? 'read', inline)),
  };
}

/** For a project that was opened with `Needs.database`, or that must have been read from entities. */
export function suiteOf({ suite }: Project): Suite {
  if (suite) return suite;
  throw new InputError([
    { cause: 'This needs a data source, and the model files bring tables of their own.' },
  ]);
}
