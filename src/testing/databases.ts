import type { DataSource } from 'typeorm';
import { connect, type Connection } from '../database/connect';
import { dialectOf } from '../dialects';
import { entry } from '../model/memo';
import { withRealDate } from './fake-timers';
import type { Fixture } from './fixture';
import { withLock } from './lock';
import { SingleEntryCache } from './single-entry-cache';
import { warnOnce } from './warnings';
import { identityOf } from './workers/address';
import type { ClaimedDatabase } from './workers/claim';

/** What this process holds of one database, whichever data sources lead to it. */
export class TestDatabase {
  readonly fixture = new SingleEntryCache<Fixture>(({ store }) => store.close());
  readonly claim = new SingleEntryCache<ClaimedDatabase>((claimed) =>
    this.fixture.clear().finally(() => claimed.release()),
  );
}

// For the whole process, so that they outlive a test file where the runner lets them.
const databases = new Map<unknown, TestDatabase>();
const connections: Connection[] = [];

export async function databaseOf(dataSource: DataSource): Promise<TestDatabase> {
  const key = (await identityOf(dataSource))?.database ?? dataSource.entityMetadatas;
  return entry(databases, key, () => new TestDatabase());
}

/** Connects a data source until the run ends. */
export async function connectForRun(dataSource: DataSource): Promise<void> {
  // Workers that start together would each find a table missing, and create it.
  const lock = `open ${dialectOf(dataSource).name} ${dataSource.driver.database}`;
  const connection = await withLock(lock, () => withRealDate(dataSource, () => connect(dataSource, 'write')));
  connections.push(connection);
  warnOnce(connection.warnings);
}

/** Rolls back every state, which frees its locks. */
export async function closeFixtures(): Promise<void> {
  for (const { fixture } of databases.values()) await fixture.clear();
}

/** Rolls back all databases but these, gives them up to other processes, and drops those that are copies. */
export async function releaseDatabases(except: ReadonlySet<TestDatabase> = new Set()): Promise<void> {
  const unused = [...databases].filter(([, database]) => !except.has(database));
  for (const [key] of unused) databases.delete(key);
  const results = await Promise.allSettled(unused.map(([, { claim }]) => claim.clear()));
  for (const result of results) if (result.status === 'rejected') throw result.reason;
}

export async function disconnectAll(): Promise<void> {
  for (const connection of connections.splice(0)) await connection.close();
}
