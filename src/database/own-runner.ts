import type { DataSource, QueryRunner } from 'typeorm';
import { directRunner } from '../typeorm/runners';

/** Gives `work` a runner on the data source's real database, past any sandbox. */
export async function withOwnRunner<Result>(
  dataSource: DataSource,
  work: (runner: QueryRunner) => Promise<Result>,
): Promise<Result> {
  const runner = directRunner(dataSource);
  try {
    return await work(runner);
  } finally {
    await runner.release();
  }
}
