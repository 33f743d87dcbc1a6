import type { DataSource } from 'typeorm';
import { readCatalog } from '../../dialects';
import type { Catalog } from '../../dialects/catalog';
import type { Entities, MappedTable } from './entities';
import { noFindings } from './findings';
import { withSoundKeys } from './foreign-keys';
import { tableSources } from './sources';
import { readTable } from './table';

/** The database's tables that have no entity, and that no entity's table refers to. */
export interface UnmappedTables {
  readonly names: readonly string[];
  /** The names of the trees' tables, by the names of their closure tables. */
  readonly closures: ReadonlyMap<string, string>;
  /** The entities' schema with these tables, and with those that they refer to. */
  readonly add: (names: readonly string[]) => Entities;
}

function withTables(
  entities: Entities,
  catalog: Catalog,
  names: readonly string[],
  unmapped: ReadonlySet<string>,
): Entities {
  const findings = noFindings();
  const context = { dialect: entities.dialect, overrides: new Map(), findings };
  // Given as tables to keep, they are listed with their parents.
  const added = tableSources([], catalog, { keep: names }, findings)
    .filter(({ name }) => unmapped.has(name))
    .map((source) => readTable({ ...source, kept: false }, context));
  const tables = new Map<string, MappedTable>(entities.tables);
  for (const mapped of added) tables.set(mapped.table.name, mapped);
  for (const mapped of added) {
    const table = withSoundKeys(mapped.table, (name) => tables.get(name)?.table, findings);
    tables.set(table.name, { ...mapped, table });
  }
  const schema = new Map([...tables].map(([name, { table }]) => [name, table]));
  return { ...entities, tables, schema, warnings: [...entities.warnings, ...findings.warnings] };
}

export async function readUnmappedTables(
  dataSource: DataSource,
  entities: Entities,
): Promise<UnmappedTables> {
  const runner = dataSource.createQueryRunner();
  const catalog = await readCatalog(runner).finally(() => runner.release());
  const mapped = [...entities.tables.values()];
  const known = new Set(mapped.map(({ path }) => catalog.find(path)));
  const names = catalog.tables
    .filter((table) => !known.has(table) && !table.outside && !table.foreign)
    .map(({ name }) => name);
  const closures = mapped.flatMap(({ table, metadata }) => {
    const closure = metadata?.closureJunctionTable && catalog.find(metadata.closureJunctionTable.tablePath);
    return closure ? [[closure.name, table.name] as const] : [];
  });
  return {
    names,
    closures: new Map(closures),
    add: (some) => withTables(entities, catalog, some, new Set(names)),
  };
}
