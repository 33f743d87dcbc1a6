import type { EmulationContext, RunSql } from '../../isolation';
import { doubleQuoted } from '../../syntax';

// SQLite checks deferred foreign keys only at a real commit. It fails one that leaves more rows with no parent than
// its transaction began with, so we count those rows.

/** The tables whose keys may be deferred: with `all`, every table that has a key. */
export async function tablesWithDeferredKeys(run: RunSql, all = false): Promise<string[]> {
  const rows = await run<{ name: string }>(
    `SELECT name FROM sqlite_master WHERE type = 'table' AND sql LIKE '%references%${all ? '' : 'deferred%'}'`,
  );
  return rows.map(({ name }) => name);
}

/** A key whose parent has no unique index cannot be checked, and SQLite then refuses any write to its table. */
async function countOrphans(run: RunSql, tables: readonly string[]): Promise<number> {
  let count = 0;
  for (const table of tables)
    count += (await run(`PRAGMA main.foreign_key_check(${doubleQuoted(table)})`).catch(() => [])).length;
  return count;
}

/** Gives a function for the commit, which fails with the driver's own error if the tables have gained an orphan. */
export async function watchKeys(
  { run, withSavepoint, id }: EmulationContext,
  tables: readonly string[],
): Promise<() => Promise<void>> {
  const before = await countOrphans(run, tables);
  return async () => {
    if ((await countOrphans(run, tables)) <= before) return;
    await run('PRAGMA defer_foreign_keys = OFF');
    await withSavepoint(async () => {
      await run(`CREATE TEMP TABLE ${id} (id PRIMARY KEY, parent REFERENCES ${id})`);
      await run(`INSERT INTO ${id} VALUES (1, 2)`);
    }, 'undo');
  };
}
