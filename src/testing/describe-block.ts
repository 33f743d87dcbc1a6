import type { DataSource } from 'typeorm';
import type { ScenarioClass } from '../../decorators/scenario';
import { nextEventLoopTurn } from '../database/real-timers';
import { memo } from '../model/memo';
import { InputError } from '../model/problem';
import type { ProjectConfig } from '../project/config';
import type { Loaded } from '../read/suite';
import { entriesOf, type TestEntry } from './entries';
import type { NotePlace } from './failure';
import { cannotRollBack } from '../dialects/isolation';
import { renewSharedRunner } from './isolation/intercept';
import { guardLateDataSources, hasTables } from './isolation/late-data-sources';
import { callContext, withCallContext } from './isolation/call-context';
import { checkDescribeOptions, checkTestOptions } from './options';
import { configAt } from './plan/stored';
import { prepare, type PreparedRun } from './run';
import { TestAttempt } from './test-attempt';
import type { DataSourceProvider, DescribeOptions, ScenarioTest, TestOptions } from './types';
import type { DatabaseClaim } from './workers/claim';

/** In milliseconds. Our hooks may have to solve, or wait for a worker that does. */
export const HOOK_TIMEOUT = 3_600_000;

export interface TestToAdd {
  readonly title: string;
  readonly variant: 'run' | 'only' | 'skip';
  readonly timeout: number | undefined;
  /** Takes the runner's `this`. Resolves to false if the test should count as skipped. */
  readonly run: (self?: unknown) => Promise<boolean>;
}

/** What differs between test runners. */
export interface RunnerAdapter {
  readonly notePlace: NotePlace;
  readonly claim: DatabaseClaim;
  add(test: TestToAdd): void;
}

/** Blocks on one data source share one reading of their scenarios. */
const scenariosOn = memo<DataSourceProvider, Set<ScenarioClass>>(() => new Set());
const connectedOnce = new WeakSet<DataSource>();
let lastGroup: number | undefined;

/** One call of `describeScenarios`. An adapter calls these methods from its runner's hooks. */
export class DescribeBlock {
  readonly title: string;
  readonly test: ScenarioTest;
  private readonly config: ProjectConfig;
  private readonly scenarios: Set<ScenarioClass>;
  private readonly entries = new Map<string, TestEntry>();
  private ready: PreparedRun | undefined;
  private attempt: TestAttempt | undefined;
  /** The title of the test whose hooks or body are running. */
  private next: string | undefined;
  /** By a data source's metadata, which is new each time that it is initialized. */
  private readonly isolated = new WeakMap<object, Promise<unknown>>();
  private stopGuarding: (() => void) | undefined;

  constructor(
    private readonly provider: DataSourceProvider,
    private readonly options: DescribeOptions,
    private readonly runner: RunnerAdapter,
  ) {
    checkDescribeOptions(options);
    this.title = options.title ?? 'scenarios';
    this.config = configAt(options.config);
    this.scenarios = scenariosOn(Object(provider) as DataSourceProvider);
    const register = (variant: TestToAdd['variant']): ScenarioTest['only'] => {
      return (scenario, name, body, given) =>
        this.register(variant, scenario, name, body as (given: Loaded) => unknown, given);
    };
    this.test = Object.assign(register('run'), { only: register('only'), skip: register('skip') });
  }

  /** Orders titles: ordinary tests as they were written, then group by group, from the one last loaded. */
  readonly compare = (left: string, right: string): number => this.rank(left) - this.rank(right);

  /** The title of our test whose full name this is, if it is one. */
  titleIn(fullName: string): string | undefined {
    const words = fullName.split(' ');
    return words.map((_, at) => words.slice(at).join(' ')).find((title) => this.entries.has(title));
  }

  /** Isolates a connected data source at once, which covers the `beforeEach` hooks around the block. */
  async beforeAll(): Promise<void> {
    const dataSource = await this.dataSource().catch(() => undefined);
    this.stopGuarding = guardLateDataSources((lateDataSource) => this.isolateLateDataSource(lateDataSource));
    if (dataSource?.isInitialized) await this.hold(dataSource);
  }

  async beforeEach(title: string): Promise<void> {
    await this.afterEach();
    this.next = title;
    // A later hook may yet build it, or build a new one in place of one that was closed.
    const dataSource = await this.dataSource().catch(() => undefined);
    if (
      !dataSource ||
      (dataSource !== this.provider && !dataSource.isInitialized && connectedOnce.has(dataSource))
    )
      return;
    await this.start(dataSource);
  }

