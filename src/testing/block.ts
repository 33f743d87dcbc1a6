import type { DataSource } from 'typeorm';
import type { ScenarioClass } from '../../decorators/scenario';
import { memo } from '../model/memo';
import { InputError } from '../model/problem';
import type { ProjectConfig } from '../project/config';
import type { Loaded } from '../read/suite';
import { entriesOf, type Entry } from './entries';
import type { NotePlace } from './failure';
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
  private next = '';

  constructor(
    private readonly giver: DataSourceGiver,
    private readonly options: DescribeOptions,
    private readonly runner: Runner,
  ) {
    checkOptions(options);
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
    if (dataSource?.isInitialized) await (await this.prepare(dataSource)).fixture.store.hold();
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
    this.trial = undefined;
    await trial?.end();
  }

  async afterAll(): Promise<void> {
    await this.afterEach();
    await this.ready?.fixture.store.endBlock();
  }

  private register(
    variant: TestToAdd['variant'],
    scenario: ScenarioClass,
    method: string,
    body: (given: Loaded) => unknown,
    { title: suffix, timeout }: TestOptions = {},
  ): void {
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
      ? this.giver()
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

  private async start(dataSource: DataSource): Promise<Trial> {
    const reporting = { notePlace: this.runner.notePlace, config: this.options.config };
    const trial = new Trial(this.next, await this.prepare(dataSource), reporting);
    const each = this.entries.get(this.next);
    lastGroup = each?.group;
    await trial.start(each);
    this.trial = trial;
    return trial;
  }

  private async current(): Promise<Trial> {
    const dataSource = await this.dataSource();
    return this.trial?.ready.suite.dataSource === dataSource ? this.trial : this.start(dataSource);
  }
}

function checkOptions({ mode = 'rollback' }: DescribeOptions): void {
  if (mode === 'rollback' || mode === 'commit') return;
  throw new InputError([
    { cause: `There is no mode ${JSON.stringify(mode)}.`, fix: "Give 'rollback' or 'commit'." },
  ]);
}
