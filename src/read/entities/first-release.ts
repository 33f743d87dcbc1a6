import type { Catalog, StoredTable } from '../../dialects/catalog';
import { entry } from '../../model/memo';
import type { Table } from '../../model/schema';
import type { Context } from './column';
import { noFindings } from './findings';
import { withSoundKeys } from './foreign-keys';
import type { TableSource } from './sources';
import { readTable } from './table';

// A plan holds a digest of the schema that it was solved for. The first release missed some rules and misread
// others, so its plans can only be compared with the schema as it would have read it.

function asFirstListed(table: StoredTable): StoredTable {
  const { columns, ...rules } = table.firstRelease ?? {};
  return {
    ...table,
    ...rules,
    columns: table.columns.map((column, at) => ({ ...column, lossy: false, ...columns?.[at] })),
    foreignKeys: table.foreignKeys.filter(
      (key) => key.childFilter === undefined && key.parentFilter === undefined,
    ),
    partitioning: undefined,
  };
}

/** Gives a table as the first release read it, or undefined if it left the table out. Reads nothing until asked. */
export function firstReadings(
  catalog: Catalog,
  sourcesIn: (catalog: Catalog) => TableSource[],
  current: ReadonlyMap<string, Table>,
  context: Omit<Context, 'findings'>,
): (name: string) => Table | undefined {
  let sources: TableSource[] | undefined;
  const known = new Map<string, Table | undefined>();
  const read = (name: string): Table | undefined =>
    entry(known, name, () => {
      sources ??= sourcesIn({ ...catalog, tables: catalog.tables.map(asFirstListed) });
      const source = sources.find((each) => each.name === name);
      if (!source) return undefined;
      const { table } = readTable({ ...source, asFirstRead: true }, { ...context, findings: noFindings() });
      const now = current.get(name);
      return now?.kept ? { ...table, columns: now.columns, kept: now.kept } : table;
    });
  return (name) => {
    const table = read(name);
    return table && withSoundKeys(table, read, noFindings());
  };
}
