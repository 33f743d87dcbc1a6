import type { DataSource, QueryRunner } from 'typeorm';
import { saveDatabase } from './connect';

type Work<Result> = (runner: QueryRunner) => Promise<Result>;

async function inTransaction<Result>(
  dataSource: DataSource,
  work: Work<Result>,
  commit: boolean,
): Promise<Result> {
  const runner = dataSource.createQueryRunner();
  try {
    await runner.startTransaction();
    const result = await work(runner);
    await (commit ? runner.commitTransaction() : runner.rollbackTransaction());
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
  return inTransaction(dataSource, work, false);
}

export async function committed<Result>(dataSource: DataSource, work: Work<Result>): Promise<Result> {
  const result = await inTransaction(dataSource, work, true);
  await saveDatabase(dataSource);
  return result;
}
