import { clearState } from '../database/clear';
import { writeState } from '../database/write';
import type { Isolation } from './isolation/isolation';
import type { StateStore } from './store';

/** Holds the state in a transaction, and each test behind a savepoint. */
export function rollbackStore(isolation: Isolation, listeners: boolean | undefined): StateStore {
  return {
    hold: () => isolation.enter().then(() => undefined),
    reset: async () => (await isolation.enter()).reset(),
    async load(suite, resolve) {
      const sandbox = await isolation.enter();
      return sandbox.load(async (runner) => {
        if (!resolve) return undefined;
        const group = await resolve(runner);
        await clearState(runner, suite);
        await writeState(runner, suite, group.rows, { listeners });
        return group;
      });
    },
    read: async (reader) => reader((await isolation.enter()).runner),
    async endTest(cutOff) {
      await isolation.sandbox?.drain();
      cutOff();
    },
    endBlock: async () => isolation.leaveWhenIdle(),
    close: () => isolation.leave(),
  };
}
