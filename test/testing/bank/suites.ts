import { equal, match, ok } from 'node:assert/strict';
import { appendFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { describeScenarios } from 'typeorm-scenarios/mocha';
import { withdraw } from './bank';
import { Withdraw, WithdrawInput } from './bank.scenario';
import { dataSource } from './data-source';
import { Account, Currency } from './entities';

/** What every runner has. */
export interface Runner {
  describeScenarios: typeof describeScenarios;
  describe(title: string, body: () => void): void;
  it(title: string, body: () => Promise<void>): void;
  beforeEach(body: () => Promise<unknown>): void;
}

const accounts = dataSource.getRepository(Account);
const currencies = dataSource.getRepository(Currency);

/** Leaves a line for the test that started this runner. */
export function record(line: string) {
  appendFileSync('record.txt', `${line}\n`);
}

export function passing(runner: Runner) {
  runner.describeScenarios(dataSource, (test) => {
    runner.beforeEach(() => currencies.insert({ code: 'XXX' }));

    test(Withdraw, 'overdrawn', async ({ input, rows }) => {
      ok(input instanceof WithdrawInput && rows.account instanceof Account);
      equal(await withdraw(dataSource, input.accountId, input.amount), 'refused');
      await accounts.remove(await accounts.find());
      record('two accounts');
    });

    test(Withdraw, 'emptyBank', async () => {
      equal(await accounts.count(), 0);
      await accounts.save({ owner: 'new', balance: 1, currency: { code: 'EUR' } });
      record('no accounts');
    });

    const again = async () => {
      equal(await accounts.count(), 2);
      record('two accounts');
    };
    test(Withdraw, 'overdrawn', again, { title: 'again' });

    runner.it('is ordinary', async () => {
      equal(await currencies.count(), 2);
      record('ordinary');
    });

    runner.describe('nested', () => {
      runner.beforeEach(() => currencies.insert({ code: 'YYY' }));
      test(Withdraw, 'attempt', async ({ input, outcome }) => {
        equal(await currencies.count(), 3);
        equal(await withdraw(dataSource, input.accountId, input.amount), outcome);
        record(outcome);
      });
    });
  });
}

export function failing(runner: Runner) {
  runner.describeScenarios(dataSource, (test) => {
    let wake = () => {};
    let stray: Promise<unknown>;
    let waiting: NodeJS.Timeout;

    test(Withdraw, 'impossible', () => record('impossible ran'));

    test(Withdraw, 'overdrawn', async () => {
      await accounts.remove(await accounts.find());
      equal('thrown', 'expected');
    });

    const slow = async () => {
      stray = new Promise<void>((resolve) => (wake = resolve)).then(() => currencies.insert({ code: 'STR' }));
      // node:test cancels a whole file that waits with nothing in the event loop, and sql.js puts nothing there.
      waiting = setInterval(() => undefined, 1000);
      const queries = dataSource.createQueryRunner();
      await queries.startTransaction();
      await queries.manager.insert(Currency, { code: 'OPN' });
      await stray.catch(() => sleep(1));
    };
    test(Withdraw, 'overdrawn', slow, { title: 'slow', timeout: 2500 });

    const next = async () => {
      clearInterval(waiting);
      wake();
      match(await stray.then(String, String), /"Withdraw.overdrawn: slow" has ended/);
      equal(await currencies.count(), 1);
      equal(await accounts.count(), 2);
      record('clean');
    };
    test(Withdraw, 'overdrawn', next, { title: 'next' });
  });
}
