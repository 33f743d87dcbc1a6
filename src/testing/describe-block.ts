import type { DataSource } from 'typeorm';
import type { Path } from '../../decorators/path';
import { callerPlace } from '../../decorators/place';
import { INLINE_METHOD, inlineScenario, type ScenarioClass } from '../../decorators/scenario';
import { entry, memo } from '../model/memo';
import { InputError } from '../model/problem';
import type { ProjectConfig } from '../project/config';
import type { Loaded } from '../read/suite';
import { entriesOf, type TestEntry } from './entries';
import type { NotePlace } from './failure';
import { withCallContext } from './isolation/call-context';
import { openBlocks, type Block } from './open-blocks';
import { checkDescribeOptions, checkInlineTest, checkTestOptions } from './options';
import type { Importer } from './plan/all-scenarios';
import { configAt } from './plan/stored';
import { prepare, type PreparedRun } from './run';
import { TestAttempt } from './test-attempt';
import type { DataSourceProvider, DescribeOptions, ScenarioTest, TestOptions } from './types';
import type { DatabaseClaim } from './workers/claim';
import { loadConfiguredEnv } from '../project/environment';
import { noteInline } from './plan/record-inline';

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
  /** Its hooks learn a test's name only with the titles of the blocks around it in front. */
  readonly hasFullNames?: boolean;
  /** For a runner that has a module loader of its own, which neither `require` nor `import` reaches. */
  readonly importer?: Importer;
  add(test: TestToAdd): void;
}

type Body = (given: Loaded) => unknown;

// Test files import this module before their data source.
loadConfiguredEnv();

const scenariosByConfig = memo<object, Map<ProjectConfig, Set<ScenarioClass>>>(() => new Map());
const connectedOnce = new WeakSet<DataSource>();
const lastGroups = new WeakMap<ProjectConfig, number | undefined>();

/** Blocks with one data source and one config share one reading of their scenarios. */
function scenariosOn(provider: DataSourceProvider, config: ProjectConfig): Set<ScenarioClass> {
  return entry(scenariosByConfig(Object(provider) as object), config, () => new Set());
}

/** For the hook that follows a file's last block. */
export function finishRun(): Promise<void> {
  return openBlocks.finish();
}

/** One call of `describeScenarios`. An adapter calls these methods from its runner's hooks. */
export class DescribeBlock implements Block {
  readonly title: string;
  readonly commits: boolean;
  readonly test: ScenarioTest;
  private readonly config: ProjectConfig;
  private readonly scenarios: Set<ScenarioClass>;
  private readonly entries = new Map<string, TestEntry>();

  constructor(
    private readonly provider: DataSourceProvider,
    private readonly options: DescribeOptions,
    private readonly runner: RunnerAdapter,
  ) {
    checkDescribeOptions(options);
    this.title = options.title ?? 'scenarios';
    this.commits = options.mode === 'commit';
    this.config = configAt(options.config);
    this.scenarios = scenariosOn(provider, this.config);
    const register = (variant: TestToAdd['variant']): ScenarioTest['only'] => {
      const test = (
        subject: ScenarioClass | string,
        second: unknown,
        body: Body,
        given?: TestOptions,
      ): void => {
        if (typeof subject !== 'string')
          return this.register(variant, subject, second as string, body, given);
        checkInlineTest(subject, second, body);
        const scenario = inlineScenario(subject, second as (path: Path) => unknown, callerPlace(test));
        noteInline(scenario);
        this.register(variant, scenario, INLINE_METHOD, body, given);
      };
      return test as ScenarioTest['only'];
    };
    this.test = Object.assign(register('run'), { only: register('only'), skip: register('skip') });
  }

  /** Orders titles: ordinary tests as they were written, then group by group, from the one last loaded. */
  readonly compare = (left: string, right: string): number => this.rank(left) - this.rank(right);

  beforeAll(): Promise<void> {
    return openBlocks.open(this);
  }

  beforeEach(name: string): Promise<void> {
    return openBlocks.beginTest(this, name);
  }

  /** Runs an ordinary test, so that the work that it leaves running can be told from the next test's. */
  async runOrdinary<Result>(work: () => Result): Promise<Result> {
    return (await openBlocks.attemptOf(this)).own(work);
  }

  afterEach(): Promise<void> {
    return openBlocks.afterTest(this);
  }

  afterAll(): Promise<void> {
    return openBlocks.close(this);
  }

  owns(name: string): boolean {
    return this.titleIn(name) !== undefined;
  }

  async dataSource(): Promise<DataSource> {
    const { provider } = this;
    const given: DataSource | undefined = await (typeof provider === 'function'
      ? withCallContext({ fixture: true }, provider)
      : provider);
    if (typeof given?.createQueryRunner === 'function') return given;
    const fix = 'If a hook builds it, pass a function: describeScenarios(() => dataSource, ...).';
    throw new InputError([{ cause: 'describeScenarios was given no DataSource.', fix }]);
  }

  /** A hook may build a new one in place of one that it has closed. */
  mayConnect(dataSource: DataSource): boolean {
    return dataSource === this.provider || !connectedOnce.has(dataSource);
  }

  prepare(dataSource: DataSource): Promise<PreparedRun> {
    const { config, options, runner } = this;
    const scenarios = scenariosOn(dataSource, config);
    for (const scenario of this.scenarios) scenarios.add(scenario);
    connectedOnce.add(dataSource);
    const isDefaultConfig = options.config === undefined;
    const { claim, importer } = runner;
    return prepare({ ...options, dataSource, config, isDefaultConfig, scenarios, claim, importer });
  }

  async start(name: string, run: PreparedRun): Promise<TestAttempt> {
    const title = this.titleIn(name) ?? name;
    const reporting = { notePlace: this.runner.notePlace, config: this.options.config };
    const attempt = new TestAttempt(title, run, reporting);
    const each = this.entries.get(title);
    lastGroups.set(this.config, each?.group);
    await attempt.start(each);
    return attempt;
  }

  /** The title of our test that has this name, if it is ours. */
  private titleIn(name: string): string | undefined {
    const words = this.runner.hasFullNames ? name.split(' ') : [name];
    return words.map((_, at) => words.slice(at).join(' ')).find((title) => this.entries.has(title));
  }

  private register(
    variant: TestToAdd['variant'],
    scenario: ScenarioClass,
    method: string,
    body: Body,
    options: TestOptions = {},
  ): void {
    checkTestOptions(options);
    const { title: suffix, timeout } = options;
    if (variant !== 'skip') this.scenarios.add(scenario);
    const run = async (self: unknown): Promise<boolean> =>
      (await openBlocks.attemptOf(this)).run(body.bind(self));
    for (const each of entriesOf(this.config, scenario, method)) {
      const title = `${each.name}${suffix ? `: ${suffix}` : ''}${each.skipped ? ` (${each.skipped})` : ''}`;
      this.entries.set(title, each);
      this.runner.add({ title, variant: each.skipped ? 'skip' : variant, timeout, run });
    }
  }

  private rank(title: string): number {
    const each = this.entries.get(title);
    if (each?.group === undefined) return -1;
    return each.group === lastGroups.get(this.config) ? 0 : each.group;
  }
}
