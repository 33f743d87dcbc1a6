import type { DataSource, EntityMetadata, QueryRunner } from 'typeorm';
import { InputError, type Problem } from '../model/problem';
import type { Column, Table } from '../model/schema';
import type { MappedColumn, MappedTable } from '../read/entities/entities';
import { findName } from '../read/suggest';
import type { Suite } from '../read/suite';
import { readCatalog } from '../dialects';
import type { Catalog, StoredColumn, StoredTable } from '../dialects/catalog';
import { ownTablePaths } from '../typeorm/own-tables';
import type { WriteScope } from './scope';

/** A column of the database, with what the model and the entity know of it. */
export interface TargetColumn {
  readonly stored: StoredColumn;
  readonly column?: Column;
  readonly mapped?: MappedColumn;
}

/** A table of the database that a state is written to. */
export interface TargetTable {
  readonly stored: StoredTable;
  readonly metadata?: EntityMetadata;
  /** By the database's name. */
  readonly columns: ReadonlyMap<string, TargetColumn>;
  /** Those that the model has, by its name for them. */
  readonly named: ReadonlyMap<string, TargetColumn & { readonly column: Column }>;
}

/** Where a suite's tables are in its database. */
export interface SchemaMapping {
  readonly scope: WriteScope;
  /** For a table of the model. Throws `InputError` if the database has nothing to match it. */
  target(table: string): TargetTable;
}

const CREATE_IT =
  'Run the migrations, or run `seed` once with `synchronize` or `migrationsRun` set in the data source.';

/** TypeORM's own tables, for migrations, metadata and the query cache. */
export function typeormTables(dataSource: DataSource, catalog: Catalog): StoredTable[] {
  return ownTablePaths(dataSource).flatMap((path) => catalog.find(path) ?? []);
}

function matchColumns(
  table: Table,
  stored: StoredTable,
  entity: MappedTable | undefined,
): TargetTable | Problem[] {
  const columns = new Map<string, TargetColumn>();
  const named = new Map<string, TargetColumn & { column: Column }>();
  const problems: Problem[] = [];
  for (const each of stored.columns)
    columns.set(each.name, { stored: each, mapped: entity?.columns.get(each.name) });
  for (const column of table.columns.values()) {
    const found = columns.get(findName(column.name, columns) ?? '');
    if (found) {
      const matched = { ...found, column };
      columns.set(found.stored.name, matched);
      named.set(column.name, matched);
    } else {
      problems.push({
        place: column.place ?? table.place,
        cause: `The database's table ${stored.name} has no column ${column.name}.`,
        fix: CREATE_IT,
      });
    }
  }
  return problems.length > 0 ? problems : { stored, metadata: entity?.metadata, columns, named };
}

function whyMissing({ name }: Table, found: StoredTable | undefined, { routines }: Catalog): Problem {
  const isView = routines.some((each) => each.kind === 'view' && each.name === name.split('.').at(-1));
  if (!found?.foreign && !isView) return { cause: `The database has no table ${name}.`, fix: CREATE_IT };
  return {
    cause: `${name} is a ${found ? 'foreign table' : 'view'}, and a state is written only to the database's own tables.`,
    fix: found
      ? 'In this database, put an ordinary table in its place.'
      : 'Give the tables behind it entities, and ask for their rows in the cases.',
  };
}

async function readMapping(
  runner: QueryRunner,
  { model, entities, dataSource }: Suite,
): Promise<SchemaMapping> {
  const catalog = await readCatalog(runner);
  const kept = new Set(typeormTables(dataSource, catalog));
  const targets = new Map<string, TargetTable | Problem[]>();
  const tables = new Set<StoredTable>();
  const extended = new Map<StoredTable, string>();
  for (const table of model.schema.values()) {
    const entity = entities.tables.get(table.name);
    const found = catalog.find(entity?.path ?? table.name);
    const stored = found?.foreign ? undefined : found;
    const missing = { place: table.place, ...whyMissing(table, found, catalog) };
    // What the database lacks matters only once a state or a case needs it.
    targets.set(table.name, stored ? matchColumns(table, stored, entity) : [missing]);
    if (stored && table.kept) kept.add(stored);
    if (stored && entity?.notGiven) extended.set(stored, entity.notGiven);
    if (!stored || kept.has(stored) || extended.has(stored)) continue;
    const closure = entity?.metadata?.closureJunctionTable;
    for (const each of [stored, closure && catalog.find(closure.tablePath)]) if (each) tables.add(each);
  }

  return {
    scope: { catalog, tables: [...tables], kept, extended },
    target(name) {
      const target = targets.get(name) ?? [{ cause: `The model has no table ${name}.`, fix: 'Solve again.' }];
      if (Array.isArray(target)) throw new InputError(target);
      return target;
    },
  };
}

const mappings = new WeakMap<Suite, SchemaMapping>();

/** Cached for each suite, since a suite describes the database at one moment. */
export async function mappingOf(runner: QueryRunner, suite: Suite): Promise<SchemaMapping> {
  const mapping = mappings.get(suite) ?? (await readMapping(runner, suite));
  mappings.set(suite, mapping);
  return mapping;
}
