import type { DataSource, DataSourceOptions } from 'typeorm';
import { classOf } from './identity';

const CHANGES_NOTHING = {
  dropSchema: false,
  synchronize: false,
  migrationsRun: false,
  cache: false,
  subscribers: [],
};

const BARE = { entities: [], migrations: [], installExtensions: false, logging: false, logger: undefined };

/** The options for another database of the same server or driver. */
function optionsFor(options: DataSourceOptions, database: string): DataSourceOptions {
  const credentials = (('replication' in options && options.replication?.master) || options) as {
    readonly url?: string;
  };
  const url = credentials.url?.replace(/^([^/]*\/\/[^/?]*)[^?]*/, `$1/${encodeURIComponent(database)}`);
  const other = { ...options, ...credentials, url, database };
  // TypeORM 0.3.20 takes the mere key for a sign of replication.
  Reflect.deleteProperty(other, 'replication');
  return other as DataSourceOptions;
}

/**
 * Connects a data source like this one, to its own database or to `database`, and changes no schema.
 * A `bare` one has no entities, and logs nothing.
 */
export async function openSideConnection(
  dataSource: DataSource,
  kind: 'full' | 'bare',
  database?: string,
): Promise<DataSource> {
  // A subclass's constructor may ignore these options, and use its own `dropSchema`.
  const Source = classOf(dataSource);
  const options = database === undefined ? dataSource.options : optionsFor(dataSource.options, database);
  try {
    return await new Source({ ...options, ...CHANGES_NOTHING, ...(kind === 'bare' && BARE) }).initialize();
  } finally {
    // Active Record entities follow the data source that was initialized last.
    for (const { target } of dataSource.entityMetadatas) {
      (target as { useDataSource?(source: DataSource): void }).useDataSource?.(dataSource);
    }
  }
}

/** Opens the database a second time for the work, since the application's pool may have no connection to spare. */
export async function withSideConnection<Result>(
  dataSource: DataSource,
  work: (other: DataSource) => Promise<Result>,
): Promise<Result> {
  const other = await openSideConnection(dataSource, 'bare');
  return work(other).finally(() => other.destroy());
}
