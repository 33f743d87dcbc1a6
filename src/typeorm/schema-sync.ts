import type { DataSource, Driver, EntityMetadata, TableColumn } from 'typeorm';
import { override } from './override';

type ColumnMetadata = EntityMetadata['columns'][number];

/** The entities and views that `synchronize` looks after, one for each table. */
export function synchronizedEntities({ entityMetadatas }: DataSource): EntityMetadata[] {
  return entityMetadatas.filter(({ synchronize, tableType }) => synchronize && tableType !== 'entity-child');
}

async function skipping<Result>(
  skipped: readonly EntityMetadata[],
  work: () => Promise<Result>,
): Promise<Result> {
  const restores = skipped.map((entity) => override(entity, { synchronize: false }));
  return work().finally(() => restores.forEach((restore) => restore()));
}

/** Whether `synchronize` would do anything, leaving these entities out. */
export async function hasPendingChanges(
  dataSource: DataSource,
  skipped: readonly EntityMetadata[] = [],
): Promise<boolean> {
  const { upQueries } = await skipping(skipped, () => dataSource.driver.createSchemaBuilder().log());
  return upQueries.length > 0;
}

export function synchronizeExcept(dataSource: DataSource, skipped: readonly EntityMetadata[]): Promise<void> {
  return skipping(skipped, () => dataSource.synchronize());
}

/** TypeORM reports for ever some defaults and comments that only look different, and no row depends on those. */
function holdsOtherValues(driver: Driver, real: TableColumn | undefined, column: ColumnMetadata): boolean {
  const differs = (wanted: string | number | null | undefined, found: typeof wanted): boolean =>
    (wanted ?? '') !== '' && String(wanted) !== String(found ?? 0);
  return (
    real?.type !== driver.normalizeType(column) ||
    real.isNullable !== column.isNullable ||
    real.isPrimary !== column.isPrimary ||
    real.isArray !== column.isArray ||
    real.unsigned !== column.unsigned ||
    real.isUnique !== driver.normalizeIsUnique(column) ||
    real.length !== driver.getColumnLength(column) ||
    differs(column.precision, real.precision) ||
    differs(column.scale, real.scale) ||
    differs(column.collation, real.collation) ||
    differs(column.asExpression?.trim(), real.asExpression?.trim()) ||
    String(real.enum ?? '') !== String(column.enum ?? '')
  );
}

/** Those of the entities whose existing tables `synchronize` would alter in more than defaults and comments. */
export async function outdatedEntities(
  dataSource: DataSource,
  entities: readonly EntityMetadata[],
): Promise<EntityMetadata[]> {
  const { driver } = dataSource;
  // The log does not say which table a statement is for, so halves are tried in turn.
  const search = async (some: readonly EntityMetadata[]): Promise<EntityMetadata[]> => {
    const others = synchronizedEntities(dataSource).filter((entity) => !some.includes(entity));
    if (some.length === 0 || !(await hasPendingChanges(dataSource, others))) return [];
    const half = some.length >> 1;
    return half === 0
      ? [...some]
      : [...(await search(some.slice(0, half))), ...(await search(some.slice(half)))];
  };
  const findChanged = driver.findChangedColumns.bind(driver);
  const findChangedColumns: Driver['findChangedColumns'] = (real, columns) =>
    findChanged(real, columns).filter((column) =>
      holdsOtherValues(
        driver,
        real.find(({ name }) => name === column.databaseName),
        column,
      ),
    );
  const restores = [
    override(driver, { findChangedColumns }),
    override(dataSource, { queryResultCache: undefined }),
  ];
  return search(entities).finally(() => restores.forEach((restore) => restore()));
}
