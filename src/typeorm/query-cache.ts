import type { DataSource } from 'typeorm';
import { override } from './override';

type Cache = NonNullable<DataSource['queryResultCache']>;
type Entry = Parameters<Cache['isExpired']>[0];

export interface PrivateCache {
  clear(): void;
  /** Gives the data source its own cache again. */
  restore(): void;
}

/** Keeps a data source's cached results in memory. Its own store, which others may share, is not read or written. */
export function usePrivateCache({ queryResultCache }: DataSource): PrivateCache {
  const entries = new Map<string | undefined, Entry>();
  const keyOf = ({ identifier, query }: Entry): string | undefined => identifier || query;
  const methods: Partial<Cache> = {
    getFromCache: async (entry) => entries.get(keyOf(entry)),
    storeInCache: async (entry) => void entries.set(keyOf(entry), entry),
    isExpired: ({ time = 0, duration }) => time + duration < Date.now(),
    clear: async () => entries.clear(),
    remove: async (identifiers) => identifiers.forEach((identifier) => entries.delete(identifier)),
  };
  // On the object itself, which the application may hold.
  return { clear: () => entries.clear(), restore: override(queryResultCache ?? {}, methods) };
}
