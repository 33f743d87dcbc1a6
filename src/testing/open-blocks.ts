import { DataSource } from 'typeorm';
import { existingTables } from '../database/existing-tables';
import { nextEventLoopTurn } from '../database/real-timers';
import { cannotRollBack } from '../dialects/isolation';
import { classOf } from '../typeorm/identity';
import { renewSharedRunner } from '../typeorm/runners';
import {
  closeFixtures,
  connectForRun,
  databaseOf,
  disconnectAll,
  releaseDatabases,
  type TestDatabase,
} from './databases';
import { asFixture } from './fixture';
import { callContext } from './isolation/call-context';
import { OtherDataSources } from './other-data-sources';
import type { PreparedRun } from './run';
import type { TestAttempt } from './test-attempt';
import { warnOnce } from './warnings';
import { watchDataSources, type Watcher } from './watch-data-sources';
import { livesInMemory } from './workers/address';

/** One call of `describeScenarios`, as the blocks around and inside it need it. */
export interface Block {
  readonly commits: boolean;
  /** Whether it registered the test that the runner calls `name`. */
  owns(name: string): boolean;
  /** Rejects while no hook has built it. */
  dataSource(): Promise<DataSource>;
  /** Whether we may connect its data source, or must leave that to a hook. */
  mayConnect(dataSource: DataSource): boolean;
  prepare(dataSource: DataSource): Promise<PreparedRun>;
  start(name: string, run: PreparedRun): Promise<TestAttempt>;
}

/** The block whose fixture is in charge of a database. */
interface Holder {
  readonly block: Block;
  /** Its data source's metadata, which is new each time that it is initialized. */
  readonly metadata: object;
  readonly run: PreparedRun;
  /** Set while a test runs. */
  attempt?: TestAttempt;
}

type Sources = ReadonlyMap<Block, DataSource>;

function isConnected({ run, metadata }: Holder): boolean {
  const { isInitialized, entityMetadatas } = run.suite.dataSource;
  return isInitialized && entityMetadatas === metadata;
}

/** One that starts empty has nothing to lose, and its hook may yet have to fill the kept tables. */
function startsEmpty(dataSource: DataSource): boolean {
  return dataSource.options.dropSchema === true || livesInMemory(dataSource);
}

/**
 * The blocks around the running test, and the isolation of every data source while there are any. Each database
 * is held by one block: the one that registered the test, or else the innermost. Any other data source is isolated
 * at its first query.
 */
class OpenBlocks implements Watcher {
  /** The outermost first. */
  private readonly blocks: Block[] = [];
  /** The name of the test whose hooks or body are running. */
  private test: string | undefined;
  private readonly holders = new Map<TestDatabase, Holder>();
  private readonly lastDatabase = new Map<Block, TestDatabase>();
  private readonly others = new OtherDataSources();
  /** The data sources that were initialized since the last test's body began, and may be half built. */
  private fresh = new WeakSet<DataSource>();
  /** The data sources that a hook may have written through before they could be isolated. */
  private readonly earlyWriters = new Set<DataSource>();
  private queue: Promise<unknown> = Promise.resolve();

  /** Isolates connected data sources at once, which covers the `beforeEach` hooks around the block. */
  async open(block: Block): Promise<void> {
    this.blocks.push(block);
    await this.settleAll();
  }

  /** Every block's hook calls this. The outermost starts the test for all, before any hook of the user's. */
  async beginTest(block: Block, name: string): Promise<void> {
    if (block === this.blocks[0] || this.test === undefined) {
      if (this.test !== undefined) await this.endTest();
      this.test = name;
    }
    await this.settleAll();
  }

  /** The attempt that the block's test runs in, now that the hooks have built its data source. */
  async attemptOf(block: Block): Promise<TestAttempt> {
    const dataSource = await block.dataSource();
    const sources = new Map([...(await this.sources()), [block, dataSource]]);
    this.test ??= '';
    this.fresh = new WeakSet();
    return this.inTurn(async () => {
      this.reportEarlyWrites(sources);
      await this.settle(sources);
      const attempt = this.holders.get(await databaseOf(dataSource))?.attempt;
      if (!attempt) throw new Error('The test ended before its state was loaded.');
      return attempt;
    });
  }

