import { DataSource } from 'typeorm';

/** Opens the database a second time for the work, since the application's pool may have no connection to spare. */
export async function withSideConnection<Result>(
  { options }: DataSource,
  work: (other: DataSource) => Promise<Result>,
): Promise<Result> {
  const nothingElse = { entities: [], subscribers: [], migrations: [], cache: false };
  const unchanged = { dropSchema: false, synchronize: false, migrationsRun: false, installExtensions: false };
  const other = await new DataSource({ ...options, ...nothingElse, ...unchanged }).initialize();
  return work(other).finally(() => other.destroy());
}
