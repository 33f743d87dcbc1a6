import type { DataSource, EntityMetadata } from 'typeorm';
import type { Catalog } from '../../dialects/catalog';
import { dialectOf, onServer, readCatalog } from '../../dialects';
import { InputError, type Problem } from '../../model/problem';
import type { Table } from '../../model/schema';
import { loadSqlParser } from '../sql';
import { declaredTables, hasTable, tableNameOf } from './declared';
import type { Entities, MappedTable } from './entities';
import { noFindings } from './findings';
import { firstReadings } from './first-release';
import { withSoundKeys } from './foreign-keys';
import { checkKeptParents, withExistingRows } from './kept';
import { resolveOverrides, type ColumnOptions } from './overrides';
import { tableSources, type GivenTables, type TableSource } from './sources';
import { inEntitySpelling } from './spelling';
import { readTable } from './table';
import { SourceFiles } from './source-files';

export type { ColumnMetadata, Entities, MappedColumn, MappedTable } from './entities';
export { readInputClass, type InputClass, type InputProperty } from './input-class';
export type { ColumnOptions } from './overrides';

export interface EntityOptions extends GivenTables {
  /** Ranges and generators for entities that you cannot edit, by `Entity.property` or `table.column`. */
  readonly columns?: Readonly<Record<string, ColumnOptions>>;
}

/** A database with none of the tables is only waiting for them, and needs no warning. */
function missingTables(tables: readonly MappedTable[]): Problem[] {
  if (!tables.some(({ exists }) => exists)) return [];
  return tables
    .filter(({ exists }) => !exists)
    .map(({ table }) => ({
      place: table.place,
      cause: `The database has no table ${table.name}, so it can get no rows there`,
    }));
}

/** The catalog, without the tables of databases that hold no entity. */
async function catalogForEntities(dataSource: DataSource): Promise<Catalog> {
  const runner = dataSource.createQueryRunner();
  const catalog = await readCatalog(runner).finally(() => runner.release());
  return { ...catalog, tables: catalog.tables.filter(({ outside }) => !outside) };
}

/**
 * Reads a connected data source's entities, and adds what only its database knows. Changes nothing. Throws
 * `InputError` with every mistake in ranges and options.
 */
export async function readEntities(dataSource: DataSource, options: EntityOptions = {}): Promise<Entities> {
  const standard = dialectOf(dataSource);
  const [catalog] = await Promise.all([catalogForEntities(dataSource), loadSqlParser()]);
  const dialect = onServer(standard, catalog);
  const findings = noFindings();
  const declared = declaredTables(dataSource, catalog);
  const sourcesIn = (listed: Catalog, found = noFindings()): TableSource[] => {
    const real = dialect.syntax.caselessNames ? inEntitySpelling(listed, declared) : listed;
    return tableSources(declared, real, options, found);
  };
  const sources = sourcesIn(catalog, findings);
  const overrides = resolveOverrides(options.columns ?? {}, sources, findings);

  const sourceFiles = new SourceFiles();
  const read = new Map<string, MappedTable>();
  for (const source of sources) {
    const mapped = readTable(source, { dialect, overrides, findings, sources: sourceFiles });
    read.set(
      source.name,
      source.kept || source.extended ? await withExistingRows(mapped, source, dataSource, findings) : mapped,
    );
  }
  const parentOf = (name: string): Table | undefined => read.get(name)?.table;
  const sound = new Map(
    [...read].map(([name, { table }]) => [name, withSoundKeys(table, parentOf, findings)]),
  );
  const firstOf = firstReadings(catalog, sourcesIn, sound, { dialect, overrides });
  const tables = new Map(
    [...read].map(([name, mapped]): [string, MappedTable] => {
      const current = sound.get(name) ?? mapped.table;
      return [
        name,
        { ...mapped, table: { ...current, readings: () => ({ first: firstOf(name), current }) } },
      ];
    }),
  );
  const schema = new Map([...tables].map(([name, { table }]) => [name, table]));
  checkKeptParents(schema, findings);
  if (findings.mistakes.length > 0) throw new InputError(findings.mistakes);

  const tableOf = (metadata: EntityMetadata): MappedTable | undefined =>
    hasTable(metadata) ? tables.get(tableNameOf(metadata, catalog, dataSource)) : undefined;
  return {
    schema,
    dialect,
    warnings: [...missingTables([...tables.values()]), ...findings.warnings],
    tables,
    tableOf,
    columnOf: (column) => tableOf(column.entityMetadata)?.columns.get(column.databaseName),
  };
}
