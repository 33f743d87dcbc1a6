import type { DataSource, QueryRunner } from 'typeorm';
import { syntaxOf } from '../../dialects';
import type { StoredTable } from '../../dialects/catalog';
import { select } from '../../dialects/syntax';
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
import type { Problem } from '../../model/problem';
import { digestOfRow, readLedger, rowTextSql } from '../ledger';
import type { TableSource } from './sources';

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
function holding(column: Column, plains: readonly Plain[], isExtended: boolean): Column {
  const { name, nullable, domain, oneOf, rules, place } = column;
  const fits = plains.every((plain) => {
    const value = fromPlain(plain, domain);
    return value !== undefined && fieldFault(column, value) === undefined;
  });
  // New rows of an extended table still need the column's default and generator.
  const rest = isExtended ? column : {};
  if (fits) return { ...rest, name, nullable, domain, oneOf, rules, place };
  const wider = { nullable: nullable || plains.includes(null), domain: widened(domain, plains) };
  return { ...rest, name, ...wider, oneOf: undefined, rules: undefined, place };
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

type RawRow = Record<string, unknown>;

/** The names under which a row's text and the text of its key are selected. */
const [ROW_TEXT, KEY_TEXT] = ['typeorm_scenarios_row', 'typeorm_scenarios_key'];

/** The rows that are not in the ledger, and the SQL condition that is true of any other row. */
async function givenRows(
  runner: QueryRunner,
  stored: StoredTable,
  order: string,
): Promise<{ found: RawRow[]; notGiven: string }> {
  const { literal, rowText } = syntaxOf(runner);
  const key = rowText(stored.columns.filter(({ name }) => stored.primaryKey.includes(name)));
  const texts = `${rowTextSql(runner, stored)} AS ${ROW_TEXT}, ${key} AS ${KEY_TEXT}`;
  const seeded = new Set((await readLedger(runner)).get(stored.ledgerKey));
  const rows = await select<RawRow>(runner, `SELECT ${stored.sql}.*, ${texts} FROM ${stored.sql}${order}`);
  const found = rows.filter((row) => !seeded.has(digestOfRow(String(row[ROW_TEXT]))));
  const keys = found.map((row) => literal(String(row[KEY_TEXT])));
  return { found, notGiven: keys.length === 0 ? 'TRUE' : `${key} NOT IN (${keys.join(', ')})` };
}

function extensionMistake({ table, metadata }: MappedTable): Problem | undefined {
  const obstacle = metadata?.treeType ? 'is a tree' : table.primaryKey.length === 0 && 'has no primary key';
  const cause = `${table.name} ${obstacle}, so it cannot be extended`;
  return obstacle ? { place: { path: 'extend' }, cause, fix: 'List it under keep.' } : undefined;
}

/** A kept or an extended table with the rows that the database holds now, in the order of its key. */
export async function withExistingRows(
  mapped: MappedTable,
  { real, extended = false }: TableSource,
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
  const query = async (sql: string): Promise<RawRow[]> => (exists ? dataSource.query(sql) : []);
  const beyond = await query(`SELECT 1 FROM ${from} LIMIT 1 OFFSET ${LIMITS.stateRows}`);
  const cause = `The kept table ${table.name} has more than ${LIMITS.stateRows} rows, the limit for a state`;
  const mistake = beyond.length > 0 ? { place: table.place, cause } : extended && extensionMistake(mapped);
  if (mistake) {
    findings.mistakes.push(mistake);
    return mapped;
  }
  const runner = extended && real ? dataSource.createQueryRunner() : undefined;
  const { found, notGiven } =
    runner && real
      ? await givenRows(runner, real, order).finally(() => runner.release())
      : { found: await query(`SELECT * FROM ${from}${order}`), notGiven: undefined };
  const unreadable = new Set<string>();
  const rows = found.map((row): PlainRow => {
    const cells = [...mapped.columns].map(([name, column]) => {
      const plain = plainOf(row[name], column, dataSource);
      if (plain === undefined) unreadable.add(name);
      return [name, plain ?? null] as const;
    });
    return Object.fromEntries(cells);
  });
  for (const name of unreadable) {
    const mistyped = `The kept table ${table.name} has values in ${name} that are not of its type; they count as NULL`;
    findings.warnings.push({ place: table.place, cause: mistyped });
  }
  const columns = [...mapped.columns].map(([name, each]) => {
    const plains = rows.map((row) => row[name] ?? null);
    return [name, { ...each, column: holding(each.column, plains, extended) }] as const;
  });
  const own = new Map(columns.map(([name, { column }]) => [name, column]));
  const existing = extended ? { given: rows } : { kept: rows };
  return { ...mapped, notGiven, columns: new Map(columns), table: { ...table, columns: own, ...existing } };
}

/** A row that stays cannot refer to a row that seeding would replace. */
export function checkKeptParents(schema: Schema, { mistakes }: Findings): void {
  const stays = (name: string): boolean => (schema.get(name)?.kept ?? schema.get(name)?.given) !== undefined;
  for (const { name, kept, given, foreignKeys } of schema.values()) {
    const [option, adjective] = kept ? ['keep', 'kept'] : ['extend', 'extended'];
    for (const { columns, table } of foreignKeys.filter((key) => !stays(key.table))) {
      if (!(kept ?? given)?.some((row) => columns.every((column) => row[column] !== null))) continue;
      const cause = `Rows of the ${adjective} table ${name} refer to ${table}, which is not ${adjective}`;
      mistakes.push({ place: { path: option }, cause, fix: `Add "${table}" to ${option}.` });
    }
  }
}
