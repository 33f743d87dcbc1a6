import { columnOf, type Check, type Column, type ForeignKey, type Table } from '../../model/schema';
import { compareText } from '../../model/text';
import { columnRef } from '../typing';
import { clockConditions } from './clock-bounds';
import { readColumn, type Context, type ReadColumn } from './column';
import { withChecks } from './constraints';
import type { MappedColumn, MappedTable } from './entities';
import type { Findings } from './findings';
import { foreignKeysOf } from './foreign-keys';
import { withGeneratedValues } from './generated-columns';
import { classCheck } from './inheritance';
import type { ColumnSource } from './merge';
import { locate } from './places';
import type { TableSource } from './sources';
import { uniquesOf } from './uniques';
import { rowReader } from './generator';

/** The entity's columns in its own order, then those that only the database has, by name. */
function columnSources({ declared, real }: TableSource): ColumnSource[] {
  const unmatched = new Map(real?.columns.map((column) => [column.name, column]));
  const own = (declared?.columns ?? []).map((column) => {
    const { name } = column;
    const source = {
      name,
      declared: column,
      real: unmatched.get(name),
      metadata: declared?.metadata.get(name),
    };
    unmatched.delete(name);
    return source;
  });
  const others = [...unmatched.values()].map((column) => ({ name: column.name, real: column }));
  return [...own, ...others.sort((a, b) => compareText(a.name, b.name))];
}

function impliedChecks(table: string, columns: readonly ReadColumn[]): Check[] {
  const discriminator = columns.find(({ source }) => source.metadata?.isDiscriminator)?.column;
  return columns.flatMap(({ column, requirements, byClass }) => [
    ...clockConditions(requirements, columnRef(table, column)).map((bound) => ({
      ...bound,
      place: column.place,
    })),
    ...byClass.flatMap((own) => (discriminator ? classCheck(table, discriminator, column, own) : [])),
  ]);
}

function mapColumn({ source, conversion }: ReadColumn, column: Column): MappedColumn {
  const { domain } = column;
  return {
    column,
    metadata: source.metadata,
    toPlain: (property) => conversion.toPlain(property, domain),
    toStored: (plain) => conversion.toStored(plain, domain),
    toProperty: (plain) => conversion.toProperty(plain, domain),
  };
}

/** With no NULL to end it, a chain of parents can only end in a row that is its own parent. */
function withOwnParents(
  keys: readonly ForeignKey[],
  table: Pick<Table, 'name' | 'columns'>,
  { warnings }: Findings,
): ForeignKey[] {
  return keys.map((key) => {
    if (!key.acyclic || key.columns.some((name) => table.columns.get(name)?.nullable)) return key;
    warnings.push({
      place: key.place,
      cause: `The tree ${table.name} requires a parent (${key.columns.join(', ')}), so a root is its own parent, and findTrees() and findRoots() do not find it`,
      fix: 'Make the parent nullable if the application uses them.',
    });
    return { ...key, acyclic: undefined };
  });
}

export function readTable(source: TableSource, context: Context): MappedTable {
  const { name, path, declared, real } = source;
  const { dialect, findings } = context;
  const propertiesOf = rowReader(name, (): MappedColumn[] =>
    read.map((each) => mapColumn(each, each.column)),
  );
  const read: ReadColumn[] = columnSources(source).map((column) =>
    readColumn(column, source, context, propertiesOf),
  );
  const named = { name, columns: new Map(read.map(({ column }) => [column.name, column])) };
  const bare: Table = {
    ...named,
    primaryKey: (declared ?? real)?.primaryKey ?? [],
    uniques: [],
    foreignKeys: withOwnParents(foreignKeysOf(source), named, findings),
    checks: source.kept ? [] : impliedChecks(name, read),
    place: declared ? locate(declared.root.target, declared.root.name) : { path: `${name} in the database` },
  };
  const reader = { source, table: withGeneratedValues(bare, source, dialect), dialect, findings };
  const checked = source.kept ? bare : { ...withChecks(reader), uniques: uniquesOf(reader) };
  const columns = read.map((each) => mapColumn(each, columnOf(checked, each.column.name)));

  const missing = read.filter((each) => real && !each.source.real).map(({ column }) => column.name);
  if (missing.length > 0) {
    const cause = `The table ${name} lacks the entity's column${missing.length > 1 ? 's' : ''} ${missing.join(', ')}`;
    findings.warnings.push({
      place: bare.place,
      cause,
      fix: 'Run your migrations, or synchronize the database.',
    });
  }
  return {
    table: { ...checked, columns: new Map(columns.map(({ column }) => [column.name, column])) },
    path,
    metadata: declared?.root,
    exists: real !== undefined,
    columns: new Map(columns.map((mapped) => [mapped.column.name, mapped])),
  };
}
