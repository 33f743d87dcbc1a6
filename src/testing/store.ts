import type { QueryRunner } from 'typeorm';
import type { Group } from '../model/plan';
import type { Suite } from '../read/suite';

export type RunnerCallback<Result> = (runner: QueryRunner) => Promise<Result>;

/** What the database holds while tests run. */
export interface StateStore {
  /** Keeps what is written before the first test out of the real database, if this store can. */
  hold(): Promise<void>;
  /** Undoes the last test. Returns false if the state went with it, and must be loaded. */
  reset(): Promise<boolean>;
  /** Replaces the state with that of the group that `resolve` gives, and returns the group. Or loads none. */
  load(suite: Suite, resolve: RunnerCallback<Group> | undefined): Promise<Group | undefined>;
  /** Looks at the state, just after a reset or a load. */
  read<Result>(reader: RunnerCallback<Result>): Promise<Result>;
  /** Updates rows of the loaded state, until the test ends. Hooks may have written since the load. */
  update(suite: Suite, work: RunnerCallback<void>): Promise<void>;
  /** Winds up what a test left running, and calls `cutOff` at the moment from which that is refused. */
  endTest(cutOff: () => void): Promise<void>;
  /** Other code may use the database from now on, or more of our tests may follow. */
  endBlock(): Promise<void>;
  close(): Promise<void>;
}
