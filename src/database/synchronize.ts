import type { DataSource, EntityMetadata } from 'typeorm';
import { readCatalog } from '../dialects';
import type { Catalog, StoredTable } from '../dialects/catalog';
import {
  hasPendingChanges,
  outdatedEntities,
  synchronizedEntities,
  synchronizeExcept,
} from '../typeorm/schema-sync';
import { digestsOf, readLedger, subtractDigests } from '../read/ledger';
import { typeormTables } from './mapping';
import { replaceOwnRows } from './ownership';
import { notePreparation, Refusal } from './refusal';
import { tablesWithRows } from './scope';
import { inTransaction, rolledBack } from './transaction';

/** A table that differs from its entity. */
export interface OutdatedTable {
  readonly name: string;
  readonly lacksColumns: boolean;
}

/** The entities whose tables exist. */
function existingTables(dataSource: DataSource, catalog: Catalog): Map<EntityMetadata, StoredTable> {
  const pairs = synchronizedEntities(dataSource).map(
    (entity) => [entity, catalog.find(entity.tablePath)] as const,
  );
  return new Map(pairs.flatMap(([entity, table]) => (table ? [[entity, table]] : [])));
}

function describe({ tableName, columns }: EntityMetadata, table: StoredTable | undefined): OutdatedTable {
  const names = new Set(table?.columns.map(({ name }) => name));
  return {
    name: tableName,
    lacksColumns: columns.some((each) => !each.isVirtualProperty && !names.has(each.databaseName)),
  };
}

/** Changes nothing. */
export async function findOutdatedTables(dataSource: DataSource): Promise<OutdatedTable[]> {
  if (!(await hasPendingChanges(dataSource))) return [];
  const tables = existingTables(dataSource, await rolledBack(dataSource, readCatalog));
  return (await outdatedEntities(dataSource, [...tables.keys()])).map((entity) =>
    describe(entity, tables.get(entity)),
  );
}

/** For each of the tables that is not empty: whether all its rows are ours. Hidden rows may be anyone's. */
function readOwnership(
  dataSource: DataSource,
  tables: readonly StoredTable[],
): Promise<Map<StoredTable, boolean>> {
  return rolledBack(dataSource, async (runner) => {
    const isOurs = new Map(
      tables.filter(({ readable }) => readable !== 'all').map((table) => [table, false]),
    );
    const ledger = await readLedger(runner);
    for (const table of await tablesWithRows(
      runner,
      tables.filter((each) => !isOurs.has(each)),
    ))
      isOurs.set(
        table,
        subtractDigests(await digestsOf(runner, table), ledger.get(table.ledgerKey)).length === 0,
      );
    return isOurs;
  });
}

/** Gives false, and deletes none, if that would cost a row that is not ours. */
async function deleteSeededRows(
  dataSource: DataSource,
  catalog: Catalog,
  table: StoredTable,
): Promise<boolean> {
  const scope = { catalog, tables: [table], kept: new Set(typeormTables(dataSource, catalog)) };
  const nothing = { tables: [], write: () => Promise.resolve() };
  try {
    await inTransaction(
      dataSource,
      'commit',
      (runner) => replaceOwnRows(runner, scope, { record: true }, nothing),
      'rows',
    );
  } catch (error) {
    if (error instanceof Refusal) return false;
    throw error;
  }
  notePreparation(dataSource, `the seeded rows of ${table.name} were deleted`);
  return true;
}

/**
 * TypeORM's `synchronize`, which drops columns and their data, held to the tables where it can lose nothing: those
 * that are missing, empty, or hold no rows but ours. Gives the others that are outdated.
 */
export async function synchronizeSafely(dataSource: DataSource): Promise<OutdatedTable[]> {
  if (!(await hasPendingChanges(dataSource))) return [];
  const catalog = await rolledBack(dataSource, readCatalog);
  const tables = existingTables(dataSource, catalog);
  const isOurs = await readOwnership(dataSource, [...tables.values()]);
  const occupied = [...tables].filter(([, table]) => isOurs.has(table));
  const outdated = await outdatedEntities(
    dataSource,
    occupied.map(([entity]) => entity),
  );

  const skipped: EntityMetadata[] = [];
  for (const [entity, table] of occupied) {
    // An altered row would no longer match its digest, and a new rule may not allow it.
    const isSafe =
      isOurs.get(table) &&
      (!outdated.includes(entity) || (await deleteSeededRows(dataSource, catalog, table)));
    if (!isSafe) skipped.push(entity);
  }
  if (skipped.length === 0 || (await hasPendingChanges(dataSource, skipped))) {
    await synchronizeExcept(dataSource, skipped);
    notePreparation(dataSource, 'tables were synchronized');
  }
  return outdated
    .filter((entity) => skipped.includes(entity))
    .map((entity) => describe(entity, tables.get(entity)));
}
