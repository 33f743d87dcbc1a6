import type { DataSource } from 'typeorm';
import type { ScenarioClass } from '../../decorators/scenario';
import { nextTurn } from '../database/real-time';
import { memo } from '../model/memo';
import { InputError } from '../model/problem';
import type { ProjectConfig } from '../project/config';
import type { Loaded } from '../read/suite';
import { entriesOf, type Entry } from './entries';
import type { NotePlace } from './failure';
import { cannotRollBack } from './isolation/engines';
import { renewSharedRunner } from './isolation/intercept';
import { guardLatecomers, hasTables } from './isolation/latecomers';
import { origin, withOrigin } from './isolation/origin';
import { checkDescribeOptions, checkTestOptions } from './options';
import { configAt } from './plan/stored';
import { prepare, type Ready } from './run';
import { Trial } from './trial';
import type { DataSourceGiver, DescribeOptions, ScenarioTest, TestOptions } from './types';
import type { Claim } from './workers/workspace';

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
export interface Runner {
  readonly notePlace: NotePlace;
  readonly claim: Claim;
  add(test: TestToAdd): void;
}

/** Blocks on one data source share one reading of their scenarios. */
const scenariosOn = memo<DataSourceGiver, Set<ScenarioClass>>(() => new Set());
const connectedOnce = new WeakSet<DataSource>();
let lastGroup: number | undefined;

/** One call of `describeScenarios`. An adapter calls these methods from its runner's hooks. */
export class Block {
  readonly title: string;
  readonly test: ScenarioTest;
  private readonly config: ProjectConfig;
  private readonly scenarios: Set<ScenarioClass>;
  private readonly entries = new Map<string, Entry>();
  private ready: Ready | undefined;
  private trial: Trial | undefined;
  /** The title of the test whose hooks or body are running. */
  private next: string | undefined;
  /** By a data source's metadata, which is new each time that it is initialized. */
  private readonly admissions = new WeakMap<object, Promise<unknown>>();
  private stopGuarding: (() => void) | undefined;

  constructor(
    private readonly giver: DataSourceGiver,
    private readonly options: DescribeOptions,
    private readonly runner: Runner,
  ) {
    checkDescribeOptions(options);
    this.title = options.title ?? 'scenarios';
    this.config = configAt(options.config);
    this.scenarios = scenariosOn(Object(giver) as DataSourceGiver);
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
    this.stopGuarding = guardLatecomers((latecomer) => this.admit(latecomer));
    if (dataSource?.isInitialized) await this.hold(dataSource);
  }

  async beforeEach(title: string): Promise<void> {
    await this.afterEach();
    this.next = title;
    // A later hook may yet build it, or build a new one in place of one that was closed.
    const dataSource = await this.dataSource().catch(() => undefined);
    if (
      !dataSource ||
      (dataSource !== this.giver && !dataSource.isInitialized && connectedOnce.has(dataSource))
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
    const { trial } = this;
    this.trial = this.next = undefined;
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
    const given: DataSource | undefined = await (typeof this.giver === 'function'
      ? asFixture(this.giver)
      : this.giver);
    if (typeof given?.createQueryRunner === 'function') return given;
    const fix = 'If a hook builds it, pass a function: describeScenarios(() => dataSource, ...).';
    throw new InputError([{ cause: 'describeScenarios was given no DataSource.', fix }]);
  }

  private async prepare(dataSource: DataSource): Promise<Ready> {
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
      this.admissions.set(dataSource.entityMetadatas, Promise.resolve());
    });
  }

  private start(dataSource: DataSource): Promise<Trial> {
    const { next = '' } = this;
    const reporting = { notePlace: this.runner.notePlace, config: this.options.config };
    return asFixture(async () => {
      const trial = new Trial(next, await this.prepare(dataSource), reporting);
      const each = this.entries.get(next);
      lastGroup = each?.group;
      await trial.start(each);
      this.trial = trial;
      this.admissions.set(dataSource.entityMetadatas, Promise.resolve());
      return trial;
    });
  }

  private async current(): Promise<Trial> {
    const dataSource = await this.dataSource();
    await this.admissions.get(dataSource.entityMetadatas);
    const isAdmitted = this.admissions.has(dataSource.entityMetadatas);
    return isAdmitted && this.trial?.ready.suite.dataSource === dataSource
      ? this.trial
      : this.start(dataSource);
  }

  /** Isolates a data source that was initialized after our hook ran, if it is the block's, before its query. */
  private async admit(latecomer: DataSource): Promise<void> {
    const { entityMetadatas } = latecomer;
    if (!this.admissions.has(entityMetadatas)) {
      // The user's function may be waiting for this very query.
      const given = await Promise.race([this.dataSource().catch(() => undefined), nextTurn()]);
      if (given !== latecomer) return;
      if (origin().attempt && this.options.mode === 'commit') return;
      if (origin().attempt) throw cannotRollBack('The test initialized its data source anew');
      if (!(await hasTables(latecomer))) return;
    }
    // Another query may have got here first.
    if (!this.admissions.has(entityMetadatas)) {
      renewSharedRunner(latecomer);
      this.admissions.set(
        entityMetadatas,
        this.next === undefined ? this.hold(latecomer) : this.start(latecomer),
      );
    }
    await this.admissions.get(entityMetadatas);
  }
}

function asFixture<Result>(work: () => Result): Result {
  return withOrigin({ fixture: true }, work);
}