  /** The outermost block's hook ends the test, after every hook of the user's. */
  async afterTest(block: Block): Promise<void> {
    if (block === this.blocks[0]) await this.endTest();
  }

  async close(block: Block): Promise<void> {
    if (!this.blocks.includes(block)) return;
    try {
      await this.endTest();
    } finally {
      this.blocks.splice(this.blocks.indexOf(block), 1);
      this.lastDatabase.delete(block);
      this.earlyWriters.clear();
      await this.inTurn(async () => {
        const held = [...this.holders].filter(([, holder]) => holder.block === block);
        for (const [database] of held) this.holders.delete(database);
        for (const [, { run }] of held) await run.fixture.store.endBlock();
      });
    }
    await this.settleAll();
  }

  /** Rolls back, drops workers' databases, and disconnects whatever we connected. An open block puts that off. */
  async finish(): Promise<void> {
    if (this.blocks.length === 0) await this.inTurn(() => releaseDatabases().finally(disconnectAll));
  }

  initialized(dataSource: DataSource): void {
    if (this.blocks.length > 0) this.fresh.add(dataSource);
  }

  unsupported(dataSource: DataSource): void {
    if (this.blocks.every(({ commits }) => commits)) return;
    const cause = `Writes through the "${dataSource.options.type}" data source are not rolled back, since its driver is not supported.`;
    warnOnce([{ cause, fix: 'Undo them in an afterEach hook.' }]);
  }

  async beforeQuery(dataSource: DataSource, sql: string | undefined): Promise<void> {
    if (this.blocks.length === 0) return;
    await this.queue;
    if (!this.isIsolated(dataSource)) await this.isolate(dataSource);
    if (!this.isIsolated(dataSource) && sql !== undefined && !/^\s*SELECT\b/i.test(sql))
      this.earlyWriters.add(dataSource);
    for (const { attempt } of this.holders.values()) attempt?.noteQuery();
  }

  /** A hook is free to set up a block's own database, and one that starts empty has nothing to lose. */
  private reportEarlyWrites(sources: Sources): void {
    const own = new Set(sources.values());
    const others = [...this.earlyWriters].filter((each) => !own.has(each) && !startsEmpty(each));
    this.earlyWriters.clear();
    if (this.blocks.some(({ commits }) => commits)) return;
    warnOnce(
      others.map(({ options, driver }) => ({
        cause: `A hook wrote through a second data source (${[options.type, driver.database].join(' ').trim()}) before the block's own was ready, and that was committed.`,
        fix: "Initialize the block's data source first, or write later.",
      })),
    );
  }

  private isIsolated(dataSource: DataSource): boolean {
    const isHeld = [...this.holders.values()].some(({ metadata }) => metadata === dataSource.entityMetadatas);
    return isHeld || this.others.covers(dataSource);
  }

  /** Isolates a data source before its first query, unless a hook is still building it. */
  private async isolate(dataSource: DataSource): Promise<void> {
    const inBody = callContext().attempt !== undefined;
    // The user's function may be waiting for this very query.
    const sources = await this.sources(nextEventLoopTurn());
    const block = this.blocks.findLast((each) => sources.get(each) === dataSource);
    const isFresh = this.fresh.has(dataSource);
    if (isFresh && !inBody) {
      // While some block has no data source, this may yet turn out to be it.
      const isUnknown = !block && this.blocks.some((each) => !sources.get(each)?.isInitialized);
      if (isUnknown || startsEmpty(dataSource)) return;
      // A database with none of the entities' tables has no rows to protect, and can hold no state yet.
      if (block && (await this.inTurn(() => existingTables(dataSource))).length === 0) return;
    }
    if (isFresh && inBody && block && !block.commits && !startsEmpty(dataSource))
      throw cannotRollBack('The test initialized its data source anew');
    await this.inTurn(async () => {
      // Another query may have got here first.
      if (this.isIsolated(dataSource)) return;
      if (!inBody) {
        renewSharedRunner(dataSource);
        await this.settle(new Map([...sources].filter(([, each]) => each.isInitialized)));
      }
      if (!this.isIsolated(dataSource)) await this.adopt(dataSource);
    });
  }

