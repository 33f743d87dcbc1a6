import type { EntityMetadata } from 'typeorm';
import type { Plain } from '../model/domain';
import { groupBy } from '../model/memo';
import type { PlainRow } from '../model/schema';
import type { ColumnMetadata } from '../read/entities/entities';
import { Disagreement } from './disagreement';

interface Branch {
  readonly row: Record<string, Plain>;
  readonly parent?: Branch;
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
function depthFirst(rows: readonly PlainRow[], joins: readonly ColumnMetadata[]): Branch[] {
  const keyOf = (values: readonly Plain[]): string => (values.includes(null) ? '' : JSON.stringify(values));
  const children = groupBy(rows, (row) => keyOf(valuesOf(row, joins)));
  const below = (key: string, parent?: Branch): Branch[] =>
    (children.get(key) ?? []).map((row) => ({ row: { ...row }, parent, size: 1 })).reverse();
  const references = joins.map((join) => join.referencedColumn);
  const ordered: Branch[] = [];
  const waiting = below('');
  for (let branch = waiting.pop(); branch; branch = waiting.pop()) {
    ordered.push(branch);
    const key = keyOf(valuesOf(branch.row, references));
    if (key !== '') for (const child of below(key, branch)) waiting.push(child);
  }
  for (const { parent, size } of ordered.toReversed()) if (parent) parent.size += size;
  return ordered;
}

function numberNestedSet(branches: readonly Branch[], left: string, right: string): void {
  const lastUsed = new Map<Branch | undefined, number>();
  for (const branch of branches) {
    const start = (lastUsed.get(branch.parent) ?? 0) + 1;
    const end = start + 2 * branch.size - 1;
    Object.assign(branch.row, { [left]: start, [right]: end });
    lastUsed.set(branch, start).set(branch.parent, end);
  }
}

function closureRows(branches: readonly Branch[], closure: EntityMetadata): PlainRow[] {
  const level = closure.columns.find(({ closureType }) => !closureType);
  const side = (columns: readonly ColumnMetadata[], { row }: Branch): PlainRow =>
    Object.fromEntries(
      columns.map((each) => [each.databaseName, valuesOf(row, [each.referencedColumn])[0] ?? null]),
    );
  return branches.flatMap((branch) => {
    const rows: PlainRow[] = [];
    for (let above: Branch | undefined = branch; above; above = above.parent) {
      rows.push({
        ...side(closure.ancestorColumns, above),
        ...side(closure.descendantColumns, branch),
        ...(level && { [level.databaseName]: rows.length + 1 }),
      });
    }
    return rows;
  });
}

/** A tree's rows with the paths or bounds that TypeORM would give them, and the rows of its closure table. */
export function growTree(
  rows: readonly PlainRow[],
  metadata: EntityMetadata,
): { rows: readonly PlainRow[]; closure: readonly PlainRow[] } {
  const { materializedPathColumn: path, nestedSetLeftColumn: left, nestedSetRightColumn: right } = metadata;
  const joins = metadata.treeParentRelation?.joinColumns;
  if (!joins || !(path ?? left ?? metadata.closureJunctionTable)) return { rows, closure: [] };
  const branches = depthFirst(rows, joins);
  if (branches.length < rows.length) {
    throw new Disagreement([
      { cause: `The rows of ${metadata.tableName} are no tree: some lead to no root.` },
    ]);
  }
  if (left && right) numberNestedSet(branches, left.databaseName, right.databaseName);
  if (path) {
    const references = joins.map((join) => join.referencedColumn);
    for (const { row, parent } of branches) {
      const above = parent ? valuesOf(parent.row, [path]).join('') : '';
      row[path.databaseName] = `${above}${valuesOf(row, references).join('_')}.`;
    }
  }
  const closure = metadata.closureJunctionTable ? closureRows(branches, metadata.closureJunctionTable) : [];
  return { rows: branches.map(({ row }) => row), closure };
}
