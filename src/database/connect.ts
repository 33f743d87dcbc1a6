import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { DataSource, DataSourceOptions } from 'typeorm';
import writeFileAtomic from 'write-file-atomic';
import { InputError } from '../model/problem';

/** `read` changes no database. `write` also runs migrations and creates tables, if the data source says so. */
export type Purpose = 'read' | 'write';

export interface Connection {
  readonly dataSource: DataSource;
  /** Disconnects, unless the data source was connected already, and gives it back its own options. */
  close(): Promise<void>;
}

/** Connects the user's own data source without letting its options destroy anything. */
export async function connect(dataSource: DataSource, purpose: Purpose): Promise<Connection> {
  const { synchronize, migrationsRun } = dataSource.options;
  const owned = !dataSource.isInitialized;
  const inMemory = purpose === 'read' && isMissingFile(dataSource.options);
  const restore = override(dataSource.options, {
    dropSchema: false,
    synchronize: false,
    migrationsRun: false,
    autoSave: false,
    ...(purpose === 'read' && { installExtensions: false, enableWAL: false }),
    ...(inMemory && { database: ':memory:' }),
  });
  const close = async (): Promise<void> => {
    if (owned && dataSource.isInitialized) await dataSource.destroy();
    restore();
  };
  try {
    if (owned) await dataSource.initialize();
    if (owned && (purpose === 'write' || inMemory || dataSource.options.type === 'sqljs')) {
      if (migrationsRun) await dataSource.runMigrations();
      if (synchronize) await createMissingTables(dataSource);
    }
  } catch (error) {
    await close();
    throw new InputError([{ cause: `Cannot open the database: ${(error as Error).message}` }]);
  }
  return { dataSource, close };
}

/** Call after a commit: sql.js holds its database in memory. Other drivers need nothing. */
export async function saveDatabase(dataSource: DataSource): Promise<void> {
  const { options } = dataSource;
  if (options.type !== 'sqljs' || !options.location) return;
  const bytes = dataSource.sqljsManager.exportDatabase();
  // Exporting reopens the database, which forgets this setting.
  await dataSource.query('PRAGMA foreign_keys = ON');
  await mkdir(dirname(options.location), { recursive: true });
  await writeFileAtomic(options.location, Buffer.from(bytes));
}

function isMissingFile({ type, database }: DataSourceOptions): boolean {
  return type.includes('sqlite') && typeof database === 'string' && !existsSync(database);
}

function override(target: object, changes: Record<string, unknown>): () => void {
  const before = Object.fromEntries(Object.keys(changes).map((key) => [key, Reflect.get(target, key)]));
  Object.assign(target, changes);
  return () => void Object.assign(target, before);
}

async function createMissingTables(dataSource: DataSource): Promise<void> {
  const runner = dataSource.createQueryRunner();
  const restores: (() => void)[] = [];
  for (const metadata of dataSource.entityMetadatas) {
    if (await runner.hasTable(metadata.tablePath)) restores.push(override(metadata, { synchronize: false }));
  }
  await runner.release();
  await dataSource.synchronize().finally(() => restores.forEach((restore) => restore()));
}
