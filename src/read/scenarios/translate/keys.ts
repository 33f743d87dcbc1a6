import type { ColumnMetadata } from '../../entities/entities';
import { mistake } from '../../typing';
import { Unknown, type RelationMetadata, type RowRef } from '../written';

/** Whether the relation's own table holds its foreign key. */
export function holdsKey(relation: RelationMetadata): boolean {
  return relation.isManyToOne || relation.isOneToOneOwner;
}

/** A `where` that has each value at its column's property path. */
export function whereOf(entries: readonly (readonly [{ propertyPath: string }, unknown])[]): object {
  const where: Record<string, unknown> = {};
  for (const [{ propertyPath }, value] of entries) {
    const names = propertyPath.split('.');
    const last = names.pop() ?? '';
    const holder = names.reduce((outer, name) => (outer[name] ??= {}) as Record<string, unknown>, where);
    holder[last] = value;
  }
  return where;
}

export function fieldOf(row: RowRef, column: ColumnMetadata): Unknown {
  return new Unknown({ kind: 'field', row, column });
}

/** The columns by which a relation identifies the row at its other end. */
export function keyColumns(relation: RelationMetadata): ColumnMetadata[] {
  if (!holdsKey(relation)) return relation.inverseEntityMetadata.primaryColumns;
  return relation.joinColumns.flatMap(({ referencedColumn }) => referencedColumn ?? []);
}

/** The key of a row that is given as the value of a relation. */
export function keyOf(row: RowRef, relation: RelationMetadata): [ColumnMetadata, Unknown][] {
  const wanted = relation.inverseEntityMetadata;
  if (row.entity.tablePath !== wanted.tablePath)
    throw mistake(
      `${relation.propertyPath} takes a row of ${wanted.name}, and ${row.name} is one of ${row.entity.name}`,
    );
  return keyColumns(relation).map((column) => [column, fieldOf(row, column)]);
}

/** The search for the row that a found row's relation leads to. */
export function relatedWhere(parent: RowRef, relation: RelationMetadata): object {
  const { inverseRelation, joinColumns } = relation;
  if (!holdsKey(relation) && inverseRelation)
    return whereOf([[inverseRelation, new Unknown({ kind: 'row', row: parent })]]);
  return whereOf(joinColumns.map((column) => [column.referencedColumn ?? column, fieldOf(parent, column)]));
}
