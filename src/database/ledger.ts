import { hash } from 'node:crypto';
import type { QueryRunner } from 'typeorm';
import { entry } from '../model/memo';
import { InputError } from '../model/problem';
import { withSideConnection } from '../typeorm/side-connection';
import type { StoredTable } from '../dialects/catalog';
import { dialectOf, syntaxOf } from '../dialects';
import { select } from '../dialects/syntax';

/** No entity declares it, so `synchronize` and `migration:generate` pass it over. */
const LEDGER = 'typeorm_scenarios_ledger';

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

/** For a table's name, with or without its schema. */
export function isLedger(name: string): boolean {
  return name === LEDGER || name.endsWith(`.${LEDGER}`);
}

function ledgerPath(runner: QueryRunner): string[] {
  const schema = dialectOf(runner).storage.ownSchema?.(runner);
  return schema ? [schema, LEDGER] : [LEDGER];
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
  const { committingCreate, isDenied } = dialectOf(runner).storage;
  const columns = 'id integer PRIMARY KEY, table_name text NOT NULL, digests text NOT NULL';
  const create =
    `CREATE TABLE IF NOT EXISTS ${ledgerSql(runner)} (${columns}) ${committingCreate?.options ?? ''}`.trim();
  try {
    await (committingCreate
      ? withSideConnection(runner.connection, (other) => other.query(create))
      : runner.query(create));
  } catch (error) {
    if (!isDenied(error)) throw error;
    throw new InputError([
      {
        cause: `The role may not create ${LEDGER}, the table in which seed notes the rows that it wrote.`,
        fix: `Grant it CREATE, or have the owner run this and grant it SELECT, INSERT and DELETE on the table: ${create}`,
      },
    ]);
  }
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
