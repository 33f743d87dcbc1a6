import type { QueryRunner } from 'typeorm';
import { dialectOf, syntaxOf } from '../dialects';
import { InputError } from '../model/problem';
import { hasLedger, LEDGER, ledgerSql, type Ledger } from '../read/ledger';
import { withSideConnection } from '../typeorm/side-connection';

const DIGESTS_PER_ROW = 3000;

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