  /** Runs an ordinary test, so that the work that it leaves running can be told from the next test's. */
  async runOrdinary<Result>(work: () => Result): Promise<Result> {
    return (await this.current()).own(work);
  }

  isOurs(title: string): boolean {
    return this.entries.has(title);
  }

  async afterEach(): Promise<void> {
    const { attempt: trial } = this;
    this.attempt = this.next = undefined;
    await trial?.end();
  }

  async afterAll(): Promise<void> {
    this.stopGuarding?.();
    await this.afterEach();
    await this.ready?.fixture.store.endBlock();
  }

  private register(
    variant: TestToAdd['variant'],
    scenario: ScenarioClass,
    method: string,
    body: (given: Loaded) => unknown,
    options: TestOptions = {},
  ): void {
    checkTestOptions(options);
    const { title: suffix, timeout } = options;
    if (variant !== 'skip') this.scenarios.add(scenario);
    const run = async (self: unknown): Promise<boolean> => (await this.current()).run(body.bind(self));
    for (const each of entriesOf(this.config, scenario, method)) {
      const title = `${each.name}${suffix ? `: ${suffix}` : ''}${each.skipped ? ` (${each.skipped})` : ''}`;
      this.entries.set(title, each);
      this.runner.add({ title, variant: each.skipped ? 'skip' : variant, timeout, run });
    }
  }

  private rank(title: string): number {
    const each = this.entries.get(title);
    if (each?.group === undefined) return -1;
    return each.group === lastGroup ? 0 : each.group;
  }

  private async dataSource(): Promise<DataSource> {
    const given: DataSource | undefined = await (typeof this.provider === 'function'
      ? asFixture(this.provider)
      : this.provider);
    if (typeof given?.createQueryRunner === 'function') return given;
    const fix = 'If a hook builds it, pass a function: describeScenarios(() => dataSource, ...).';
    throw new InputError([{ cause: 'describeScenarios was given no DataSource.', fix }]);
  }

  private async prepare(dataSource: DataSource): Promise<PreparedRun> {
    const { config, options, runner } = this;
    const scenarios = scenariosOn(dataSource);
    if (scenarios !== this.scenarios) for (const scenario of this.scenarios) scenarios.add(scenario);
    this.ready = await prepare({ ...options, dataSource, config, scenarios, claim: runner.claim });
    connectedOnce.add(dataSource);
    return this.ready;
  }

  private hold(dataSource: DataSource): Promise<void> {
    return asFixture(async () => {
      await (await this.prepare(dataSource)).fixture.store.hold();
      this.isolated.set(dataSource.entityMetadatas, Promise.resolve());
    });
  }

  private start(dataSource: DataSource): Promise<TestAttempt> {
    const { next = '' } = this;
    const reporting = { notePlace: this.runner.notePlace, config: this.options.config };
    return asFixture(async () => {
      const attempt = new TestAttempt(next, await this.prepare(dataSource), reporting);
      const each = this.entries.get(next);
      lastGroup = each?.group;
      await attempt.start(each);
      this.attempt = attempt;
      this.isolated.set(dataSource.entityMetadatas, Promise.resolve());
      return attempt;
    });
  }

  private async current(): Promise<TestAttempt> {
    const dataSource = await this.dataSource();
    await this.isolated.get(dataSource.entityMetadatas);
    const isIsolated = this.isolated.has(dataSource.entityMetadatas);
    return isIsolated && this.attempt?.ready.suite.dataSource === dataSource
      ? this.attempt
      : this.start(dataSource);
  }

  /** Isolates a data source that was initialized after our hook ran, if it is the block's, before its query. */
  private async isolateLateDataSource(lateDataSource: DataSource): Promise<void> {
    const { entityMetadatas } = lateDataSource;
    if (!this.isolated.has(entityMetadatas)) {
      // The user's function may be waiting for this very query.
      const given = await Promise.race([this.dataSource().catch(() => undefined), nextEventLoopTurn()]);
      if (given !== lateDataSource) return;
      if (callContext().attempt && this.options.mode === 'commit') return;
      if (callContext().attempt) throw cannotRollBack('The test initialized its data source anew');
      if (!(await hasTables(lateDataSource))) return;
    }
    // Another query may have got here first.
    if (!this.isolated.has(entityMetadatas)) {
      renewSharedRunner(lateDataSource);
      this.isolated.set(
        entityMetadatas,
        this.next === undefined ? this.hold(lateDataSource) : this.start(lateDataSource),
      );
    }
    await this.isolated.get(entityMetadatas);
  }
}

function asFixture<Result>(work: () => Result): Result {
  return withCallContext({ fixture: true }, work);
}
