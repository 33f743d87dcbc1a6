import { Readable } from 'node:stream';
import type { DataSource, Driver, QueryRunner } from 'typeorm';
import { directRunner, driverOf, isDirect, unsharedRunner } from './runners';
import { wrap } from './wrap';

/** The arguments of a runner's `query`. */
export type QueryRequest = [sql: string, parameters?: unknown[], structured?: boolean];

/** Does what TypeORM would have done. */
type Real = () => Promise<unknown>;

/** What runs in place of the methods by which a data source reaches its database. */
export interface QueryHooks {
  query(runner: QueryRunner, request: QueryRequest, real: Real): Promise<unknown>;
  connect(runner: QueryRunner, real: Real): Promise<unknown>;
  startTransaction(runner: QueryRunner, real: Real): Promise<unknown>;
  /** For the `transaction` method of the data source and its manager. */
  transaction(real: Real): Promise<unknown>;
  released(runner: QueryRunner): void;
  /** The data source is about to disconnect. */
  closing(): Promise<void>;
  /** Whether each caller gets a runner of its own, also on SQLite. */
  separatesRunners(): boolean;
  /** Whether `stream` is answered by `query`. */
  buffersStreams(): boolean;
  /** Whether a sql.js database must not be saved now. Saving reopens it, which ends its transaction. */
  suspendsSaving(): boolean;
}

const hooksByDriver = new WeakMap<Driver, QueryHooks>();
const patchedClasses = new WeakSet<QueryRunner>();

function hooksOf(runner: QueryRunner): QueryHooks | undefined {
  return isDirect(runner) ? undefined : hooksByDriver.get(driverOf(runner));
}

type StreamRequest = [sql: string, parameters?: unknown[], onEnd?: () => void, onError?: () => void];

async function bufferedStream(runner: QueryRunner, request: StreamRequest): Promise<Readable> {
  const [sql, parameters, onEnd, onError] = request;
  const [outcome] = await Promise.allSettled([runner.query(sql, parameters, true)]);
  // As from the drivers, a failure comes through the stream.
  const rows = function* (): Generator {
    if (outcome.status === 'rejected') throw outcome.reason;
    yield* outcome.value.records;
  };
  const stream = Readable.from(rows());
  if (onEnd) stream.on('end', onEnd);
  if (onError) stream.on('error', onError);
  return stream;
}

// On the class, so that runners which the application already holds are covered too.
function patchRunners(prototype: QueryRunner): void {
  wrap(prototype, 'query', (runner, real, values) =>
    runner.isReleased ? real() : (hooksOf(runner)?.query(runner, values as QueryRequest, real) ?? real()),
  );
  wrap(prototype, 'stream', (runner, real, values) =>
    hooksOf(runner)?.buffersStreams() ? bufferedStream(runner, values as StreamRequest) : real(),
  );
  wrap(prototype, 'connect', (runner, real) => hooksOf(runner)?.connect(runner, real) ?? real());
  wrap(
    prototype,
    'startTransaction',
    (runner, real) => hooksOf(runner)?.startTransaction(runner, real) ?? real(),
  );
  wrap(prototype, 'release', (runner, real) => {
    hooksOf(runner)?.released(runner);
    return real();
  });
}

function patchDataSource({ driver, manager }: DataSource, hooks: QueryHooks): void {
  wrap(driver, 'createQueryRunner', (_, real) =>
    hooks.separatesRunners() ? unsharedRunner(driver, real) : real(),
  );
  if ('autoSave' in driver) wrap(driver, 'autoSave', async (_, real) => hooks.suspendsSaving() || real());
  wrap(driver, 'disconnect', async (_, real) => {
    await hooks.closing();
    return real();
  });
  wrap(manager, 'transaction', (_, real) => hooks.transaction(real));
}

/** Installs hooks on a data source for good. Only the first call for a data source has an effect. */
export function hookQueries(dataSource: DataSource, hooks: QueryHooks): void {
  if (hooksByDriver.has(dataSource.driver)) return;
  const prototype = Object.getPrototypeOf(directRunner(dataSource)) as QueryRunner;
  if (!patchedClasses.has(prototype)) patchRunners(prototype);
  patchedClasses.add(prototype);
  patchDataSource(dataSource, hooks);
  hooksByDriver.set(dataSource.driver, hooks);
}
