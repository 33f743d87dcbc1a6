import { AsyncLocalStorage } from 'node:async_hooks';

/** One attempt at one test. */
export interface Attempt {
  readonly title: string;
  ended: boolean;
}

/** A transaction that some code has asked for. */
export interface Opening {
  readonly runner: object;
  begun: boolean;
}

/** Where the running code was started from. It follows promises, timers and callbacks. */
export interface Origin {
  readonly attempt?: Attempt;
  /** The code is the fixture's own. */
  readonly fixture?: boolean;
  /** The code is a migration on a worker's database. */
  readonly migration?: boolean;
  /** The transactions that this code runs inside of, and that may therefore be waiting for it. */
  readonly inside?: readonly Opening[];
}

const storage = new AsyncLocalStorage<Origin>();

export function origin(): Origin {
  return storage.getStore() ?? {};
}

export function withOrigin<Result>(change: Origin, work: () => Result): Result {
  return storage.run({ ...origin(), ...change }, work);
}

/** Marks whatever the caller goes on to do as inside the runner's transaction. */
export function enterTransaction(runner: object): Opening {
  const opening = { runner, begun: false };
  // One that has not begun was started beside this one, as by `Promise.all`, and not around it.
  const around = (origin().inside ?? []).filter((each) => each.begun && isOpen(each));
  storage.enterWith({ ...origin(), inside: [...around, opening] });
  return opening;
}

function isOpen({ runner }: Opening): boolean {
  return Reflect.get(runner, 'isTransactionActive') === true;
}

/** A runner that goes on from a test's own callback or timer would otherwise count as part of that test. */
export function leaveTest(): void {
  storage.enterWith({});
}

/** Throws if the running code was started by a test that has ended. */
export function refuseStrayWork(): void {
  const { attempt } = origin();
  if (!attempt?.ended) return;
  throw new Error(
    `The test "${attempt.title}" has ended, so a query from work that it left running was refused.\n` +
      '  Await that work in the test. Start servers and workers that tests share in a hook.',
  );
}
