import type { DataSource, EntityMetadata } from 'typeorm';
import {
  qualifiedName,
  type ColumnDescription,
  type ForeignKeyDescription,
  type SqlType,
  type TableDescription,
} from '../../dialects/description';
import type { Catalog } from '../../dialects/catalog';
import { groupBy } from '../../model/memo';
import { compareText } from '../../model/text';
import { createdType, tablePrefix } from '../../typeorm/declarations';
import type { ColumnMetadata } from './entities';
import { locate } from './places';

/** A table, as the entities that share it describe it. */
export interface DeclaredTable extends TableDescription {
  readonly root: EntityMetadata;
  /** The root, and with single-table inheritance its descendants. */
  readonly family: readonly EntityMetadata[];
  /** By the database's column name. */
  readonly metadata: ReadonlyMap<string, ColumnMetadata>;
}

/** The database may store these as text or numbers, which hides what they hold. */
const EMULATED = new Map<unknown, string>([
  [Boolean, 'boolean'],
  ['bool', 'boolean'],
  ['boolean', 'boolean'],
  ['json', 'json'],
  ['simple-json', 'json'],
  ['simple-array', 'simple-array'],
  ['simple-enum', 'enum'],
]);

export function tableNameOf(metadata: EntityMetadata, { home }: Catalog, dataSource: DataSource): string {
  return qualifiedName(tablePrefix(dataSource, metadata), metadata.tableName, home);
}

export function hasTable(metadata: EntityMetadata): boolean {
  return metadata.tableType !== 'view' && !metadata.isClosureJunction;
}

function sqlTypeOf(column: ColumnMetadata, catalog: Catalog, dataSource: DataSource): SqlType {
  const { name, length } = createdType(dataSource, column);
  return {
    name: EMULATED.get(column.type) ?? name,
    length,
    precision: column.precision ?? undefined,
    scale: column.scale,
    unsigned: column.unsigned || name === 'unsigned big int',
    array: column.isArray && !column.type.toString().includes('json'),
    members: column.enum,
    collation: catalog.collationOf(column.collation),
    uuid: column.type === 'uuid' || column.generationStrategy === 'uuid',
    shape: column.spatialFeatureType,
  };
}

function describeColumn(column: ColumnMetadata, catalog: Catalog, dataSource: DataSource): ColumnDescription {
  return {
    name: column.databaseName,
    type: sqlTypeOf(column, catalog, dataSource),
    nullable: column.isNullable && !column.isPrimary,
    default: typeof column.default === 'function' ? column.default() : undefined,
    increment: column.isGenerated && column.generationStrategy !== 'uuid',
    generatedAs: column.asExpression,
  };
}

const namesOf = (columns: readonly ColumnMetadata[]): string[] =>
  columns.map((column) => column.databaseName);

/** A relation that creates no constraint counts too, unless its columns also serve another relation. */
function foreignKeysOf(
  family: readonly EntityMetadata[],
  nameOf: (metadata: EntityMetadata) => string,
): ForeignKeyDescription[] {
  const relations = [...new Set(family.flatMap((entity) => entity.relations))].filter(
    (relation) => relation.isWithJoinColumn && relation.joinColumns.length > 0,
  );
  const targets = groupBy(relations, (relation) => namesOf(relation.joinColumns).join());
  const unconstrained = [...targets.values()]
    .filter((sharing) => new Set(sharing.map((each) => each.inverseEntityMetadata.tablePath)).size === 1)
    .flat()
    .map(({ joinColumns, inverseEntityMetadata }) => ({
      columns: joinColumns,
      referencedColumns: joinColumns.flatMap((column) => column.referencedColumn ?? []),
      referencedEntityMetadata: inverseEntityMetadata,
    }));
  const parents = relations
    .filter((relation) => relation.isTreeParent)
    .map((relation) => namesOf(relation.joinColumns).join());
  return [...family.flatMap((entity) => entity.foreignKeys), ...unconstrained]
    .filter(
      (key) => hasTable(key.referencedEntityMetadata) && key.referencedColumns.length === key.columns.length,
    )
    .map((key) => ({
      columns: namesOf(key.columns),
      table: nameOf(key.referencedEntityMetadata),
      references: namesOf(key.referencedColumns),
      ...(parents.includes(namesOf(key.columns).join()) && { acyclic: true }),
    }));
}

/** A root comes before its children, and an entity before the junction that has the same table. */
function rankOf({ tableType }: EntityMetadata): number {
  return tableType === 'junction' ? 2 : Number(tableType === 'entity-child');
}

export function declaredTables(dataSource: DataSource, catalog: Catalog): DeclaredTable[] {
  const nameOf = (metadata: EntityMetadata): string => tableNameOf(metadata, catalog, dataSource);
  return [...groupBy(dataSource.entityMetadatas.filter(hasTable), nameOf)].flatMap(([name, entities]) => {
    const family = entities.toSorted((a, b) => rankOf(a) - rankOf(b) || compareText(a.name, b.name));
    const [root] = family;
    if (!root) return [];
    const metadata = new Map<string, ColumnMetadata>();
    for (const column of family.flatMap((entity) => entity.columns)) {
      const known = metadata.get(column.databaseName);
      const better = !known || (known.isVirtual && !column.isVirtual);
      if (better && !column.isVirtualProperty) metadata.set(column.databaseName, column);
    }
    const place = locate(root.target, root.name);
    const uniques = family.flatMap((entity) => [
      ...entity.uniques,
      ...entity.indices.filter((index) => index.isUnique && index.columns.length > 0),
    ]);
    return {
      name,
      path: root.tablePath,
      root,
      family,
      metadata,
      columns: [...metadata.values()].map((column) => describeColumn(column, catalog, dataSource)),
      primaryKey: [...new Set(namesOf(root.primaryColumns))],
      uniques: uniques.map((unique) => ({
        name: unique.name,
        columns: namesOf(unique.columns),
        where: 'where' in unique ? unique.where : undefined,
        place: locate(unique.target ?? root.target, root.name, {
          property: unique.columns.length === 1 ? unique.columns[0]?.propertyName : undefined,
        }),
      })),
      foreignKeys: foreignKeysOf(family, nameOf).map((key) => ({ ...key, place })),
      checks: family
        .flatMap((entity) => entity.checks)
        .map(({ name, expression, target }) => ({
          name,
          sql: expression,
          place: locate(target, root.name, { text: expression }),
        })),
      exclusions: family
        .flatMap((entity) => entity.exclusions)
        .map(({ name, expression }) => ({ name, sql: expression })),
    };
  });
}
