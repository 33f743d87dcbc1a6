import type { DataSource, QueryRunner } from 'typeorm';
import type { StoredSnapshot } from '../database/ownership';
import { Refusal } from '../database/refusal';
import { commitState, NO_STATE, type CommitOptions } from '../database/seed';
import { blamingTriggers, updateOwnState } from '../database/state';
import { committed } from '../database/transaction';
import type { Group } from '../model/plan';
import type { Suite } from '../read/suite';
import { rollBackAndRelease } from '../typeorm/runners';
import { intercept } from './isolation/intercept';
import type { StateStore } from './store';

function inOurWords(error: unknown): never {
  if (!(error instanceof Refusal)) throw error;
  const option = 'the option { reset: true }';
  throw new Refusal(error.problems.map((each) => ({ ...each, fix: each.fix?.replace('--reset', option) })));
}

/**
 * Commits the state before each test. Every commit refuses to touch the rows that were there before the block and that
 * we did not write. Rows that appear during the block are the tests' own.
 */
export function commitStore(dataSource: DataSource, options: CommitOptions): StateStore {
  const runners = new Set<QueryRunner>();
  let held: { readonly suite: Suite; readonly group: Group; readonly stop: () => void } | undefined;
  let since: StoredSnapshot | undefined;

  // A transaction that a test left open would keep its locks for ever.
  const endTransactions = async (): Promise<void> => {
    const open = [...runners].filter((runner) => runner.isTransactionActive);
    runners.clear();
    await Promise.all(open.map(rollBackAndRelease));
  };

  const commit = async (suite: Suite, group: Group, ongoing: boolean): Promise<Group> => {
    const settings = { ...options, verify: false, testRun: { since, ongoing } };
    if (!ongoing) since = undefined;
    const { result, bystanders } = await commitState(suite, group, settings).catch(inOurWords);
    if (ongoing) since = bystanders;
    return result;
  };

  const endBlock = async (): Promise<void> => {
    if (!held) return;
    const { suite, group, stop } = held;
    held = undefined;
    await endTransactions().finally(stop);
    await commit(suite, group, false);
  };

  const read: StateStore['read'] = (reader) => {
    const runner = dataSource.createQueryRunner();
    return blamingTriggers(runner, held?.suite, () => reader(runner)).finally(() => runner.release());
  };

  const watch = (): (() => void) =>
    intercept(dataSource, {
      separateRunners: false,
      query(runner, _, real) {
        if (runner.isTransactionActive) runners.add(runner);
        return real();
      },
      connect: (real) => real(),
      released: () => undefined,
      closing: endBlock,
    });

  return {
    hold: async () => undefined,
    // Another process may have written anything.
    reset: async () => false,
    async load(suite, resolve) {
      const group = resolve ? await read(resolve) : NO_STATE;
      const written = await commit(suite, group, true);
      held = { suite, group, stop: held?.stop ?? watch() };
      return resolve && written;
    },
    read,
    async update(suite, work) {
      const settings = { reset: options.reset, since };
      const update = (runner: QueryRunner): Promise<void> =>
        updateOwnState(runner, suite, held?.group ?? NO_STATE, settings, () => work(runner));
      await committed(dataSource, update, 'rows').catch(inOurWords);
    },
    endTest(cutOff) {
      cutOff();
      return endTransactions();
    },
    endBlock,
    close: endBlock,
  };
}
