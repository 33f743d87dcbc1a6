import type { DataSource } from 'typeorm';

function cacheTableNames({ options: { cache } }: DataSource): string[] {
  if (!cache) return [];
  const { type = 'database', provider, tableName } = cache === true ? {} : cache;
  return type === 'database' && !provider ? [tableName || 'query-result-cache'] : [];
}

/** The paths of the tables that TypeORM keeps for itself: migrations, metadata and the query cache. */
export function ownTablePaths(dataSource: DataSource): string[] {
  const { options, driver, metadataTableName } = dataSource;
  const names = [
    options.migrationsTableName ?? 'migrations',
    metadataTableName,
    ...cacheTableNames(dataSource),
  ];
  // Only a driver that has schemas heeds the option.
  return names.map((name) => driver.buildTableName(name, 'schema' in options ? options.schema : undefined));
}
