import { analyze } from '../analyze/analyze';
import { type Case } from '../model/case';
import { timeoutFix, type PlacedCase } from '../model/plan';
import { describeProblem } from '../model/problem';
import type { Loaded } from '../read/suite';
import { say } from '../terminal/output';
import { casesOf, type TestEntry } from './entries';
import { describeCase, shellWord, withNote, type NotePlace } from './failure';
import { isClockFake } from './fake-timers';
import { asFixture, type PlannedCase } from './fixture';
import { withCallContext, type Attempt } from './isolation/call-context';
import { placementsOf } from './plan/stored';
import type { PreparedRun } from './run';

export interface Reporting {
  readonly notePlace: NotePlace;
  /** The config file, if the user named one. */
  readonly config: string | undefined;
}

/** One attempt at one test, from before the user's `beforeEach` hooks until after their `afterEach` hooks. */
export class TestAttempt implements Attempt {
  ended = false;
  private cases: readonly Case[] = [];
  private first: Promise<PlacedCase | undefined> = Promise.resolve(undefined);
  /** Describes the case whose test is running. */
  private running: (() => string) | undefined;
  /** What `Date` showed before the user's hooks. */
  private readonly clock = { time: Date.now(), isFake: isClockFake() };
  private hasQueried = false;

  constructor(
    readonly title: string,
    readonly ready: PreparedRun,
    private readonly reporting: Reporting,
  ) {}

  /** A case's failure waits for `run`, since a hook that fails takes the other tests with it. */
  async start(entry: TestEntry | undefined): Promise<void> {
    const { fixture, suite, plan } = this.ready;
    this.first = (async () => {
      this.cases = entry && plan ? casesOf(entry, suite, plan) : [];
      return this.cases[0] && this.startCase(this.cases[0]);
    })();
    if (!(await this.first.catch(() => undefined))) await fixture.startPlain(suite);
  }

  /** The application has made a query, so loading the state again could undo a write. */
  noteQuery(): void {
    this.hasQueried = true;
  }

  /** Whatever `work` starts belongs to this test. */
  own<Result>(work: () => Result): Result {
    return withCallContext({ attempt: this }, work);
  }

  /** Returns false if there was nothing to run: the path has died or gone since it was registered. */
  async run(body: (given: Loaded) => unknown): Promise<boolean> {
    const { suite } = this.ready;
    const first = await asFixture(() => this.firstAfterHooks());
    for (const [at, each] of this.cases.entries()) {
      if (this.ended) break;
      const placed = (at === 0 && first) || (await asFixture(() => this.startCase(each)));
      const note = (): string => describeCase(each.name, suite.inputOf(placed), this.reporting.config);
      this.running = note;
      try {
        await this.own(async () => body(await suite.load(suite.dataSource.manager, placed)));
      } catch (error) {
        throw withNote(error, note(), this.reporting.notePlace);
      } finally {
        this.running = undefined;
      }
    }
    return this.cases.length > 0;
  }

  async end(): Promise<void> {
    if (this.running !== undefined) say(`"${this.title}" did not finish.\n${this.running()}`);
    await this.ready.fixture.store.endTest(() => (this.ended = true));
  }

  /** The first case, on the clock that the hooks have left. They may have installed or moved fake timers. */
  private async firstAfterHooks(): Promise<PlacedCase | undefined> {
    const [each] = this.cases;
    const hasMoved = (this.clock.isFake || isClockFake()) && Date.now() !== this.clock.time;
    if (!each || !hasMoved || analyze(each).clocks.length === 0) return this.first;
    if (!this.hasQueried) return this.startCase(each);
    await this.first;
    return this.ready.fixture.moveToClock(this.planned(each));
  }

  private startCase(each: Case): Promise<PlacedCase> {
    return this.ready.fixture.startCase(this.planned(each));
  }

  /** Throws if the case has no state. */
  private planned(each: Case): PlannedCase {
    const { suite, plan } = this.ready;
    const placement = plan && placementsOf(plan).get(each.name);
    if (placement && 'group' in placement) return { suite, each, ...placement };
    const { reason = 'not in the plan', detail = '' } = placement?.unsolved ?? {};
    const cause = `${JSON.stringify(each.name)} has no state (${reason}): ${detail}`;
    const explain = `Run npx typeorm-scenarios explain ${shellWord(each.name)}`;
    const fix = plan && reason === 'timeout' ? timeoutFix(plan) : (each.unsupported?.fix ?? explain);
    throw new Error(describeProblem({ place: each.unsupported?.place ?? each.place, cause, fix }));
  }
}
