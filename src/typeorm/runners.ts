import { AsyncLocalStorage } from 'node:async_hooks';
import type { DataSource, Driver, QueryRunner } from 'typeorm';

const DIRECT = Symbol('direct');
const directCalls = new AsyncLocalStorage<true>();

export function driverOf(runner: QueryRunner): Driver {
  return Reflect.get(runner, 'driver') as Driver;
}

/** SQLite's drivers hand the same runner to everyone. This makes `create` give another. */
export function unsharedRunner(driver: Driver, create: () => unknown): unknown {
  const shared: unknown = Reflect.get(driver, 'queryRunner');
  Reflect.set(driver, 'queryRunner', undefined);
  const runner = create();
  Reflect.set(driver, 'queryRunner', shared);
  return runner;
}

/** Leaves SQLite's one runner to whoever holds it, and may be starting a transaction on it. */
export function renewSharedRunner({ driver }: DataSource): void {
  Reflect.set(driver, 'queryRunner', undefined);
}

/** A runner of our own, whose queries no hook or subscriber sees. */
export function directRunner(dataSource: DataSource): QueryRunner {
  const runner = unsharedRunner(dataSource.driver, () => dataSource.createQueryRunner()) as QueryRunner;
  Object.assign(runner.broadcaster, { broadcastBeforeQueryEvent() {}, broadcastAfterQueryEvent() {} });
  const query = async (...values: unknown[]): Promise<unknown> => {
    // Connects first, or the events of a new socket would count as direct calls for as long as it lives.
    if (!runner.isReleased) await runner.connect();
    const { query: real } = Object.getPrototypeOf(runner) as { query: () => unknown };
    return directCalls.run(true, () => Reflect.apply(real, runner, values) as unknown);
  };
  return Object.assign(runner, { [DIRECT]: true, query });
}

/** Whether the running code is the query of a direct runner, on its way to the underlying driver. */
export function isDirectCall(): boolean {
  return directCalls.getStore() === true;
}

/** A direct runner on a connection that is in a transaction already, so that its own transactions are savepoints. */
export function runnerInTransaction(dataSource: DataSource, connection: () => object): QueryRunner {
  return Object.assign(directRunner(dataSource), {
    connect: async () => connection(),
    isTransactionActive: true,
    transactionDepth: 1,
  });
}

export function isDirect(runner: QueryRunner): boolean {
  return DIRECT in runner;
}

/** Rolls back the runner's whole transaction, however many savepoints deep it is, and releases the runner. */
export async function rollBackAndRelease(runner: QueryRunner): Promise<void> {
  try {
    if (!runner.isTransactionActive) return;
    // At a greater depth TypeORM would only go back to the last savepoint.
    Object.assign(runner, { transactionDepth: 1 });
    await runner.rollbackTransaction();
  } finally {
    await runner.release();
  }
}
