import type { DataSource, EntityMetadata } from 'typeorm';
import type { ColumnMetadata } from '../../read/entities/entities';

/** A row's values, as its entity would hold them. */
export type StoredRow = ReadonlyMap<ColumnMetadata, unknown>;

/** The rows of a table, by their keys. */
export type TableSnapshot = ReadonlyMap<string, StoredRow>;

/** The property path of a column. A join table has no entity, so its columns go by their own names. */
export function pathOf({ entityMetadata, databaseName, propertyPath }: ColumnMetadata): string {
  return entityMetadata.isJunction ? databaseName : propertyPath;
}

export function keyOfRow(
  { primaryColumns }: EntityMetadata,
  read: (column: ColumnMetadata) => unknown,
): string {
  return JSON.stringify(primaryColumns.map((column) => String(read(column))));
}

/** Reads every row, with no listener and no relation. It leaves out the times and versions that TypeORM keeps by itself. */
export async function takeSnapshot(dataSource: DataSource, entity: EntityMetadata): Promise<TableSnapshot> {
  const columns = entity.columns.filter(
    (column) =>
      column.isPrimary ||
      !(column.isVirtualProperty || column.isCreateDate || column.isUpdateDate || column.isVersion),
  );
  const query = dataSource.createQueryBuilder(entity.target, 'stored').select([]).withDeleted().cache(false);
  columns.forEach((column, at) => query.addSelect(`stored.${column.propertyPath}`, `c${at}`));
  const rows = (await query.orderBy().getRawMany<Record<string, unknown>>()).map(
    (raw) =>
      new Map<ColumnMetadata, unknown>(
        columns.map((column, at) => [column, dataSource.driver.prepareHydratedValue(raw[`c${at}`], column)]),
      ),
  );
  return new Map(rows.map((row) => [keyOfRow(entity, (column) => row.get(column)), row]));
}
