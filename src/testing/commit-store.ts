import type { DataSource, QueryRunner } from 'typeorm';
import { Refusal } from '../database/ownership';
import { commitGroup, type CommitOptions } from '../database/seed';
import type { Group } from '../model/plan';
import type { Suite } from '../read/suite';
import { intercept } from './isolation/intercept';
import type { StateStore } from './store';

function inOurWords(error: unknown): never {
  if (!(error instanceof Refusal)) throw error;
  const option = 'the option { reset: true }';
  throw new Refusal(error.problems.map((each) => ({ ...each, fix: each.fix?.replace('--reset', option) })));
}

/**
 * Commits the state before each test. The first commit of a block refuses rows that we did not write;
 * whatever is there after it, the tests wrote.
 */
export function commitStore(dataSource: DataSource, options: CommitOptions): StateStore {
  const runners = new Set<QueryRunner>();
  let held: { readonly suite: Suite; readonly group: Group; readonly stop: () => void } | undefined;

  // A transaction that a test left open would keep its locks for ever.
  const endTransactions = async (): Promise<void> => {
    const open = [...runners].filter((runner) => runner.isTransactionActive);
    runners.clear();
    const end = async (runner: QueryRunner): Promise<void> => {
      Object.assign(runner, { transactionDepth: 1 });
      await runner.rollbackTransaction().finally(() => runner.release());
    };
    await Promise.all(open.map(end));
  };

  const endBlock = async (): Promise<void> => {
    if (!held) return;
    const { suite, group, stop } = held;
    held = undefined;
    await endTransactions().finally(stop);
    await commitGroup(suite, group, { ...options, reset: true });
  };

  const read: StateStore['read'] = (reader) => {
    const runner = dataSource.createQueryRunner();
    return reader(runner).finally(() => runner.release());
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
      const resolved = resolve && (await read(resolve));
      const group = { id: 0, rows: resolved?.rows ?? {}, cases: [] };
      await commitGroup(suite, group, { ...options, reset: held !== undefined || options.reset }).catch(
        inOurWords,
      );
      held = { suite, group, stop: held?.stop ?? watch() };
      return resolved;
    },
    read,
    endTest(cutOff) {
      cutOff();
      return endTransactions();
    },
    endBlock,
    close: endBlock,
  };
}
