import type { DataSource } from 'typeorm';
import type { Entities } from '../../read/entities';
import { tryLock, waitForLock } from '../lock';
import { addressOf } from './address';
import { copyDatabase } from './copy';

/** `original` waits for the user's database. `either` takes it if it is free, and a copy if not. */
export type DatabaseClaim = 'original' | 'either' | 'copy';

/** A database that no other process runs tests on. */
export interface ClaimedDatabase {
  /** Set if it is a copy. */
  readonly host?: DataSource;
  release(): Promise<void>;
}

export async function claimDatabase(
  dataSource: DataSource,
  entities: Entities,
  claim: DatabaseClaim,
): Promise<ClaimedDatabase> {
  const address = addressOf(dataSource);
  if (address === undefined) return { release: () => Promise.resolve() };
  const original =
    claim === 'copy' ? undefined : await (claim === 'original' ? waitForLock : tryLock)(address);
  if (original) return { release: original };
  for (let number = 1; ; number++) {
    const slot = `${address} worker ${number}`;
    const unlock = await tryLock(slot);
    if (!unlock) continue;
    try {
      const copy = await copyDatabase(dataSource, entities, slot);
      return { host: copy.host, release: () => copy.drop().finally(unlock) };
    } catch (error) {
      await unlock();
      throw error;
    }
  }
}
