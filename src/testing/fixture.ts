import type { QueryRunner } from 'typeorm';
import { resolveGroup } from '../database/clock';
import { mappingOf } from '../database/mapping';
import { staleViewWarnings } from '../database/materialized-views';
import { verifyGroup } from '../database/verify';
import type { Case } from '../model/case';
import { caseFault } from '../model/evaluate/steps';
import type { Group, PlacedCase } from '../model/plan';
import { readState, readValues } from '../model/state';
import type { Suite } from '../read/suite';
import { fakeTimeNote, holdsAt, realTime, timeOfCase, type StateTime } from './case-clock';
import { withNote } from './failure';
import { withRealTicks } from './fake-timers';
import { withCallContext } from './isolation/call-context';
import type { Isolation } from './isolation/isolation';
import { moveTimes } from './move-times';
import type { StateStore } from './store';
import { warnOnce } from './warnings';

/** Runs our own work, whose queries are not the application's. */
export function asFixture<Result>(work: () => Result): Promise<Awaited<Result>> {
  return withCallContext({ fixture: true }, () => withRealTicks(work));
}

/** A case that has a state. */
export interface PlannedCase {
  readonly suite: Suite;
  readonly each: Case;
  readonly group: Group;
  readonly placed: PlacedCase;
}

/** The state that the database holds. */
interface LoadedState {
  readonly suite: Suite;
  readonly group: Group | undefined;
  readonly time: StateTime;
  /** The group as it was written, with its times resolved. */
  readonly written: Group | undefined;
}

function caseIn(written: Group | undefined, { name }: PlacedCase): PlacedCase {
  const found = written?.cases.find((each) => each.name === name);
  if (!found) throw new Error(`The state that was loaded lacks the case ${JSON.stringify(name)}.`);
  return found;
}

/** Gives each test a clean database with the state that it needs, and loads one only if it must. */
export class Fixture {
  private loaded: LoadedState | undefined;
  /** The fake time at which each case was last verified, or `real`. */
  private readonly verified = new WeakMap<PlacedCase, bigint | 'real'>();

  constructor(
    readonly store: StateStore,
    /** The store's, if it rolls back. */
    readonly isolation?: Isolation,
  ) {}

  /** For a test that has no case. */
  async startPlain(suite: Suite): Promise<void> {
    await this.start(suite, undefined, undefined);
  }

  /** Returns the case with its times resolved. The first time, its searches are counted on the database. */
  async startCase({ suite, each, group, placed }: PlannedCase): Promise<PlacedCase> {
    const wanted = timeOfCase(each, suite);
    try {
      const { time, written } = await this.start(suite, group, wanted);
      const resolved = caseIn(written, placed);
      const when = wanted?.isFake ? time.at : 'real';
      if (this.verified.get(placed) !== when) {
        const alone = { ...(written ?? group), cases: [resolved] };
        await this.store.read((runner) => verifyGroup(runner, suite, alone, time.at));
        this.verified.set(placed, when);
      }
      return resolved;
    } catch (error) {
      // A search that the database rejected may have aborted the transaction.
      this.loaded = undefined;
      throw wanted?.isFake ? withNote(error, fakeTimeNote(wanted), 'message') : error;
    }
  }

  /**
   * After `startCase`, moves the state's times to the case's clock, and keeps what the hooks have written. The
   * change is undone with the test.
   */
  async moveToClock({ suite, each, group, placed }: PlannedCase): Promise<PlacedCase> {
    const wanted = timeOfCase(each, suite);
    const { time, written } = this.loaded ?? {};
    if (!wanted || !time || !written || holdsAt(time, wanted)) return caseIn(written, placed);
    let moved = written;
    const move = async (runner: QueryRunner): Promise<void> => {
      moved = await resolveGroup(runner, suite, group, wanted.at);
      // The hooks' rows may change the counts, so the database cannot be the judge here.
      const { schema, dialect } = suite.model;
      const inputs = readValues(caseIn(moved, placed).inputs, each.inputs, wanted.at);
      const fault = caseFault(each, readState(moved.rows, schema, wanted.at), inputs, {
        now: wanted.at,
        dialect,
      });
      if (fault !== undefined) throw new Error(`${fault}\n${fakeTimeNote(wanted)}`);
      await moveTimes(runner, suite, { planned: group.rows, written: written.rows, wanted: moved.rows });
    };
    try {
      await this.store.update(suite, move);
      return caseIn(moved, placed);
    } catch (error) {
      const note =
        "The state's times could not follow a hook's clock. Set fake timers in a hook around the block.";
      throw withNote(error, note, 'message');
    }
  }

  private async start(
    suite: Suite,
    group: Group | undefined,
    wanted: StateTime | undefined,
  ): Promise<LoadedState> {
    const { loaded: held, store } = this;
    const isHeld = held?.suite === suite && held.group === group;
    if (isHeld && (!wanted || holdsAt(held.time, wanted)) && (await store.reset())) return held;
    this.loaded = undefined;
    const time = wanted ?? realTime();
    const written = await store.load(
      suite,
      group &&
        (async (runner) => {
          warnOnce(staleViewWarnings((await mappingOf(runner, suite)).scope));
          return resolveGroup(runner, suite, group, time.at);
        }),
    );
    this.loaded = { suite, group, time, written };
    return this.loaded;
  }
}
