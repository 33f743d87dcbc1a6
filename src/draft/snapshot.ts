import type { DataSource, EntityMetadata, ObjectLiteral } from 'typeorm';

/** The rows of each entity, by their keys. */
export type Snapshot = ReadonlyMap<EntityMetadata, ReadonlyMap<string, ObjectLiteral>>;

export function keyOfRow({ primaryColumns }: EntityMetadata, row: ObjectLiteral): string {
  return JSON.stringify(primaryColumns.map((column) => String(column.getEntityValue(row))));
}

export async function takeSnapshot(
  dataSource: DataSource,
  entities: readonly EntityMetadata[],
): Promise<Snapshot> {
  const snapshot = new Map<EntityMetadata, Map<string, ObjectLiteral>>();
  for (const entity of entities) {
    const relations = entity.relationsWithJoinColumns.map(({ propertyPath }) => propertyPath);
    const loadRelationIds = { relations, disableMixedMap: true };
    const rows = await dataSource.manager.find(entity.target, {
      withDeleted: true,
      loadEagerRelations: false,
      loadRelationIds,
      cache: false,
    });
    snapshot.set(entity, new Map(rows.map((row) => [keyOfRow(entity, row), row])));
  }
  return snapshot;
}
