import type { TableDescription } from '../../dialects/description';
import type { Catalog } from '../../dialects/catalog';
import { findName } from '../suggest';

const byName = <Item extends { name: string }>(items: readonly Item[]): Map<string, Item> =>
  new Map(items.map((item) => [item.name, item]));

/** The entities' spelling of each name that the database has only in another letter case. */
function respellings(
  declared: readonly { name: string }[],
  real: readonly { name: string }[],
): (name: string) => string {
  const known = byName(real);
  const changed = new Map(declared.map(({ name }) => [findName(name, known), name]));
  return (name) => changed.get(name) ?? name;
}

/**
 * SQLite ignores letter case in names, and so does MySQL in columns and, on macOS and Windows, in tables. This
 * spells the database's names as the entities do.
 */
export function inEntitySpelling(catalog: Catalog, declared: readonly TableDescription[]): Catalog {
  const entities = byName(declared);
  const tableName = respellings(declared, catalog.tables);
  const columnNames = new Map(
    catalog.tables.map(({ name, columns }) => [
      name,
      respellings(entities.get(tableName(name))?.columns ?? [], columns),
    ]),
  );
  const columnOf = (table: string, name: string): string => columnNames.get(table)?.(name) ?? name;
  const tables = catalog.tables.map((table) => {
    const own = (name: string): string => columnOf(table.name, name);
    return {
      ...table,
      name: tableName(table.name),
      columns: table.columns.map((column) => ({ ...column, name: own(column.name) })),
      primaryKey: table.primaryKey.map(own),
      uniques: table.uniques.map((unique) => ({ ...unique, columns: unique.columns.map(own) })),
      foreignKeys: table.foreignKeys.map((key) => ({
        ...key,
        columns: key.columns.map(own),
        table: tableName(key.table),
        references: key.references.map((name) => columnOf(key.table, name)),
      })),
    };
  });
  return { ...catalog, tables };
}
