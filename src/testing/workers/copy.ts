import { mkdtemp, rm } from 'node:fs/promises';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import type { DataSource, DataSourceOptions } from 'typeorm';
import { InputError } from '../../model/problem';
import { digest } from '../../project/digest';
import type { Entities } from '../../read/entities';
import { optionsFor } from './address';
import { copyKeptRows } from './kept-rows';
import { buildSchema, warnOfMissingRules } from './schema';

/** A database with the schema and the kept rows of the user's. */
export interface DatabaseCopy {
  readonly host: DataSource;
  drop(): Promise<void>;
}

async function openSecondDataSource(dataSource: DataSource, options: DataSourceOptions): Promise<DataSource> {
  const Source = dataSource.constructor as new (options: DataSourceOptions) => DataSource;
  try {
    return await new Source(options).initialize();
  } finally {
    // Active Record entities follow the data source that was initialized last.
    for (const { target } of dataSource.entityMetadatas) {
      (target as { useDataSource?(source: DataSource): void }).useDataSource?.(dataSource);
    }
  }
}

async function copyFile(dataSource: DataSource): Promise<DatabaseCopy> {
  const folder = await mkdtemp(join(tmpdir(), 'typeorm-scenarios-'));
  const file = join(folder, 'worker.sqlite');
  await dataSource.query('VACUUM INTO ?', [file]);
  const host = await openSecondDataSource(dataSource, optionsFor(dataSource.options, file));
  return { host, drop: () => host.destroy().then(() => rm(folder, { recursive: true })) };
}

/** A new database compares text as the user's does only if we say so. */
async function creationOptions(dataSource: DataSource, { dialect }: Entities): Promise<string> {
  const [row] = await dataSource.query<{ options: string }[]>(
    dialect.name === 'postgres'
      ? "SELECT format('TEMPLATE template0 ENCODING %L LC_COLLATE %L LC_CTYPE %L', pg_encoding_to_char(encoding), " +
          'datcollate, datctype) AS options FROM pg_database WHERE datname = current_database()'
      : "SELECT CONCAT('COLLATE ', @@collation_database) AS options",
  );
  return row?.options ?? '';
}

async function copyOnServer(dataSource: DataSource, entities: Entities, slot: string): Promise<DatabaseCopy> {
  // The name comes back with the slot, so a later run clears away what a killed one left.
  const name = `scenarios_worker_${digest(`${hostname()} ${slot}`)}`;
  const dropSql = `DROP DATABASE IF EXISTS ${name}`;
  const admin = await openSecondDataSource(
    dataSource,
    optionsFor(dataSource.options, dataSource.driver.database ?? ''),
  );
  let host: DataSource | undefined;
  const drop = async (): Promise<void> => {
    if (host?.isInitialized) await host.destroy();
    await admin.query(dropSql).finally(() => admin.destroy());
  };
  try {
    await admin.query(dropSql);
    await admin.query(`CREATE DATABASE ${name} ${await creationOptions(admin, entities)}`);
    host = await openSecondDataSource(dataSource, optionsFor(dataSource.options, name));
    await buildSchema(host, name, dataSource);
    await copyKeptRows(admin, host, entities);
    await warnOfMissingRules(admin, host);
    return { host, drop };
  } catch (error) {
    await drop().catch(() => undefined);
    throw error;
  }
}

/** `slot` is a name that no other running process has. */
export async function copyDatabase(
  dataSource: DataSource,
  entities: Entities,
  slot: string,
): Promise<DatabaseCopy> {
  try {
    return await (entities.dialect.name === 'sqlite'
      ? copyFile(dataSource)
      : copyOnServer(dataSource, entities, slot));
  } catch (error) {
    const cause = `Cannot make a database for this worker: ${(error as Error).message}.`;
    throw new InputError([{ cause, fix: 'Run one test file at a time, which needs no second database.' }]);
  }
}
