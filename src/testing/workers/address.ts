import { resolve } from 'node:path';
import type { DataSource, DataSourceOptions } from 'typeorm';

interface Credentials {
  readonly url?: string;
}

function credentialsOf(options: DataSourceOptions): Credentials {
  return (('replication' in options && options.replication?.master) || options) as Credentials;
}

export function livesInMemory({ options }: DataSource): boolean {
  if (options.type === 'sqljs') return !options.location && !options.autoSaveCallback;
  return options.database === ':memory:';
}

/** Tells databases apart. Undefined for one that lives in this process's memory. */
export function addressOf({ options, driver }: DataSource): string | undefined {
  if (options.type === 'sqljs' || options.database === ':memory:') return undefined;
  if (options.type.includes('sqlite')) return resolve(String(options.database));
  // A server has many spellings, so it is left out. A needless copy costs less than a shared database.
  return `${options.type === 'postgres' ? 'postgres' : 'mysql'} ${driver.database}`;
}

/** The options for another database on the same server. They change no schema. */
export function optionsFor(options: DataSourceOptions, database: string): DataSourceOptions {
  const credentials = credentialsOf(options);
  const url = credentials.url?.replace(/^([^/]*\/\/[^/?]*)[^?]*/, `$1/${encodeURIComponent(database)}`);
  const quiet = {
    dropSchema: false,
    synchronize: false,
    migrationsRun: false,
    cache: false,
    subscribers: [],
  };
  return { ...options, ...credentials, ...quiet, replication: undefined, url, database } as DataSourceOptions;
}
