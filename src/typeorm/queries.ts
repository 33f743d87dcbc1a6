import type { QueryRunner } from 'typeorm';
import type { DriverError } from '../dialects/rejections';
import { override } from './override';

/** By its name, since the application may have loaded another copy of TypeORM. It has the fields of the driver's error. */
export function isFailedQuery(error: unknown): error is Error & DriverError {
  return (Object(error) as { name?: unknown }).name === 'QueryFailedError';
}

/** Passes each query that the runner makes during the work through `around`. */
export async function aroundQueries<Result>(
  runner: QueryRunner,
  around: (sql: string, run: () => Promise<unknown>) => Promise<unknown>,
  work: () => Promise<Result>,
): Promise<Result> {
  const query = runner.query.bind(runner) as (sql: string, ...rest: unknown[]) => Promise<unknown>;
  const restore = override(runner, {
    query: (sql: string, ...rest: unknown[]) => around(sql, () => query(sql, ...rest)),
  });
  return work().finally(restore);
}

/** The rows that a statement matched, from MySQL's answer or from TypeORM's structured result. */
export function affectedRows(result: unknown): number {
  const { affected, affectedRows: raw } = Object(result) as { affected?: number; affectedRows?: number };
  return affected ?? raw ?? 0;
}
