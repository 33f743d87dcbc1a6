import type { DataSource, DataSourceOptions } from 'typeorm';
import { InputError, type Problem } from '../model/problem';
import { connectionFailure } from './connection-error';
import { dialectOf } from '../dialects';
import { override } from '../typeorm/override';
import { withSideConnection } from '../typeorm/side-connection';
import { isMissingFile, savesOnDemand } from '../typeorm/sqlite-drivers';
import { watchFile } from '../typeorm/sqljs-file';
import { forgetPreparations, notePreparation } from './refusal';
import { findOutdatedTables, synchronizeSafely, type OutdatedTable } from './synchronize';
import { inTransaction } from './transaction';

/** `read` changes no database. `write` also runs migrations and creates tables, if the data source says so. */
export type AccessMode = 'read' | 'write';

export interface Connection {
  readonly dataSource: DataSource;
  /** Of tables that `synchronize` would have altered. */
  readonly warnings: readonly Problem[];
  /** Disconnects, unless the data source was connected already, and gives it back its own options. */
  close(): Promise<void>;
}

const UPDATE_IT = 'Update the table yourself, with a migration or `typeorm schema:sync`.';

function warningOf({ name }: OutdatedTable, access: AccessMode): Problem {
  const why =
    access === 'read' ? 'only seed synchronizes' : 'synchronizing it could lose rows that seed did not write';
  return {
    cause: `Table ${name} differs from its entity, and ${why}. Cases are solved for the table as it is.`,
    fix: access === 'read' ? 'Run seed, or `typeorm schema:sync`.' : UPDATE_IT,
  };
}

async function prepare(
  dataSource: DataSource,
  wanted: DataSourceOptions,
  access: AccessMode,
): Promise<OutdatedTable[]> {
  if (wanted.migrationsRun) {
    const { length } = await dataSource
      .runMigrations()
      .catch(connectionFailure('run the migrations on', wanted));
    if (length > 0)
      notePreparation(dataSource, length === 1 ? 'a migration was run' : `${length} migrations were run`);
  }
  if (!wanted.synchronize) return [];
  const outdated = await synchronizeSafely(dataSource).catch(
    connectionFailure('create the tables in', wanted),
  );
  const incomplete = outdated.filter(({ lacksColumns }) => lacksColumns);
  if (incomplete.length === 0 || access === 'read') return outdated;
  throw new InputError(
    incomplete.map(({ name }) => ({
      cause: `Table ${name} lacks columns of its entity. Synchronizing it could lose rows that seed did not write.`,
      fix: UPDATE_IT,
    })),
  );
}

/** Two processes would each find a table missing, and create it. TypeORM picks its own connections for that. */
function inTurn<Result>(dataSource: DataSource, work: () => Promise<Result>): Promise<Result> {
  if (!dialectOf(dataSource).storage.mutex) return work();
  return withSideConnection(dataSource, (other) => inTransaction(other, 'rollback', work, 'schema'));
}

/** Connects the user's own data source without letting its options destroy anything. */
export async function connect(dataSource: DataSource, access: AccessMode): Promise<Connection> {
  dialectOf(dataSource);
  const wanted = { ...dataSource.options };
  if (dataSource.isInitialized) {
    const restore = override(dataSource.options, { autoSave: false });
    return { dataSource, warnings: [], close: () => Promise.resolve(restore()) };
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
    forgetPreparations(dataSource);
  };
  try {
    await dataSource.initialize().catch(connectionFailure('open', wanted));
    // What is only in memory can be made as `seed` would make it, so that both read the same schema.
    const mayPrepare = access === 'write' || inMemory || savesOnDemand(wanted);
    let outdated: OutdatedTable[] = [];
    if (mayPrepare && (wanted.migrationsRun || wanted.synchronize))
      outdated = await inTurn(dataSource, () => prepare(dataSource, wanted, access));
    else if (wanted.synchronize) outdated = await findOutdatedTables(dataSource);
    if (savesOnDemand(wanted)) forgetPreparations(dataSource);
    const warnings = outdated.map((table) => warningOf(table, mayPrepare ? 'write' : 'read'));
    return { dataSource, warnings, close };
  } catch (error) {
    await close();
    throw error;
  }
}
