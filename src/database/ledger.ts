import { hash } from 'node:crypto';
import { DataSource, type QueryRunner } from 'typeorm';
import { entry } from '../model/memo';
import type { StoredTable } from '../dialects/catalog';
import { dialectOf, syntaxOf } from '../dialects';
import { select } from '../dialects/syntax';

/** No entity declares it, so `synchronize` and `migration:generate` pass it over. */
export const LEDGER = 'typeorm_scenarios_ledger';

/** A digest for each row. Rows that are alike have the same one. */
export type Digests = readonly string[];

/** The rows that we wrote, as they were when we did, by table name. */
export type Ledger = ReadonlyMap<string, Digests>;

const DIGEST_LENGTH = 16;
const DIGESTS_PER_ROW = 3000;

export async function digestsOf(runner: QueryRunner, table: StoredTable, where = 'TRUE'): Promise<Digests> {
  const columns = table.columns
    .filter(({ generated }) => !generated)
    .toSorted((a, b) => (a.name < b.name ? -1 : 1));
  const sql = `SELECT ${syntaxOf(runner).rowText(columns)} AS cells FROM ${table.sql} WHERE ${where}`;
  const rows = await select<{ cells: string }>(runner, sql);
  return rows.map(({ cells }) => hash('sha256', cells, 'base64').slice(0, DIGEST_LENGTH));
}

/** Each of `others` cancels one row. */
export function subtractDigests(rows: Digests, others: Digests = []): Digests {
  const counts = new Map<string, number>();
  for (const digest of others) counts.set(digest, (counts.get(digest) ?? 0) + 1);
  return rows.filter((digest) => {
    const left = counts.get(digest) ?? 0;
    if (left > 0) counts.set(digest, left - 1);
    return left === 0;
  });
}

function ledgerPath({ connection: { options } }: QueryRunner): string[] {
  return options.type === 'postgres' && options.schema ? [options.schema, LEDGER] : [LEDGER];
}

function ledgerSql(runner: QueryRunner): string {
  return ledgerPath(runner).map(syntaxOf(runner).quote).join('.');
}

function hasLedger(runner: QueryRunner): Promise<boolean> {
  return runner.hasTable(ledgerPath(runner).join('.'));
}

export async function readLedger(runner: QueryRunner): Promise<Ledger> {
  const ledger = new Map<string, string[]>();
  if (!(await hasLedger(runner))) return ledger;
  const sql = `SELECT table_name, digests FROM ${ledgerSql(runner)}`;
  for (const { table_name, digests } of await select<{ table_name: string; digests: string }>(runner, sql)) {
    entry(ledger, table_name, () => []).push(...digests.split(' '));
  }
  return ledger;
}

async function createLedger(runner: QueryRunner): Promise<void> {
  const columns = 'id integer PRIMARY KEY, table_name text NOT NULL, digests text NOT NULL';
  const create = `CREATE TABLE IF NOT EXISTS ${ledgerSql(runner)} (${columns})`;
  if (dialectOf(runner).name !== 'mysql') return runner.query(create) as Promise<void>;
  // MySQL commits before it creates a table, so that takes another connection. The user's pool may have none.
  const nothingElse = { entities: [], subscribers: [], migrations: [], cache: false };
  const unchanged = { dropSchema: false, synchronize: false, migrationsRun: false };
  const other = await new DataSource({
    ...runner.connection.options,
    ...nothingElse,
    ...unchanged,
  }).initialize();
  await other.query(`${create} ENGINE = InnoDB CHARSET = utf8mb4`).finally(() => other.destroy());
}

/** Replaces the ledger, in the runner's transaction. */
export async function writeLedger(runner: QueryRunner, ledger: Ledger): Promise<void> {
  const { literal } = syntaxOf(runner);
  const entries: string[] = [];
  for (const [table, digests] of ledger) {
    for (let start = 0; start < digests.length; start += DIGESTS_PER_ROW) {
      const text = digests.slice(start, start + DIGESTS_PER_ROW).join(' ');
      entries.push(`(${entries.length + 1}, ${literal(table)}, ${literal(text)})`);
    }
  }
  if (await hasLedger(runner)) await runner.query(`DELETE FROM ${ledgerSql(runner)}`);
  else if (entries.length > 0) await createLedger(runner);
  while (entries.length > 0) {
    await runner.query(`INSERT INTO ${ledgerSql(runner)} VALUES ${entries.splice(0, 20).join(', ')}`);
  }
}
