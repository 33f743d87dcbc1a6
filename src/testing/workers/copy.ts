import type { DataSource } from 'typeorm';
import { dialectOf } from '../../dialects';
import { entry } from '../../model/memo';
import { InputError } from '../../model/problem';
import { openSideConnection } from '../../typeorm/side-connection';
import { withRealDate } from '../fake-timers';
import { identityOf } from './address';
import type { ClaimedDatabase } from './claim';
import { copyFile, removeAbandonedFiles } from './file-copy';
import { buildMissingSchema } from './schema';
import { copyOnServer, dropAbandonedDatabases } from './server-copy';

/** A database that behaves as the user's does. */
export interface DatabaseCopy {
  /** As the `database` option takes it. */
  readonly name: string;
  drop(): Promise<void>;
}

function cannotCopy(error: unknown): never {
  const cause = `Cannot make a database for this worker: ${(error as Error).message}.`;
  throw new InputError([{ cause, fix: 'Run one test file at a time, which needs no second database.' }]);
}

/** Removes what killed runs have left. Whatever cannot be removed now waits for a later run. */
export async function removeAbandonedCopies(dataSource: DataSource): Promise<void> {
  const { copying } = dialectOf(dataSource).workers;
  const removing =
    copying.kind === 'file' ? removeAbandonedFiles() : dropAbandonedDatabases(dataSource, copying);
  await removing.catch(() => undefined);
}

export async function copyDatabase(
  original: DataSource,
  keptPaths: readonly string[],
): Promise<ClaimedDatabase> {
  const { copying } = dialectOf(original).workers;
  const copy = await (
    copying.kind === 'file' ? copyFile(original, copying) : copyOnServer(original, copying, keptPaths)
  ).catch(cannotCopy);
  const opened: DataSource[] = [];
  const hosts = new Map<string, Promise<DataSource>>();

  const openHost = async (dataSource: DataSource): Promise<DataSource> => {
    const spans = copying.kind === 'server' && copying.spansDatabases;
    if (spans && dataSource.entityMetadatas.some(({ database }) => database))
      throw new Error('an entity names its own database');
    const host = await openSideConnection(dataSource, 'full', copy.name);
    opened.push(host);
    await buildMissingSchema(host, dataSource);
    return host;
  };
  return {
    async hostFor(dataSource) {
      // An application that is built for each test has a new data source each time, and they share a host.
      const tables = dataSource.entityMetadatas.map(({ tablePath }) => tablePath);
      const key = JSON.stringify([(await identityOf(dataSource))?.session, tables]);
      return entry(hosts, key, () => withRealDate(dataSource, () => openHost(dataSource)).catch(cannotCopy));
    },
    async release() {
      for (const host of opened) await host.destroy();
      await copy.drop();
    },
  };
}
