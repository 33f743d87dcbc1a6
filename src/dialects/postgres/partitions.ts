import { groupBy } from '../../model/memo';
import type { PartitionDescription, Partitioning, TableDescription } from '../description';
import { firstList } from '../sql-text';
import { doubleQuoted } from '../syntax';

/** Each partitioned table among `$1`, and all its partitions. */
export const PARTITIONS = `
  SELECT pg_partition_root(c.oid)::oid AS owner, c.oid AS id, c.relname AS name,
    CASE WHEN c.relispartition THEN i.inhparent END AS parent, pg_get_partkeydef(c.oid) AS key,
    pg_get_expr(c.relpartbound, c.oid) AS "values", pg_get_partition_constraintdef(c.oid) AS bound,
    EXISTS (SELECT FROM pg_constraint WHERE confrelid = c.oid AND conparentid = 0) AS referenced,
    (SELECT coalesce(json_agg(own.attname ORDER BY own.attname), '[]')
     FROM pg_attribute own JOIN pg_attribute above ON above.attrelid = i.inhparent AND above.attname = own.attname
     WHERE own.attrelid = c.oid AND own.attnotnull AND NOT above.attnotnull) AS required
  FROM pg_class c LEFT JOIN pg_inherits i ON i.inhrelid = c.oid
  WHERE c.relkind IN ('r', 'p', 'f') AND pg_partition_root(c.oid)::oid = ANY($1) ORDER BY c.relname`;

export interface PartitionRow {
  owner: number;
  id: number;
  name: string;
  parent: number | null;
  /** As in `RANGE (taken_at)`, if it is divided further. */
  key: string | null;
  /** As in `FOR VALUES IN (1)` or `DEFAULT`. */
  values: string | null;
  /** What its rows meet, with its ancestors' bounds. A default partition with no sibling has none. */
  bound: string | null;
  referenced: boolean;
  /** The columns that are NOT NULL here, and not in its parent. */
  required: string[];
}

/** Each modulus divides the largest, so hash partitions take every row if their shares of it add up. */
function leaveNoGap(siblings: readonly PartitionRow[]): boolean {
  if (siblings.some(({ values }) => values === 'DEFAULT')) return true;
  const moduli = siblings.map(({ values }) =>
    Number(/^FOR VALUES WITH \(modulus (\d+)/.exec(values ?? '')?.[1]),
  );
  const largest = Math.max(...moduli);
  return moduli.reduce((sum, modulus) => sum + largest / modulus, 0) === largest;
}

/** A bound's constants already fit the key's type, so the lengths and precisions in their casts change nothing. */
function boundOf({ bound }: PartitionRow): string {
  const constant = /('(?:[^']|'')*'|\d)(?:::([a-z ]+)\([\d,]+\))?/g;
  return (bound ?? 'true').replace(constant, (whole, value: string, type?: string) =>
    type === undefined ? whole : `${value}::${type === 'character' ? 'bpchar' : type}`,
  );
}

/** Undefined for a table that is not partitioned. `rulesOf` gives the rules that a partition does not inherit. */
export function partitioningOf(
  table: number,
  rows: readonly PartitionRow[],
  rulesOf: (partition: number) => Pick<TableDescription, 'checks' | 'uniques'>,
): Partitioning | undefined {
  const root = rows.find(({ id }) => id === table);
  if (!root) return undefined;
  const children = groupBy(rows, ({ parent }) => parent);
  const below = ({ id }: PartitionRow): PartitionRow[] => children.get(id) ?? [];
  const isFull = (row: PartitionRow): boolean =>
    row.key === null || (leaveNoGap(below(row)) && below(row).every(isFull));
  const boundsOf = (row: PartitionRow): string[] =>
    isFull(row) ? [boundOf(row)] : below(row).flatMap(boundsOf);

  const describe = (row: PartitionRow): PartitionDescription => {
    const { id, name, referenced, required } = row;
    const { checks, uniques } = rulesOf(id);
    const notNull = required.map((column) => ({ name, sql: `${doubleQuoted(column)} IS NOT NULL` }));
    return { name, bound: boundOf(row), checks: [...checks, ...notNull], uniques, referenced };
  };
  return {
    key: [...new Set(rows.flatMap(({ key }) => (key === null ? [] : firstList(key))))].join(', '),
    bounds: isFull(root) ? undefined : boundsOf(root),
    partitions: rows
      .filter((row) => row !== root)
      .map(describe)
      .filter(({ checks, uniques, referenced }) => referenced || checks.length + uniques.length > 0),
  };
}
