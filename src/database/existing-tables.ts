import type { DataSource } from 'typeorm';
import { readCatalog } from '../dialects';
import { withOwnRunner } from './own-runner';

/** The paths of the entities' tables that the data source's database has. */
export async function existingTables(dataSource: DataSource): Promise<string[]> {
  const catalog = await withOwnRunner(dataSource, readCatalog);
  return dataSource.entityMetadatas.map(({ tablePath }) => tablePath).filter((path) => catalog.find(path));
}
