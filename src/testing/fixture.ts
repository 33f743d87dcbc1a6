import type { DataSource } from 'typeorm';
import type { ScenarioClass } from '../../decorators/scenario';
import { resolveGroup } from '../database/clock';
import { realNow } from '../database/real-timers';
import { verifyGroup } from '../database/verify';
import { readsClock, type Case } from '../model/case';
import { DAY } from '../model/domain';
import type { Group, PlacedCase, Plan } from '../model/plan';
import type { ProjectConfig } from '../project/config';
import { readSuite, type Suite } from '../read/suite';
import { currentPlan } from './plan/current';
import type { StateStore } from './store';

/** In milliseconds. A state holds for 20 seconds of the clock's drift, which leaves a test ten. */
const MAX_STATE_AGE_MS = 10_000n;

/** Scenarios, and a plan that holds for them. */
export interface SolvedSuite {
  readonly suite: Suite;
  readonly plan: Plan;
}

export async function readSolved(
  dataSource: DataSource,
  config: ProjectConfig,
  scenarios: readonly ScenarioClass[],
): Promise<SolvedSuite> {
  const { columns, keep } = config;
  const suite = await readSuite({ dataSource, scenarios, modelFiles: [], columns, keep });
  return { suite, plan: await currentPlan(config, suite) };
}

/** The state that the database holds. */
interface LoadedState {
  readonly suite: Suite;
  readonly group: Group | undefined;
  /** The time that relative times were read against. */
  readonly at: bigint;
  /** With their times resolved, by name. */
  readonly cases: ReadonlyMap<string, PlacedCase>;
}

/** Gives each test a clean database with the state that it needs, and loads one only if it must. */
export class Fixture {
  private loaded: LoadedState | undefined;
  private readonly verified = new WeakSet<PlacedCase>();

  constructor(readonly store: StateStore) {}

  /** For a test that has no case. */
  async startPlain(suite: Suite): Promise<void> {
    await this.start(suite, undefined, false);
  }

  /** Returns the case with its times resolved. The first time, its searches are counted on the database. */
  async startCase(suite: Suite, each: Case, group: Group, placed: PlacedCase): Promise<PlacedCase> {
    const { at, cases } = await this.start(suite, group, readsClock(each));
    const resolved = cases.get(placed.name) ?? placed;
    if (this.verified.has(placed)) return resolved;
    try {
      await this.store.read((runner) => verifyGroup(runner, suite, { ...group, cases: [resolved] }, at));
    } catch (error) {
      // A search that the database rejected may have aborted the transaction.
      this.loaded = undefined;
      throw error;
    }
    this.verified.add(placed);
    return resolved;
  }

  private async start(suite: Suite, group: Group | undefined, timed: boolean): Promise<LoadedState> {
    const { loaded: held, store } = this;
    const at = BigInt(realNow());
    const isOld = held && timed && (at - held.at > MAX_STATE_AGE_MS || at / DAY !== held.at / DAY);
    if (held?.suite === suite && held.group === group && !isOld && (await store.reset())) return held;
    this.loaded = undefined;
    const resolved = await store.load(suite, group && ((runner) => resolveGroup(runner, suite, group, at)));
    this.loaded = { suite, group, at, cases: new Map(resolved?.cases.map((each) => [each.name, each])) };
    return this.loaded;
  }
}
