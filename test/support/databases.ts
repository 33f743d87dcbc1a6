import 'reflect-metadata';
import { randomBytes } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DataSource, type DataSourceOptions } from 'typeorm';
import type { DialectName } from '../../src/model/semantics';

type Settings = Partial<Omit<DataSourceOptions, 'type'>> & Record<string, unknown>;

/** An empty database of its own. */
export interface Scratch {
  readonly dialect: DialectName;
  /** Plain data, so it can be handed to another process. */
  readonly options: DataSourceOptions;
  /** A new data source on it, not yet connected. `drop` disconnects it. */
  dataSource(settings?: Settings): DataSource;
  /** The same, connected and by default synchronized. */
  open(settings?: Settings): Promise<DataSource>;
  drop(): Promise<void>;
}

const SERVERS = { postgres: 'TEST_POSTGRES_URL', mysql: 'TEST_MYSQL_URL' } as const;

function isAvailable(server: keyof typeof SERVERS) {
  if (process.env[SERVERS[server]]) return true;
  if (process.env.TEST_REQUIRE_SERVERS) throw new Error(`TEST_REQUIRE_SERVERS needs ${SERVERS[server]}`);
  return false;
}

const ALL_DIALECTS = ['sqlite', 'postgres', 'mysql'] as const;

/** SQLite, and each server whose URL is set. */
export const DIALECTS: readonly DialectName[] = ALL_DIALECTS.filter(
  (dialect) => dialect === 'sqlite' || isAvailable(dialect),
);

/**
 * Runs a `describe` for each dialect, which is pending where the server's URL is not set.
 * CI picks the tests of a server by the "(dialect)" that this adds to the title.
 */
export function describeDialects(
  title: string,
  body: (dialect: DialectName) => void,
  dialects: readonly DialectName[] = ALL_DIALECTS,
) {
  for (const dialect of ALL_DIALECTS.filter((each) => dialects.includes(each))) {
    (DIALECTS.includes(dialect) ? describe : describe.skip)(`${title} (${dialect})`, () => body(dialect));
  }
}

async function createFile() {
  const folder = await mkdtemp(join(tmpdir(), 'scenarios-'));
  const file = join(folder, 'test.sqlite');
  const type = process.env.TEST_SQLITE_DRIVER || 'sqljs';
  const options = type === 'sqljs' ? { type, location: file, autoSave: true } : { type, database: file };
  return { options, remove: () => rm(folder, { recursive: true, force: true }) };
}

async function createOnServer(type: keyof typeof SERVERS) {
  const server = process.env[SERVERS[type]] ?? '';
  const run = async (sql: string) => {
    const admin = await new DataSource({ type, url: server }).initialize();
    await admin.query(sql).finally(() => admin.destroy());
  };
  const name = `scenarios_${randomBytes(6).toString('hex')}`;
  await run(`CREATE DATABASE ${name}`);
  const url = new URL(server);
  url.pathname = name;
  return {
    // TypeORM 0.3 would otherwise call spatial functions that MySQL 8 does not have.
    options: { type, url: url.href, ...(type === 'mysql' && { legacySpatialSupport: false }) },
    remove: () => run(`DROP DATABASE ${name}${type === 'postgres' ? ' WITH (FORCE)' : ''}`),
  };
}

export async function createScratch(dialect: DialectName): Promise<Scratch> {
  const { options, remove } = await (dialect === 'sqlite' ? createFile() : createOnServer(dialect));
  const made: DataSource[] = [];
  const dataSource = (settings: Settings = {}) => {
    const source = new DataSource({ ...options, ...settings } as DataSourceOptions);
    made.push(source);
    return source;
  };
  return {
    dialect,
    options: options as DataSourceOptions,
    dataSource,
    open: (settings) => dataSource({ synchronize: true, ...settings }).initialize(),
    async drop() {
      for (const source of made) if (source.isInitialized) await source.destroy();
      await remove();
    },
  };
}

/** `dialect` can be read at once; the rest only inside tests and hooks. */
export interface TestDatabase {
  readonly dialect: DialectName;
  readonly dataSource: DataSource;
  readonly scratch: Scratch;
}

export interface Setup {
  readonly entities?:
    | DataSourceOptions['entities']
    | ((dialect: DialectName) => DataSourceOptions['entities']);
  /** More options for the data source. */
  readonly options?: Settings;
  /** The databases that have the feature. Default: all. */
  readonly dialects?: readonly DialectName[];
  /** A new database for each test, instead of one for the block. */
  readonly fresh?: boolean;
}

/** The same as `describeDialects`, in a scratch database that has the entities' tables. */
export function describeDatabases(title: string, setup: Setup, body: (database: TestDatabase) => void) {
  const inScratch = (dialect: DialectName) => {
    const database = { dialect } as { dialect: DialectName; dataSource: DataSource; scratch: Scratch };
    (setup.fresh ? beforeEach : before)(async () => {
      const entities = typeof setup.entities === 'function' ? setup.entities(dialect) : setup.entities;
      database.scratch = await createScratch(dialect);
      database.dataSource = await database.scratch.open({ entities, ...setup.options });
    });
    body(database);
    // Last, so that the body's own hooks still have the database.
    (setup.fresh ? afterEach : after)(() => database.scratch.drop());
  };
  describeDialects(title, inScratch, setup.dialects);
}
