import { AsyncLocalStorage } from 'node:async_hooks';
import type { QueryRunner } from 'typeorm';

/** One attempt at one test. */
export interface Attempt {
  readonly title: string;
  ended: boolean;
}

/** A transaction that some code has asked for. */
export interface TransactionScope {
  readonly runner: QueryRunner;
  begun: boolean;
}

/** Where the running code was started from. It follows promises, timers and callbacks. */
export interface CallContext {
  readonly attempt?: Attempt;
  /** The code is the fixture's own. */
  readonly fixture?: boolean;
  /** The code is a migration on a worker's database. */
  readonly migration?: boolean;
  /** The transactions that this code runs inside of, and that may therefore be waiting for it. */
  readonly inside?: readonly TransactionScope[];
}

const storage = new AsyncLocalStorage<CallContext>();

export function callContext(): CallContext {
  return storage.getStore() ?? {};
}

export function withCallContext<Result>(change: CallContext, work: () => Result): Result {
  return storage.run({ ...callContext(), ...change }, work);
}

/** Marks whatever the caller goes on to do as inside the runner's transaction. */
export function enterTransaction(runner: QueryRunner): TransactionScope {
  const scope = { runner, begun: false };
  // One that has not begun was started beside this one, as by `Promise.all`, and not around it.
  const around = (callContext().inside ?? []).filter((each) => each.begun && each.runner.isTransactionActive);
  storage.enterWith({ ...callContext(), inside: [...around, scope] });
  return scope;
}

/** A runner that goes on from a test's own callback or timer would otherwise count as part of that test. */
export function leaveTest(): void {
  storage.enterWith({});
}

/** Throws if the running code was started by a test that has ended. */
export function refuseWorkOfEndedTest(): void {
  const { attempt } = callContext();
  if (!attempt?.ended) return;
  throw new Error(
    `The test "${attempt.title}" has ended, so a query from work that it left running was refused.\n` +
      '  Await that work in the test. Start servers and workers that tests share in a hook.',
  );
}
