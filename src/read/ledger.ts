import { hash } from 'node:crypto';
import type { QueryRunner } from 'typeorm';
import { dialectOf, syntaxOf } from '../dialects';
import type { StoredTable } from '../dialects/catalog';
import { select } from '../dialects/syntax';
import { entry } from '../model/memo';

/** No entity declares it, so `synchronize` and `migration:generate` pass it over. */
export const LEDGER = 'typeorm_scenarios_ledger';

/** A digest for each row. Rows that are alike have the same one. */
export type Digests = readonly string[];

/** The rows that we wrote, as they were when we did, by table name. */
export type Ledger = ReadonlyMap<string, Digests>;

const DIGEST_LENGTH = 16;

/** SQL for the text that a row's digest is made from. */
export function rowTextSql(runner: QueryRunner, { columns }: StoredTable): string {
  const stored = columns.filter(({ generated }) => !generated);
  return syntaxOf(runner).rowText(stored.toSorted((a, b) => (a.name < b.name ? -1 : 1)));
}

export function digestOfRow(text: string): string {
  return hash('sha256', text, 'base64').slice(0, DIGEST_LENGTH);
}

export async function digestsOf(runner: QueryRunner, table: StoredTable, where = 'TRUE'): Promise<Digests> {
  const sql = `SELECT ${rowTextSql(runner, table)} AS cells FROM ${table.sql} WHERE ${where}`;
  return (await select<{ cells: string }>(runner, sql)).map(({ cells }) => digestOfRow(cells));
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

/** For a table's name, with or without its schema. */
export function isLedger(name: string): boolean {
  return name === LEDGER || name.endsWith(`.${LEDGER}`);
}

function ledgerPath(runner: QueryRunner): string[] {
  const schema = dialectOf(runner).storage.ownSchema?.(runner);
  return schema ? [schema, LEDGER] : [LEDGER];
}

export function ledgerSql(runner: QueryRunner): string {
  return ledgerPath(runner).map(syntaxOf(runner).quote).join('.');
}

export function hasLedger(runner: QueryRunner): Promise<boolean> {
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
