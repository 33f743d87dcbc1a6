import type { QueryRunner } from 'typeorm';
import type { QueryRequest } from './query-hooks';

/** Tells the runner's subscribers of a query that `send` makes on another runner, as TypeORM would have. */
export async function withQueryEvents(
  { broadcaster }: QueryRunner,
  [sql, parameters]: QueryRequest,
  now: () => number,
  send: () => Promise<unknown>,
): Promise<unknown> {
  await broadcaster.broadcast('BeforeQuery', sql, parameters);
  const start = now();
  const result = await send().catch(async (error: unknown) => {
    await broadcaster.broadcast('AfterQuery', sql, parameters, false, undefined, undefined, error);
    throw error;
  });
  await broadcaster.broadcast('AfterQuery', sql, parameters, true, now() - start, result, undefined);
  return result;
}
