import { blamingTriggers, replaceAnyState } from '../database/state';
import type { Suite } from '../read/suite';
import type { Isolation } from './isolation/isolation';
import type { StateStore } from './store';

/** Holds the state in a transaction, and each test behind a savepoint. */
export function rollbackStore(isolation: Isolation, listeners: boolean | undefined): StateStore {
  let loaded: Suite | undefined;
  return {
    hold: () => isolation.enter().then(() => undefined),
    reset: async () => (await isolation.enter()).reset(),
    async load(suite, resolve) {
      const sandbox = await isolation.enter();
      return sandbox.load(async (runner) => {
        loaded = suite;
        return resolve && replaceAnyState(runner, suite, await resolve(runner), { listeners, verify: false });
      });
    },
    async read(reader) {
      const { runner } = await isolation.enter();
      return blamingTriggers(runner, loaded, () => reader(runner));
    },
    update({ dataSource }, work) {
      const runner = dataSource.createQueryRunner();
      return work(runner).finally(() => runner.release());
    },
    async endTest(cutOff) {
      await isolation.sandbox?.drain();
      cutOff();
    },
    endBlock: async () => isolation.leaveWhenIdle(),
    close: () => isolation.leave(),
  };
}
