import type { DataSource } from 'typeorm';
import type { Domain, Plain } from '../../model/domain';
import { fieldFault } from '../../model/evaluate/fields';
import { LIMITS } from '../../model/limits';
import { fromPlain, parseDecimal } from '../../model/plain';
import type { Column, PlainRow, Schema } from '../../model/schema';
import { valueBeforeTransformer } from '../../typeorm/column-values';
import { atScale } from './bounds';
import { ANY_LENGTH } from './column-types';
import { storedToPlain } from './conversion';
import type { MappedColumn, MappedTable } from './entities';
import type { Findings } from './findings';

function widened(domain: Domain, plains: readonly Plain[]): Domain {
  if (domain.kind === 'string') return { ...domain, minLength: 0, maxLength: ANY_LENGTH };
  if (!('min' in domain)) return domain;
  const scaleOf = (plain: Plain): number =>
    parseDecimal(JSON.stringify(plain).replaceAll('"', ''))?.scale ?? 0;
  const fine =
    domain.kind === 'number'
      ? atScale(
          domain,
          plains.reduce((scale: number, plain) => Math.max(scale, scaleOf(plain)), domain.scale),
        )
      : { ...domain, step: domain.kind === 'date' ? domain.step : 1n };
  let { min, max } = fine;
  for (const value of plains.map((plain) => fromPlain(plain, fine))) {
    if (typeof value === 'bigint' && value < min) min = value;
    if (typeof value === 'bigint' && value > max) max = value;
  }
  return { ...fine, min, max };
}

/** Kept rows are facts, so where they break what their column declares, the column gives way. */
function holding(column: Column, plains: readonly Plain[]): Column {
  const { name, nullable, domain, oneOf, rules, place } = column;
  const fits = plains.every((plain) => {
    const value = fromPlain(plain, domain);
    return value !== undefined && fieldFault(column, value) === undefined;
  });
  return fits
    ? { name, nullable, domain, oneOf, rules, place }
    : { name, nullable: nullable || plains.includes(null), domain: widened(domain, plains), place };
}

function plainOf(
  raw: unknown,
  { column: { domain }, metadata }: MappedColumn,
  dataSource: DataSource,
): Plain | undefined {
  if ('step' in domain && typeof raw === 'number' && !Number.isFinite(raw)) {
    return storedToPlain(new Date(Number(raw > 0 ? domain.max : domain.min)), domain, true);
  }
  if (domain.kind !== 'opaque' || !metadata) return storedToPlain(raw, domain);
  return storedToPlain(valueBeforeTransformer(dataSource, metadata, raw), domain);
}

/** The table with the rows that the database holds now, in the order of its key. */
export async function withKeptRows(
  mapped: MappedTable,
  dataSource: DataSource,
  findings: Findings,
): Promise<MappedTable> {
  const { table, path, exists } = mapped;
  const { driver } = dataSource;
  const from = path
    .split('.')
    .map((part) => driver.escape(part))
    .join('.');
  const order =
    table.primaryKey.length > 0
      ? ` ORDER BY ${table.primaryKey.map((name) => driver.escape(name)).join()}`
      : '';
  const select = async (sql: string): Promise<Record<string, unknown>[]> =>
    exists ? dataSource.query(sql) : [];
  const beyond = await select(`SELECT 1 FROM ${from} LIMIT 1 OFFSET ${LIMITS.stateRows}`);
  if (beyond.length > 0) {
    findings.mistakes.push({
      place: table.place,
      cause: `The kept table ${table.name} has more than ${LIMITS.stateRows} rows, the limit for a state`,
    });
    return mapped;
  }
  const found = await select(`SELECT * FROM ${from}${order}`);
  const unreadable = new Set<string>();
  const kept = found.map((row): PlainRow => {
    const cells = [...mapped.columns].map(([name, column]) => {
      const plain = plainOf(row[name], column, dataSource);
      if (plain === undefined) unreadable.add(name);
      return [name, plain ?? null] as const;
    });
    return Object.fromEntries(cells);
  });
  for (const name of unreadable) {
    const cause = `The kept table ${table.name} has values in ${name} that are not of its type; they count as NULL`;
    findings.warnings.push({ place: table.place, cause });
  }
  const columns = [...mapped.columns].map(
    ([name, each]) =>
      [
        name,
        {
          ...each,
          column: holding(
            each.column,
            kept.map((row) => row[name] ?? null),
          ),
        },
      ] as const,
  );
  const own = new Map(columns.map(([name, { column }]) => [name, column]));
  return { ...mapped, columns: new Map(columns), table: { ...table, columns: own, kept } };
}

/** A kept row cannot refer to a row that seeding would replace. */
export function checkKeptParents(schema: Schema, { mistakes }: Findings): void {
  for (const { name, kept, foreignKeys } of schema.values()) {
    for (const { columns, table } of foreignKeys.filter((key) => !schema.get(key.table)?.kept)) {
      if (!kept?.some((row) => columns.every((column) => row[column] !== null))) continue;
      const cause = `Rows of the kept table ${name} refer to ${table}, which is not kept`;
      mistakes.push({ place: { path: 'keep' }, cause, fix: `Add "${table}" to keep.` });
    }
  }
}
