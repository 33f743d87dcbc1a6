import type { DataSource, DataSourceOptions } from 'typeorm';

/** The options for another database of the same server or driver. They change no schema. */
function optionsFor(options: DataSourceOptions, database: string): DataSourceOptions {
  const credentials = (('replication' in options && options.replication?.master) || options) as {
    readonly url?: string;
  };
  const url = credentials.url?.replace(/^([^/]*\/\/[^/?]*)[^?]*/, `$1/${encodeURIComponent(database)}`);
  const quiet = {
    dropSchema: false,
    synchronize: false,
    migrationsRun: false,
    cache: false,
    subscribers: [],
  };
  const sibling = { ...options, ...credentials, ...quiet, url, database };
  // TypeORM 0.3.20 takes the mere key for a sign of replication.
  Reflect.deleteProperty(sibling, 'replication');
  return sibling as DataSourceOptions;
}

/** Connects a data source like this one to `database`. A `bare` one has no entities, and logs nothing. */
export async function openSibling(
  dataSource: DataSource,
  database: string,
  kind: 'full' | 'bare',
): Promise<DataSource> {
  const Source = dataSource.constructor as new (options: DataSourceOptions) => DataSource;
  const bare = kind === 'bare' && { entities: [], migrations: [], logging: false, logger: undefined };
  try {
    return await new Source({ ...optionsFor(dataSource.options, database), ...bare }).initialize();
  } finally {
    // Active Record entities follow the data source that was initialized last.
    for (const { target } of dataSource.entityMetadatas) {
      (target as { useDataSource?(source: DataSource): void }).useDataSource?.(dataSource);
    }
  }
}
