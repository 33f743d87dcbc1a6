import type { DataSource } from 'typeorm';
import type { ScenarioClass } from '../../decorators/scenario';
import { connect, type Connection } from '../database/connect';
import type { ProjectConfig } from '../project/config';
import { commitStore } from './commit-store';
import { Fixture, readSolved, type SolvedSuite } from './fixture';
import { Isolation } from './isolation/isolation';
import { SingleEntryCache } from './single-entry-cache';
import { withLock } from './lock';
import { rollbackStore } from './rollback-store';
import type { DescribeOptions } from './types';
import { addressOf } from './workers/address';
import { claimDatabase, type DatabaseClaim, type ClaimedDatabase } from './workers/claim';

/** What a block needs of the run. */
export interface RunRequest extends Pick<DescribeOptions, 'mode' | 'reset'> {
  readonly dataSource: DataSource;
  readonly config: ProjectConfig;
  readonly scenarios: ReadonlySet<ScenarioClass>;
  readonly claim: DatabaseClaim;
}

export interface PreparedRun extends SolvedSuite {
  readonly fixture: Fixture;
}

// One of each for the process, so that they outlive a test file where the runner lets them.
const connections: Connection[] = [];
const solved = new SingleEntryCache<SolvedSuite>();
const fixtures = new SingleEntryCache<Fixture>(({ store }) => store.close());
const databases = new SingleEntryCache<ClaimedDatabase>(async (database) => {
  await fixtures.clear();
  await database.release();
});

/** Connects, reads the scenarios, checks the plan and claims a database, or reuses what was done before. */
export async function prepare(request: RunRequest): Promise<PreparedRun> {
  const { dataSource, config, scenarios, mode = 'rollback', reset } = request;
  const address = addressOf(dataSource);
  // Workers that start together would each find a table missing, and create it.
  if (!dataSource.isInitialized)
    connections.push(await withLock(`open ${address}`, () => connect(dataSource, 'write')));
  // A data source has new metadata each time that it is initialized.
  const { entityMetadatas } = dataSource;
  const { suite, plan } = await solved.get([entityMetadatas, config, scenarios, scenarios.size], () =>
    readSolved(dataSource, config, [...scenarios]),
  );
  const claim = mode === 'commit' ? 'original' : request.claim;
  const database = await databases.get([address, claim], () =>
    claimDatabase(dataSource, suite.entities, claim),
  );
  const { listeners } = config;
  const fixture = await fixtures.get([entityMetadatas, config, database, mode, reset], async () => {
    if (mode === 'commit') return new Fixture(commitStore(dataSource, { reset, listeners }));
    return new Fixture(
      rollbackStore(new Isolation(dataSource, suite.entities.dialect, database.host), listeners),
    );
  });
  return { suite, plan, fixture };
}

/** Rolls back, drops a worker's database, and disconnects whatever we connected. */
export async function finishRun(): Promise<void> {
  try {
    await fixtures.clear().finally(() => databases.clear());
  } finally {
    await solved.clear();
    for (const connection of connections.splice(0)) await connection.close();
  }
}
