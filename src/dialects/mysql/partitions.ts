import type { Partitioning } from '../description';
import { firstList, splitAt } from '../sql-text';

/** HASH and KEY partitions, which subpartitions always are, take every row. */
export const PARTITIONS = `
  SELECT DISTINCT table_name AS owner, partition_name AS name, partition_method AS method,
    partition_expression AS \`key\`, partition_description AS \`values\`, partition_ordinal_position AS position
  FROM information_schema.partitions WHERE table_schema = ? AND partition_method REGEXP '^(RANGE|LIST)'
  ORDER BY position`;

export interface PartitionRow {
  owner: string;
  name: string;
  method: string;
  key: string;
  values: string | null;
}

/** TO_DAYS('1970-01-01'). */
const EPOCH_DAY = 719_528;
const SECONDS_A_DAY = 86_400;

/** For each function that grows with its time: the first moment, in seconds since 1970, at which it has a value. */
const FIRST_MOMENT = new Map<string, (value: number) => number>([
  ['year', (year) => Date.UTC(year, 0) / 1000],
  ['to_days', (days) => (days - EPOCH_DAY) * SECONDS_A_DAY],
  ['to_seconds', (seconds) => seconds - EPOCH_DAY * SECONDS_A_DAY],
  ['unix_timestamp', (seconds) => seconds],
]);

/** `key op value`, as a comparison of the column itself if the key is such a function of one. */
function compared(key: string, op: '<' | '=', value: string): string {
  const [, name = '', column] = /^(\w+)\((`[^`]+`)\)$/.exec(key) ?? [];
  const momentOf = FIRST_MOMENT.get(name.toLowerCase());
  const [start, end] = [0, 1].map((more) =>
    new Date((momentOf?.(Number(value) + more) ?? NaN) * 1000).toJSON(),
  );
  if (!start || !end) return `${key} ${op} ${value}`;
  const literal = (time: string): string =>
    `'${time.slice(0, 19).replace('T00:00:00', '').replace('T', ' ')}'`;
  return op === '<'
    ? `${column} < ${literal(start)}`
    : `${column} >= ${literal(start)} AND ${column} < ${literal(end)}`;
}

/** Rows are compared column by column, and NULL comes before every value. Undefined if every row is below. */
function below(
  [key, ...keys]: readonly string[],
  [value = '', ...values]: readonly string[],
): string | undefined {
  if (key === undefined || value === 'MAXVALUE') return undefined;
  const less = `${key} IS NULL OR ${compared(key, '<', value)}`;
  return keys.length === 0 ? less : `${less} OR (${key} = ${value} AND (${below(keys, values) ?? 'TRUE'}))`;
}

function listed(keys: readonly string[], item: string): string {
  const values = keys.length > 1 ? splitAt(',', firstList(item)) : [item];
  const tests = keys.map((key, at) => {
    const value = values[at] ?? 'NULL';
    return value === 'NULL' ? `${key} IS NULL` : `${key} IS NOT NULL AND ${compared(key, '=', value)}`;
  });
  return tests.join(' AND ');
}

/** A string that is not plain is given in hex. */
function withoutHex(values: string): string {
  return values.replace(/'(?:[^']|'')*'|_utf8\w* 0x([\da-f]+)/gi, (whole, hex?: string) =>
    hex === undefined ? whole : `'${Buffer.from(hex, 'hex').toString().replace(/['\\]/g, '$&$&')}'`,
  );
}

/** MariaDB describes its DEFAULT partition as no list, or as the list of 0. Only SHOW CREATE TABLE tells. */
export function mayBeDefault({ method, values }: PartitionRow): boolean {
  return method.startsWith('LIST') && /^(0|NULL|DEFAULT|MAXVALUE|)$/.test(values ?? '');
}

export function partitioningOf(rows: readonly PartitionRow[], createTable: string): Partitioning | undefined {
  const last = rows.at(-1);
  if (!last) return undefined;
  const { key, method } = last;
  const keys = splitAt(',', key);
  const itemsOf = ({ values }: PartitionRow): string[] => splitAt(',', withoutHex(values ?? ''));
  if (method.startsWith('RANGE')) {
    // The first range has no lower end and the others leave no gap, so only the last one's upper end counts.
    const bound = below(keys, itemsOf(last));
    return { key, bounds: bound === undefined ? undefined : [bound], partitions: [] };
  }
  const hasDefault = /^[ (]PARTITION \S+ DEFAULT\b/m.test(createTable);
  const bounds = hasDefault ? undefined : rows.flatMap(itemsOf).map((item) => listed(keys, item));
  return { key, bounds, partitions: [] };
}
