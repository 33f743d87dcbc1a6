import type { DataSource, EntityMetadata, Table } from 'typeorm';
import { readCatalog } from '../dialects';
import { typeormTables } from './mapping';
import { override } from '../typeorm/override';
import { Refusal, replaceRows } from './ownership';
import { inTransaction, rolledBack } from './transaction';

function lacksColumns(table: Table, { columns }: EntityMetadata): boolean {
  return columns.some((column) => !column.isVirtualProperty && !table.findColumnByName(column.databaseName));
}

/** TypeORM also reports defaults and comments that only look different, and no row depends on those. */
function hasOtherColumns({ driver }: DataSource, table: Table, { columns }: EntityMetadata): boolean {
  return driver.findChangedColumns(table.columns, columns).some((column) => {
    const real = table.findColumnByName(column.databaseName);
    return (
      real?.type !== driver.normalizeType(column) ||
      real.isNullable !== column.isNullable ||
      (column.length !== '' && real.length !== column.length) ||
      String(real.enum ?? '') !== String(column.enum ?? '')
    );
  });
}

/** Takes our own rows out of a table that is about to be altered. Gives false, and takes none, if any is not ours. */
async function deleteSeededRows(dataSource: DataSource, { tablePath }: EntityMetadata): Promise<boolean> {
  try {
    await inTransaction(dataSource, 'commit', async (runner) => {
      const catalog = await readCatalog(runner);
      const tables = [catalog.find(tablePath) ?? []].flat();
      const scope = { catalog, tables, kept: new Set(typeormTables(dataSource, catalog)) };
      await replaceRows(runner, scope, { record: true }, () => Promise.resolve());
    });
    return true;
  } catch (error) {
    if (error instanceof Refusal) return false;
    throw error;
  }
}

/**
 * TypeORM's `synchronize`, which drops columns and their data, held to the tables where it can lose nothing:
 * those that are missing, and outdated ones that hold no rows but ours. Gives the tables that still lack columns.
 */
export async function synchronizeSafely(dataSource: DataSource): Promise<string[]> {
  const wanted = dataSource.entityMetadatas.filter(
    (each) => each.synchronize && each.tableType !== 'entity-child',
  );
  const entities = wanted.filter(({ tableType }) => tableType !== 'view');
  const existing = await rolledBack(dataSource, async (runner) => {
    const tables = await runner.getTables(entities.map(({ tablePath }) => tablePath));
    const key = (named: Table | EntityMetadata): string => {
      const { database, schema, tableName } = dataSource.driver.parseTableName(named);
      return dataSource.driver.buildTableName(tableName, schema, database);
    };
    const byKey = new Map(tables.map((table) => [key(table), table]));
    return new Map(
      entities.flatMap((entity) => [byKey.get(key(entity)) ?? []].flat().map((table) => [entity, table])),
    );
  });

  const skipped: EntityMetadata[] = [];
  const incomplete: string[] = [];
  for (const [entity, table] of existing) {
    const lacking = lacksColumns(table, entity);
    if (
      (lacking || hasOtherColumns(dataSource, table, entity)) &&
      (await deleteSeededRows(dataSource, entity))
    )
      continue;
    skipped.push(entity);
    if (lacking) incomplete.push(entity.tableName);
  }
  if (skipped.length < wanted.length) {
    const restores = skipped.map((entity) => override(entity, { synchronize: false }));
    await dataSource.synchronize().finally(() => restores.forEach((restore) => restore()));
  }
  return incomplete;
}
