import type { DataSource, QueryRunner } from 'typeorm';
import { dialectOf } from '../dialects';
import type { Mutex } from '../dialects/storage';
import { saveDatabase } from '../typeorm/sqljs-file';

type Work<Result> = (runner: QueryRunner) => Promise<Result>;

/** With `mutex`, it first waits for every other transaction of ours that has the same one. */
export async function inTransaction<Result>(
  dataSource: DataSource,
  end: 'commit' | 'rollback',
  work: Work<Result>,
  mutex?: Mutex,
): Promise<Result> {
  const { storage } = dialectOf(dataSource);
  const { before, after } = (mutex && storage.mutex?.(mutex)) ?? {};
  const runner = dataSource.createQueryRunner();
  try {
    await runner.startTransaction();
    for (const sql of [storage.tuning, before]) if (sql) await runner.query(sql);
    const result = await work(runner);
    await (end === 'commit' ? runner.commitTransaction() : runner.rollbackTransaction());
    return result;
  } catch (error) {
    // If this fails too, the connection is gone and the transaction with it. The first error says why.
    if (runner.isTransactionActive) await runner.rollbackTransaction().catch(() => undefined);
    throw error;
  } finally {
    // Unlocking fails only on a lost connection, whose locks are gone.
    if (after) await runner.query(after).catch(() => undefined);
    await runner.release();
  }
}

/** What some work gave or threw. */
export type Outcome<Result> = { readonly result: Result } | { readonly error: unknown };

let savepoints = 0;

/**
 * Does the work behind a savepoint, and undoes it if it fails. Throws the work's error only if that ended the whole
 * transaction, as a deadlock does on MySQL: any further write would then be committed.
 */
export async function attempt<Result>(
  runner: QueryRunner,
  work: () => Promise<Result>,
  success: 'keep' | 'undo' = 'keep',
): Promise<Outcome<Result>> {
  const name = `typeorm_scenarios_attempt_${++savepoints}`;
  await runner.query(`SAVEPOINT ${name}`);
  let outcome: Outcome<Result>;
  try {
    outcome = { result: await work() };
    if (success === 'undo') await runner.query(`ROLLBACK TO SAVEPOINT ${name}`);
  } catch (error) {
    await runner.query(`ROLLBACK TO SAVEPOINT ${name}`).catch(() => Promise.reject(error));
    outcome = { error };
  }
  await runner.query(`RELEASE SAVEPOINT ${name}`);
  return outcome;
}

export function rolledBack<Result>(dataSource: DataSource, work: Work<Result>): Promise<Result> {
  return inTransaction(dataSource, 'rollback', work);
}

/** Also saves a sql.js file. */
export async function committed<Result>(
  dataSource: DataSource,
  work: Work<Result>,
  mutex?: Mutex,
): Promise<Result> {
  const result = await inTransaction(dataSource, 'commit', work, mutex);
  await saveDatabase(dataSource);
  return result;
}
