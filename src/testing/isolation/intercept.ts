import type { DataSource, Driver, QueryRunner } from 'typeorm';
import { hookQueries, type QueryHooks, type QueryRequest } from '../../typeorm/query-hooks';
import { withRealTicks } from '../fake-timers';
import { enterTransaction, callContext, refuseWorkOfEndedTest, withCallContext } from './call-context';

/** Stands between a data source's query runners and the database. `real` does what TypeORM would have. */
export interface Interceptor {
  /** Gives each caller a runner of its own, also on SQLite. */
  readonly separateRunners: boolean;
  /** Makes a stream an ordinary query, whose rows are all read before the first is given. */
  readonly buffersStreams?: boolean;
  query(runner: QueryRunner, request: QueryRequest, real: () => Promise<unknown>): Promise<unknown>;
  connect(real: () => Promise<unknown>, runner: QueryRunner): Promise<unknown>;
  released(runner: QueryRunner): void;
  /** The data source is about to disconnect. */
  closing(): Promise<void>;
}

const interceptors = new WeakMap<Driver, Interceptor>();
/** Gets the SQL, unless the application only asks for a connection. */
type Guard = (sql: string | undefined) => Promise<void>;

const guards = new WeakMap<Driver, Guard>();

/** Sends a call through the driver's guard, and then to its interceptor. */
async function pass(
  driver: Driver,
  send: (interceptor: Interceptor | undefined) => Promise<unknown>,
  sql?: string,
): Promise<unknown> {
  refuseWorkOfEndedTest();
  const guard = guards.get(driver);
  if (guard && !callContext().fixture) await guard(sql);
  return withRealTicks(() => send(interceptors.get(driver)));
}

function hooksFor(driver: Driver): QueryHooks {
  return {
    query: (runner, request, real) =>
      pass(driver, (interceptor) => interceptor?.query(runner, request, real) ?? real(), request[0]),
    connect: (runner, real) => pass(driver, (interceptor) => interceptor?.connect(real, runner) ?? real()),
    async startTransaction(runner, real) {
      // TypeORM would go on believing in a transaction whose first statement was refused.
      refuseWorkOfEndedTest();
      const scope = enterTransaction(runner);
      return real().then(() => void (scope.begun = true));
    },
    // Keeps the mark of being inside this transaction from code that merely starts beside it.
    transaction: (real) => withCallContext({}, real),
    released: (runner) => interceptors.get(driver)?.released(runner),
    closing: async () => interceptors.get(driver)?.closing(),
    separatesRunners: () => interceptors.get(driver)?.separateRunners === true,
    buffersStreams: () => interceptors.get(driver)?.buffersStreams === true,
    suspendsSaving: () => interceptors.has(driver),
  };
}

/** Makes each query of the application wait for `guard`, which may set up an interceptor. */
export function guardQueries(dataSource: DataSource, guard: Guard): void {
  const { driver } = dataSource;
  hookQueries(dataSource, hooksFor(driver));
  guards.set(driver, guard);
}

/** Returns a function that ends the interception. Work left over from a test is refused even then. */
export function intercept(dataSource: DataSource, interceptor: Interceptor): () => void {
  const { driver } = dataSource;
  hookQueries(dataSource, hooksFor(driver));
  interceptors.set(driver, interceptor);
  return () => {
    if (interceptors.get(driver) === interceptor) interceptors.delete(driver);
  };
}
