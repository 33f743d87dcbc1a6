import type { DataSource } from 'typeorm';
import type { ScenarioClass } from '../../decorators/scenario';
import { connect, type Connection } from '../database/connect';
import type { ProjectConfig } from '../project/config';
import { commitStore } from './commit-store';
import { Fixture, readSolved, type Solved } from './fixture';
import { Isolation } from './isolation/isolation';
import { Latest } from './latest';
import { withLock } from './lock';
import { rollbackStore } from './rollback-store';
import type { DescribeOptions } from './types';
import { addressOf } from './workers/address';
import { claimWorkspace, type Claim, type Workspace } from './workers/workspace';

/** What a block needs of the run. */
export interface Needs extends Pick<DescribeOptions, 'mode' | 'reset'> {
  readonly dataSource: DataSource;
  readonly config: ProjectConfig;
  readonly scenarios: ReadonlySet<ScenarioClass>;
  readonly claim: Claim;
}

export interface Ready extends Solved {
  readonly fixture: Fixture;
}

// One of each for the process, so that they outlive a test file where the runner lets them.
const connections: Connection[] = [];
const solved = new Latest<Solved>();
const fixtures = new Latest<Fixture>(({ store }) => store.close());
const workspaces = new Latest<Workspace>(async (workspace) => {
  await fixtures.clear();
  await workspace.release();
});

/** Connects, reads the scenarios, checks the plan and claims a database, or reuses what was done before. */
export async function prepare(needs: Needs): Promise<Ready> {
  const { dataSource, config, scenarios, mode = 'rollback', reset } = needs;
  const address = addressOf(dataSource);
  // Workers that start together would each find a table missing, and create it.
  if (!dataSource.isInitialized)
    connections.push(await withLock(`open ${address}`, () => connect(dataSource, 'write')));
  // A data source has new metadata each time that it is initialized.
  const { entityMetadatas } = dataSource;
  const { suite, plan } = await solved.get([entityMetadatas, config, scenarios, scenarios.size], () =>
    readSolved(dataSource, config, [...scenarios]),
  );
  const claim = mode === 'commit' ? 'original' : needs.claim;
  const workspace = await workspaces.get([address, claim], () =>
    claimWorkspace(dataSource, suite.entities, claim),
  );
  const { listeners } = config;
  const fixture = await fixtures.get([entityMetadatas, config, workspace, mode, reset], async () => {
    if (mode === 'commit') return new Fixture(commitStore(dataSource, { reset, listeners }));
    return new Fixture(
      rollbackStore(new Isolation(dataSource, suite.entities.dialect, workspace.host), listeners),
    );
  });
  return { suite, plan, fixture };
}

/** Rolls back, drops a worker's database, and disconnects whatever we connected. */
export async function finishRun(): Promise<void> {
  try {
    await fixtures.clear().finally(() => workspaces.clear());
  } finally {
    await solved.clear();
    for (const connection of connections.splice(0)) await connection.close();
  }
}
