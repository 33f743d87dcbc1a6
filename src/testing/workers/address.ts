import type { DataSource } from 'typeorm';
import { withOwnRunner } from '../../database/own-runner';
import { dialectOf } from '../../dialects';
import type { Identity } from '../../dialects/workers';

export function livesInMemory(dataSource: DataSource): boolean {
  return dialectOf(dataSource).workers.isTemporary(dataSource.options);
}

/** By a data source's metadata, which is new each time that it is initialized. */
const identities = new WeakMap<object, Identity | undefined>();

/** Where a connected data source leads. Undefined for a database that lives in this process's memory. */
export async function identityOf(dataSource: DataSource): Promise<Identity | undefined> {
  const { entityMetadatas } = dataSource;
  if (!identities.has(entityMetadatas)) {
    const { workers } = dialectOf(dataSource);
    identities.set(entityMetadatas, await withOwnRunner(dataSource, (runner) => workers.identify(runner)));
  }
  return identities.get(entityMetadatas);
}