  private async adopt(dataSource: DataSource): Promise<void> {
    if (this.blocks.every(({ commits }) => commits)) return;
    const database = await databaseOf(dataSource);
    const holder = this.holders.get(database);
    if (holder?.block.commits) return;
    const isolation = holder && isConnected(holder) ? holder.run.fixture.isolation : undefined;
    const sandboxed = holder && isolation && { dataSource: holder.run.suite.dataSource, isolation };
    await this.others.adopt(dataSource, database, sandboxed);
  }

  /** The blocks' data sources that are ready to use, or are by the `deadline`. A later hook may build the rest. */
  private async sources(deadline?: Promise<void>): Promise<Sources> {
    const found = new Map<Block, DataSource>();
    const find = async (block: Block): Promise<void> => {
      const dataSource = await Promise.race([
        block.dataSource().catch(() => undefined),
        ...(deadline ? [deadline] : []),
      ]);
      if (
        dataSource &&
        (dataSource.isInitialized || (this.test !== undefined && block.mayConnect(dataSource)))
      )
        found.set(block, dataSource);
    };
    await Promise.all(this.blocks.map(find));
    return found;
  }

  private async settleAll(): Promise<void> {
    const sources = await this.sources();
    if (sources.size > 0) await this.inTurn(() => this.settle(sources));
  }

  /** Gives each database of these blocks its holder, and starts the test on it if one is running. */
  private async settle(sources: Sources): Promise<void> {
    for (const dataSource of sources.values()) if (!dataSource.isInitialized) await this.connect(dataSource);
    const { test } = this;
    const innermostFirst = this.blocks.toReversed();
    const owners = innermostFirst.filter((block) => test !== undefined && block.owns(test));
    const chosen = new Map<TestDatabase, { block: Block; dataSource: DataSource }>();
    for (const block of new Set([...owners, ...innermostFirst])) {
      const dataSource = sources.get(block);
      if (!dataSource) continue;
      // A workspace may give the application another copy of TypeORM than ours.
      watchDataSources(classOf(dataSource), this);
      const database = await databaseOf(dataSource);
      this.lastDatabase.set(block, database);
      if (!chosen.has(database)) chosen.set(database, { block, dataSource });
    }
    // Two workers that each kept one database while waiting for the other would wait for ever.
    const used = new Set([...this.lastDatabase.values(), ...this.others.databases]);
    for (const database of this.holders.keys()) if (!used.has(database)) this.holders.delete(database);
    await releaseDatabases(used);

    for (const [database, { block, dataSource }] of chosen) {
      const old = this.holders.get(database);
      // A holder whose function is slow to answer is still in charge.
      const stays =
        old &&
        isConnected(old) &&
        (old.block === block
          ? old.run.suite.dataSource === dataSource
          : !sources.has(old.block) && old.attempt);
      if (stays && (test === undefined || old.attempt)) continue;
      this.holders.delete(database);
      await this.others.leave(database);
      const run = await block.prepare(dataSource);
      if (test === undefined) await run.fixture.store.hold();
      const attempt = test === undefined ? undefined : await block.start(test, run);
      this.holders.set(database, { block, metadata: dataSource.entityMetadatas, run, attempt });
    }
  }

  private async connect(dataSource: DataSource): Promise<void> {
    // Connecting may create tables, which would wait for the locks of an earlier test's state.
    if (![...this.holders.values()].some(({ attempt }) => attempt)) {
      this.holders.clear();
      for (const database of this.lastDatabase.values()) await this.others.leave(database);
      await closeFixtures();
    }
    await connectForRun(dataSource);
  }

  private async endTest(): Promise<void> {
    await this.queue;
    // Out of turn, since the queries that the test left running get a moment to finish.
    await asFixture(async () => {
      await this.others.drain();
      await Promise.all([...this.holders.values()].map(async ({ attempt }) => attempt?.end()));
    }).finally(() =>
      this.inTurn(() => {
        for (const holder of this.holders.values()) holder.attempt = undefined;
        this.test = undefined;
        this.fresh = new WeakSet();
        return this.others.leave();
      }),
    );
  }

  /** Runs our own work, one piece at a time. The application's queries wait meanwhile. */
  private inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.queue.then(() => asFixture(work));
    this.queue = result.catch(() => undefined);
    return result;
  }
}

export const openBlocks = new OpenBlocks();
watchDataSources(DataSource, openBlocks);
