import { existsSync } from 'node:fs';
import type { DataSource, DataSourceOptions } from 'typeorm';
import { InputError } from '../model/problem';
import { connectionFailure } from './connection-error';
import { dialectOf } from '../dialects';
import { override } from '../typeorm/override';
import { watchFile } from './sqljs-file';
import { synchronizeSafely } from './synchronize';

/** `read` changes no database. `write` also runs migrations and creates tables, if the data source says so. */
export type AccessMode = 'read' | 'write';

export interface Connection {
  readonly dataSource: DataSource;
  /** Disconnects, unless the data source was connected already, and gives it back its own options. */
  close(): Promise<void>;
}

function isMissingFile({ type, database }: DataSourceOptions): boolean {
  return (
    type.includes('sqlite') &&
    typeof database === 'string' &&
    !database.startsWith('file:') &&
    !existsSync(database)
  );
}

async function prepare(dataSource: DataSource, wanted: DataSourceOptions, access: AccessMode): Promise<void> {
  if (wanted.migrationsRun)
    await dataSource.runMigrations().catch(connectionFailure('run the migrations on', wanted));
  if (!wanted.synchronize) return;
  const incomplete = await synchronizeSafely(dataSource).catch(
    connectionFailure('create the tables in', wanted),
  );
  if (incomplete.length === 0 || access === 'read') return;
  throw new InputError(
    incomplete.map((table) => ({
      cause: `Table ${table} lacks columns of its entity. Synchronizing it could lose rows that seed did not write.`,
      fix: 'Update the table yourself, with a migration or `typeorm schema:sync`.',
    })),
  );
}

/** Connects the user's own data source without letting its options destroy anything. */
export async function connect(dataSource: DataSource, access: AccessMode): Promise<Connection> {
  dialectOf(dataSource);
  const wanted = { ...dataSource.options };
  if (dataSource.isInitialized) {
    const restore = override(dataSource.options, { autoSave: false });
    return { dataSource, close: () => Promise.resolve(restore()) };
  }

  const inMemory = access === 'read' && isMissingFile(wanted);
  const restores = [
    watchFile(dataSource),
    // The driver has its own copy of the path, and would take it for a second, attached database.
    ...(inMemory ? [override(dataSource.driver, { database: ':memory:' })] : []),
    override(dataSource.options, {
      dropSchema: false,
      synchronize: false,
      migrationsRun: false,
      autoSave: false,
      ...(access === 'read' && { installExtensions: false, enableWAL: false }),
      ...(inMemory && { database: ':memory:', fileMustExist: false, readonly: false }),
    }),
  ];
  const close = async (): Promise<void> => {
    if (dataSource.isInitialized) await dataSource.destroy();
    for (const restore of restores) restore();
  };
  try {
    await dataSource.initialize().catch(connectionFailure('open', wanted));
    // What is only in memory can be made as `seed` would make it, so that both read the same schema.
    if (access === 'write' || inMemory || wanted.type === 'sqljs') await prepare(dataSource, wanted, access);
  } catch (error) {
    await close();
    throw error;
  }
  return { dataSource, close };
}
