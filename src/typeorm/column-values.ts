import type { DataSource, EntityMetadata } from 'typeorm';

type ColumnMetadata = EntityMetadata['columns'][number];

/** The driver's own conversion of a value for a column type, with no transformer. */
export function persistentValue({ driver }: DataSource, type: string, value: unknown): unknown {
  return driver.preparePersistentValue(value, { type } as ColumnMetadata);
}

/** A raw value as the driver hands it to the column's transformer. */
export function valueBeforeTransformer(
  { driver }: DataSource,
  column: ColumnMetadata,
  raw: unknown,
): unknown {
  const untransformed = Object.create(column, { transformer: { value: undefined } }) as ColumnMetadata;
  return driver.prepareHydratedValue(raw, untransformed);
}

/** TypeORM 1 stores SQLite's `jsonb` through the function `jsonb()`. 0.3 lacks this method, and stores text. */
export function storesJsonbThroughFunction({ driver }: DataSource): boolean {
  return 'wrapWithJsonFunction' in driver;
}
