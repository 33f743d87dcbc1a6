import type { DataSource } from 'typeorm';
import { tryLock, waitForLock } from '../lock';
import { identityOf } from './address';
import { copyDatabase, removeAbandonedCopies } from './copy';

/** `original` waits for the user's database. `either` takes it if it is free, and a copy if not. */
export type DatabaseClaim = 'original' | 'either' | 'copy';

/** A database that no other process runs tests on. */
export interface ClaimedDatabase {
  /** If it is a copy: a data source on the copy that stands in for this one of the user's. */
  hostFor(dataSource: DataSource): Promise<DataSource | undefined>;
  release(): Promise<void>;
}

const noHost = async (): Promise<undefined> => undefined;

/** `keptPaths` are the tables whose rows a copy must have, however many they are. */
export async function claimDatabase(
  dataSource: DataSource,
  keptPaths: readonly string[],
  claim: DatabaseClaim,
): Promise<ClaimedDatabase> {
  const identity = await identityOf(dataSource);
  if (!identity) return { hostFor: noHost, release: async () => undefined };
  await removeAbandonedCopies(dataSource);
  const unlock =
    claim === 'copy' ? undefined : await (claim === 'original' ? waitForLock : tryLock)(identity.database);
  return unlock ? { hostFor: noHost, release: unlock } : copyDatabase(dataSource, keptPaths);
}
