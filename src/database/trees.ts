import type { EntityMetadata } from 'typeorm';
import type { Plain } from '../model/domain';
import { groupBy } from '../model/memo';
import type { PlainRow } from '../model/schema';
import type { ColumnMetadata, MappedColumn } from '../read/entities/entities';
import { Disagreement } from './disagreement';
import type { TargetTable } from './mapping';

interface TreeNode {
  readonly row: Record<string, Plain>;
  readonly parent?: TreeNode;
  /** The rows from this one down. */
  size: number;
}

function valuesOf(
  row: PlainRow,
  columns: readonly (ColumnMetadata | undefined)[],
): (string | number | null)[] {
  return columns.map((column) => (row[column?.databaseName ?? ''] ?? null) as string | number | null);
}

/** Copies of the rows, each directly before the rows below it. */
function depthFirst(
  rows: readonly PlainRow[],
  joins: readonly ColumnMetadata[],
  requiresParent: boolean,
): TreeNode[] {
  const keyOf = (values: readonly Plain[]): string => (values.includes(null) ? '' : JSON.stringify(values));
  const references = joins.map((join) => join.referencedColumn);
  // Where a parent is required, a root is its own.
  const children = groupBy(rows, (row) => {
    const parent = keyOf(valuesOf(row, joins));
    return requiresParent && parent === keyOf(valuesOf(row, references)) ? '' : parent;
  });
  const below = (key: string, parent?: TreeNode): TreeNode[] =>
    (children.get(key) ?? []).map((row) => ({ row: { ...row }, parent, size: 1 })).reverse();
  const ordered: TreeNode[] = [];
  const waiting = below('');
  for (let node = waiting.pop(); node; node = waiting.pop()) {
    ordered.push(node);
    const key = keyOf(valuesOf(node.row, references));
    if (key !== '') for (const child of below(key, node)) waiting.push(child);
  }
  for (const { parent, size } of ordered.toReversed()) if (parent) parent.size += size;
  return ordered;
}

function numberNestedSet(nodes: readonly TreeNode[], left: string, right: string): void {
  const lastUsed = new Map<TreeNode | undefined, number>();
  for (const node of nodes) {
    const start = (lastUsed.get(node.parent) ?? 0) + 1;
    const end = start + 2 * node.size - 1;
    Object.assign(node.row, { [left]: start, [right]: end });
    lastUsed.set(node, start).set(node.parent, end);
  }
}

function closureRows(nodes: readonly TreeNode[], closure: EntityMetadata): PlainRow[] {
  const level = closure.columns.find(({ closureType }) => !closureType);
  const side = (columns: readonly ColumnMetadata[], { row }: TreeNode): PlainRow =>
    Object.fromEntries(
      columns.map((each) => [each.databaseName, valuesOf(row, [each.referencedColumn])[0] ?? null]),
    );
  return nodes.flatMap((node) => {
    const rows: PlainRow[] = [];
    for (let above: TreeNode | undefined = node; above; above = above.parent) {
      rows.push({
        ...side(closure.ancestorColumns, above),
        ...side(closure.descendantColumns, node),
        ...(level && { [level.databaseName]: rows.length + 1 }),
      });
    }
    return rows;
  });
}

/** TypeORM builds a path from the entity's values, so a key goes through its transformer. Bytes stay hex digits. */
function pathText(key: Plain, mapped: MappedColumn | undefined): string {
  const property = mapped?.toProperty(key);
  return String(typeof property === 'string' || typeof property === 'number' ? property : (key as string));
}

/** A tree's rows with the paths or bounds that TypeORM would give them, and the rows of its closure table. */
export function withTreeColumns(
  rows: readonly PlainRow[],
  metadata: EntityMetadata,
  columns: TargetTable['columns'],
): { rows: readonly PlainRow[]; closure: readonly PlainRow[] } {
  const { materializedPathColumn: path, nestedSetLeftColumn: left, nestedSetRightColumn: right } = metadata;
  const joins = metadata.treeParentRelation?.joinColumns;
  if (!joins || !(path ?? left ?? metadata.closureJunctionTable)) return { rows, closure: [] };
  const nodes = depthFirst(
    rows,
    joins,
    joins.every(({ databaseName }) => !columns.get(databaseName)?.column?.nullable),
  );
  if (nodes.length < rows.length) {
    throw new Disagreement([
      { cause: `The rows of ${metadata.tableName} are no tree: some lead to no root.` },
    ]);
  }
  if (left && right) numberNestedSet(nodes, left.databaseName, right.databaseName);
  if (path) {
    const references = joins.map((join) => join.referencedColumn?.databaseName ?? '');
    for (const { row, parent } of nodes) {
      const above = parent ? valuesOf(parent.row, [path]).join('') : '';
      const key = references.map((name) => pathText(row[name] ?? null, columns.get(name)?.mapped));
      row[path.databaseName] = `${above}${key.join('_')}.`;
    }
  }
  const closure = metadata.closureJunctionTable ? closureRows(nodes, metadata.closureJunctionTable) : [];
  return { rows: nodes.map(({ row }) => row), closure };
}
