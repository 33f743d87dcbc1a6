import { existsSync, readdirSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { InputError } from '../model/problem';
import { checkConfig, type Config } from './config-schema';
import { isJson, isTypeScript, readText, shortPath } from './files';
import { loadFailure } from './load-failure';
import type { EntityOptions } from '../read/entities';

export const CONFIG_NAMES = ['cjs', 'js', 'mjs', 'ts', 'cts', 'mts', 'json'].map(
  (extension) => `typeorm-scenarios.config.${extension}`,
);

/** A config with its defaults, and with absolute paths. */
export interface ProjectConfig extends Omit<Config, 'dataSource' | 'scenarios' | 'plan'> {
  /** The config file, if there is one. */
  readonly file: string | undefined;
  /** The folder that `scenarios` are relative to. */
  readonly root: string;
  readonly dataSource: string;
  readonly scenarios: readonly string[];
  readonly plan: string;
}

/** Takes an extension in any case, as Windows and macOS do, so that a project means the same everywhere. */
export function configFilesHere(): string[] {
  const exact = CONFIG_NAMES.filter((name) => existsSync(name));
  if (exact.length > 0) return exact;
  return readdirSync('.').filter((name) => CONFIG_NAMES.includes(name.toLowerCase()));
}

function findConfigFile(): string | undefined {
  const [file, other] = configFilesHere();
  if (other === undefined) return file;
  throw new InputError([{ cause: `There are two config files, ${file} and ${other}.`, fix: 'Keep one.' }]);
}

function requireFile(file: string): unknown {
  if (isJson(file)) return JSON.parse(readText(file));
  // Jest compiles whatever is required in a test, and hooks have no effect there.
  if (!isTypeScript(file) || process.env.JEST_WORKER_ID !== undefined) return require(file);
  const { requireTypeScript } = require('./typescript/hooks') as typeof import('./typescript/hooks');
  return requireTypeScript(file);
}

function readConfig(file: string): Config {
  if (!existsSync(file)) {
    throw new InputError([{ place: { file: shortPath(file) }, cause: 'There is no such config file.' }]);
  }
  let exported: unknown;
  try {
    exported = requireFile(file);
  } catch (error) {
    throw loadFailure(file, error);
  }
  return checkConfig((exported as { default?: unknown } | null)?.default ?? exported, shortPath(file));
}

/** Reads the given config file, or the one in the working folder. Throws `InputError`. */
export function loadConfig(path: string | undefined = findConfigFile()): ProjectConfig {
  const file = path === undefined ? undefined : resolve(path);
  const config = file === undefined ? {} : readConfig(file);
  const root = file === undefined ? process.cwd() : dirname(file);
  return {
    ...config,
    file,
    root,
    dataSource: resolve(root, config.dataSource ?? 'ormconfig.ts'),
    scenarios: [config.scenarios ?? 'seeds/**/*.scenario.ts'].flat(),
    plan: resolve(root, config.plan ?? 'seeds/plan.json'),
    ...(config.envPath !== undefined && { envPath: resolve(root, config.envPath) }),
  };
}

/** The options that say how entities are read. */
export function entityOptionsOf({ columns, keep, extend }: Config): EntityOptions {
  return { columns, keep, extend };
}
