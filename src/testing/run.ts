import type { DataSource } from 'typeorm';
import type { ScenarioClass } from '../../decorators/scenario';
import { memo } from '../model/memo';
import type { Plan } from '../model/plan';
import { InputError } from '../model/problem';
import { entityOptionsOf, type ProjectConfig } from '../project/config';
import { readSuite, type Suite } from '../read/suite';
import { commitStore } from './commit-store';
import { databaseOf } from './databases';
import { withRealDate } from './fake-timers';
import { Fixture } from './fixture';
import { Isolation } from './isolation/isolation';
import type { Importer } from './plan/all-scenarios';
import { currentPlan } from './plan/current';
import { rollbackStore } from './rollback-store';
import { SingleEntryCache } from './single-entry-cache';
import type { DescribeOptions } from './types';
import { claimDatabase, type DatabaseClaim } from './workers/claim';

/** What a block needs of the run. */
export interface RunRequest extends Pick<DescribeOptions, 'mode' | 'reset'> {
  /** Connected. */
  readonly dataSource: DataSource;
  readonly config: ProjectConfig;
  /** The block named no config file, so the config may be meant for another data source. */
  readonly isDefaultConfig: boolean;
  readonly scenarios: ReadonlySet<ScenarioClass>;
  readonly claim: DatabaseClaim;
  readonly importer: Importer | undefined;
}

/** Scenarios, and a plan that holds for them. There is no plan if there are no scenarios. */
interface SolvedSuite {
  readonly suite: Suite;
  readonly plan: Plan | undefined;
}

export interface PreparedRun extends SolvedSuite {
  readonly fixture: Fixture;
}

/** By a data source's metadata, which is new each time that it is initialized. */
const solvedFor = memo<object, SingleEntryCache<SolvedSuite>>(() => new SingleEntryCache());

async function readSolved(request: RunRequest): Promise<SolvedSuite> {
  const { dataSource, config, mode, importer } = request;
  const source = { dataSource, scenarios: [...request.scenarios], modelFiles: [] };
  // The rows of a state that is still loaded would be taken for the application's own.
  if (config.extend?.length) await (await databaseOf(dataSource)).fixture.clear();
  const reading = readSuite({ ...source, ...entityOptionsOf(config) });
  if (source.scenarios.length > 0) {
    const suite = await reading;
    return { suite, plan: await currentPlan(config, { suite, scenarios: source.scenarios, importer }) };
  }
  const suite = await reading.catch((error: unknown) => {
    // A block that only rolls back deletes nothing, so it can do without a config that names other tables.
    if (error instanceof InputError && request.isDefaultConfig && mode !== 'commit') return readSuite(source);
    throw error;
  });
  return { suite, plan: undefined };
}

/** Reads the scenarios, checks the plan and claims the database, or reuses what was done before. */
export async function prepare(request: RunRequest): Promise<PreparedRun> {
  const { dataSource, config, scenarios, mode = 'rollback', reset } = request;
  const { entityMetadatas } = dataSource;
  // The plan is shared and committed, so no test's fake clock may make it out of date.
  const { suite, plan } = await solvedFor(entityMetadatas).get([config, scenarios, scenarios.size], () =>
    withRealDate(dataSource, () => readSolved(request)),
  );
  const database = await databaseOf(dataSource);
  const claim = mode === 'commit' ? 'original' : request.claim;
  const kept = [...suite.entities.tables.values()]
    .filter(({ table }) => table.kept ?? table.given)
    .map(({ path }) => path);
  const claimed = await database.claim.get([claim], () => claimDatabase(dataSource, kept, claim));
  const { listeners } = config;
  const fixture = await database.fixture.get([entityMetadatas, config, claimed, mode, reset], async () => {
    if (mode === 'commit') return new Fixture(commitStore(dataSource, { reset, listeners }));
    const isolation = new Isolation(dataSource, suite.entities.dialect, await claimed.hostFor(dataSource));
    return new Fixture(rollbackStore(isolation, listeners), isolation);
  });
  return { suite, plan, fixture };
}
