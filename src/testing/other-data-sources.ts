import type { DataSource } from 'typeorm';
import { dialectOf } from '../dialects';
import { renewSharedRunner } from '../typeorm/runners';
import type { TestDatabase } from './databases';
import { Isolation } from './isolation/isolation';
import type { Sandbox } from './isolation/sandbox';
import { identityOf } from './workers/address';
import { claimDatabase } from './workers/claim';

/** A data source, and the sandbox that it is in. */
export interface Sandboxed {
  readonly dataSource: DataSource;
  readonly isolation: Isolation;
}

interface Adopted {
  readonly database: TestDatabase;
  /** Whose transaction it runs in: its own, or another's. */
  readonly through: Sandboxed;
  readonly sandbox: Sandbox;
  leave(): Promise<void>;
}

async function connectAlike(left: DataSource, right: DataSource): Promise<boolean> {
  return (await identityOf(left))?.session === (await identityOf(right))?.session;
}

/** A data source on the copy that this process uses in place of the database, if it uses one. */
async function hostOf(dataSource: DataSource, database: TestDatabase): Promise<DataSource | undefined> {
  // A file takes one writer at a time. On a server, workers can each have a transaction in the same database.
  const claimed =
    (await database.claim.peek()) ??
    (dialectOf(dataSource).workers.copying.kind === 'file'
      ? await database.claim.get(['either'], () => claimDatabase(dataSource, [], 'either'))
      : undefined);
  return claimed?.hostFor(dataSource);
}

/** The data sources that a test uses besides those that hold its state. Their writes are undone too. */
export class OtherDataSources {
  /** By a data source's metadata, which is new each time that it is initialized. */
  private readonly adopted = new Map<object, Adopted>();

  get databases(): TestDatabase[] {
    return [...this.adopted.values()].map(({ database }) => database);
  }

  covers({ entityMetadatas }: DataSource): boolean {
    const adopted = this.adopted.get(entityMetadatas);
    // The sandbox ends when the data source that it belongs to disconnects.
    return adopted !== undefined && adopted.through.isolation.sandbox === adopted.sandbox;
  }

  /**
   * `block` is the block's data source on this database, if there is one. Data sources that connect alike share a
   * transaction, so that each sees the other's rows and never waits for its locks.
   */
  async adopt(dataSource: DataSource, database: TestDatabase, block: Sandboxed | undefined): Promise<void> {
    const key = dataSource.entityMetadatas;
    await this.adopted.get(key)?.leave();
    // An earlier block's state may still be waiting for more tests.
    if (!block) await database.fixture.clear();
    const host = await hostOf(dataSource, database);
    renewSharedRunner(dataSource);
    const neighbours = [...this.adopted.values()].filter((each) => each.database === database);
    for (const through of [block ?? [], neighbours.map((each) => each.through)].flat()) {
      if (!through.dataSource.isInitialized || !(await connectAlike(dataSource, through.dataSource)))
        continue;
      const sandbox = await through.isolation.enter();
      const stop = await through.isolation.share(dataSource);
      this.adopted.set(key, { database, through, sandbox, leave: async () => stop() });
      return;
    }
    const isolation = new Isolation(dataSource, dialectOf(dataSource), host);
    const sandbox = await isolation.enter();
    this.adopted.set(key, {
      database,
      through: { dataSource, isolation },
      sandbox,
      leave: () => isolation.leave(),
    });
  }

  /** Lets queries that nobody awaited come to an end. */
  async drain(): Promise<void> {
    for (const { sandbox } of this.adopted.values()) await sandbox.drain();
  }

  /** Rolls back those on one database, or all. */
  async leave(database?: TestDatabase): Promise<void> {
    for (const [key, each] of [...this.adopted].reverse()) {
      if (database && each.database !== database) continue;
      this.adopted.delete(key);
      await each.leave();
    }
  }
}
