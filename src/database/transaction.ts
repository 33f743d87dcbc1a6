import type { DataSource, QueryRunner } from 'typeorm';
import { saveDatabase } from './sqljs-file';

type Work<Result> = (runner: QueryRunner) => Promise<Result>;

export async function inTransaction<Result>(
  dataSource: DataSource,
  end: 'commit' | 'rollback',
  work: Work<Result>,
): Promise<Result> {
  const runner = dataSource.createQueryRunner();
  try {
    await runner.startTransaction();
    const result = await work(runner);
    await (end === 'commit' ? runner.commitTransaction() : runner.rollbackTransaction());
    return result;
  } catch (error) {
    // If this fails too, the connection is gone and the transaction with it. The first error says why.
    if (runner.isTransactionActive) await runner.rollbackTransaction().catch(() => undefined);
    throw error;
  } finally {
    await runner.release();
  }
}

export function rolledBack<Result>(dataSource: DataSource, work: Work<Result>): Promise<Result> {
  return inTransaction(dataSource, 'rollback', work);
}

/** Also saves a sql.js file. */
export async function committed<Result>(dataSource: DataSource, work: Work<Result>): Promise<Result> {
  const result = await inTransaction(dataSource, 'commit', work);
  await saveDatabase(dataSource);
  return result;
}
