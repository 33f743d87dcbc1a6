import type { DataSource, Driver, QueryRunner } from 'typeorm';
import { realNow } from '../../database/real-timers';
import { enterTransaction, callContext, refuseWorkOfEndedTest, withCallContext } from './call-context';

export type Query = (sql: string, parameters?: unknown[], structured?: boolean) => Promise<unknown>;

/** Stands between a data source's query runners and the database. `real` does what TypeORM would have. */
export interface Interceptor {
  /** Gives each caller a runner of its own, also on SQLite. */
  readonly separateRunners: boolean;
  query(runner: QueryRunner, request: Parameters<Query>, real: () => Promise<unknown>): Promise<unknown>;
  connect(real: () => Promise<unknown>): Promise<unknown>;
  released(runner: QueryRunner): void;
  /** The data source is about to disconnect. */
  closing(): Promise<void>;
}

type Method<Self> = (this: Self, ...values: never[]) => unknown;

const DIRECT = Symbol('direct');
const interceptors = new WeakMap<Driver, Interceptor>();
const guards = new WeakMap<Driver, () => Promise<void>>();
const patched = new WeakSet<object>();

export function wrap<Self extends object>(
  target: Self,
  name: keyof Self,
  around: (self: Self, real: () => Promise<unknown>, values: unknown[]) => unknown,
): void {
  const original = target[name] as Method<Self>;
  Reflect.set(target, name, function (this: Self, ...values: never[]) {
    return around(this, () => original.apply(this, values) as Promise<unknown>, values);
  });
}

function driverOf(runner: QueryRunner): Driver {
  return Reflect.get(runner, 'driver') as Driver;
}

function isWatched(runner: QueryRunner): boolean {
  return !(DIRECT in runner) && patched.has(driverOf(runner));
}

function interceptorOf(runner: QueryRunner): Interceptor | undefined {
  return DIRECT in runner ? undefined : interceptors.get(driverOf(runner));
}

/** Sends a call through the runner's guard, and then to its interceptor. */
async function pass(
  runner: QueryRunner,
  send: (interceptor: Interceptor | undefined) => Promise<unknown>,
): Promise<unknown> {
  refuseWorkOfEndedTest();
  const guard = guards.get(driverOf(runner));
  if (guard && !callContext().fixture) await guard();
  return send(interceptorOf(runner));
}

// On the class, so that runners which the application already holds are covered too.
function patchRunners(prototype: QueryRunner): void {
  wrap(prototype, 'query', async (runner, real, values) => {
    if (!isWatched(runner) || runner.isReleased) return real();
    return pass(
      runner,
      (interceptor) => interceptor?.query(runner, values as Parameters<Query>, real) ?? real(),
    );
  });
  wrap(prototype, 'connect', async (runner, real) => {
    if (!isWatched(runner)) return real();
    return pass(runner, (interceptor) => interceptor?.connect(real) ?? real());
  });
  wrap(prototype, 'release', (runner, real) => {
    interceptorOf(runner)?.released(runner);
    return real();
  });
  wrap(prototype, 'startTransaction', async (runner, real) => {
    if (!isWatched(runner)) return real();
    // TypeORM would go on believing in a transaction whose first statement was refused.
    refuseWorkOfEndedTest();
    const scope = enterTransaction(runner);
    return real().then(() => void (scope.begun = true));
  });
}

/** SQLite's drivers hand the same runner to everyone. This makes another. */
function newRunner(driver: Driver, create: () => unknown): unknown {
  const shared: unknown = Reflect.get(driver, 'queryRunner');
  Reflect.set(driver, 'queryRunner', undefined);
  const runner = create();
  Reflect.set(driver, 'queryRunner', shared);
  return runner;
}

function patchDataSource({ driver, manager }: DataSource): void {
  wrap(driver, 'createQueryRunner', (_, real) =>
    interceptors.get(driver)?.separateRunners ? newRunner(driver, real) : real(),
  );
  // Saving a sql.js database reopens it, which ends its transaction.
  if ('autoSave' in driver) wrap(driver, 'autoSave', async (_, real) => interceptors.has(driver) || real());
  wrap(driver, 'disconnect', async (_, real) => {
    await interceptors.get(driver)?.closing();
    return real();
  });
  // Keeps the mark of being inside this transaction from code that merely starts beside it.
  wrap(manager, 'transaction', (_, real) => withCallContext({}, real));
}

/** A runner of our own, whose queries no interceptor or subscriber sees. */
export function directRunner(dataSource: DataSource): QueryRunner {
  const runner = newRunner(dataSource.driver, () => dataSource.createQueryRunner()) as QueryRunner;
  Object.assign(runner.broadcaster, { broadcastBeforeQueryEvent() {}, broadcastAfterQueryEvent() {} });
  return Object.assign(runner, { [DIRECT]: true });
}

/** Tells the runner's subscribers of a query. They may make queries too, so this happens out of turn. */
export async function withQueryEvents(
  { broadcaster }: QueryRunner,
  [sql, parameters]: Parameters<Query>,
  send: () => Promise<unknown>,
): Promise<unknown> {
  await broadcaster.broadcast('BeforeQuery', sql, parameters);
  const start = realNow();
  const result = await send().catch(async (error: unknown) => {
    await broadcaster.broadcast('AfterQuery', sql, parameters, false, undefined, undefined, error);
    throw error;
  });
  await broadcaster.broadcast('AfterQuery', sql, parameters, true, realNow() - start, result, undefined);
  return result;
}

function patch(dataSource: DataSource): void {
  const { driver } = dataSource;
  const prototype = Object.getPrototypeOf(directRunner(dataSource)) as QueryRunner;
  if (!patched.has(prototype)) patchRunners(prototype);
  if (!patched.has(driver)) patchDataSource(dataSource);
  patched.add(prototype).add(driver);
}

/** Makes each query of the application wait for `guard`, which may set up an interceptor. Undefined ends that. */
export function guardQueries(dataSource: DataSource, guard: (() => Promise<void>) | undefined): void {
  if (!guard) return void guards.delete(dataSource.driver);
  patch(dataSource);
  guards.set(dataSource.driver, guard);
}

/** Leaves SQLite's one runner to whoever holds it, and may be starting a transaction on it. */
export function renewSharedRunner({ driver }: DataSource): void {
  Reflect.set(driver, 'queryRunner', undefined);
}

/** Returns a function that ends the interception. Work left over from a test is refused even then. */
export function intercept(dataSource: DataSource, interceptor: Interceptor): () => void {
  const { driver } = dataSource;
  patch(dataSource);
  interceptors.set(driver, interceptor);
  return () => {
    if (interceptors.get(driver) === interceptor) interceptors.delete(driver);
  };
}
