import type { EmulationContext, RunSql } from '../../isolation';

/** The arguments that took each lock, and the ending of the functions for its mode. */
const HELD = `
  SELECT CASE objsubid WHEN 1 THEN format('%L::bigint', (classid::bigint << 32) | objid::bigint)
      ELSE format('%L::int, %L::int', classid::int, objid::int) END AS key,
    CASE mode WHEN 'ShareLock' THEN '_shared' ELSE '' END AS mode
  FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid() AND granted`;

/** Each as the end of a call, such as `_shared(7)`. */
async function held(run: RunSql): Promise<string[]> {
  return (await run<{ key: string; mode: string }>(HELD)).map(({ key, mode }) => `${mode}(${key})`);
}

/**
 * A transaction's advisory lock cannot be released before the real transaction ends, except by a rollback. This sends
 * a statement that changes nothing else, takes the same locks for the session, and rolls the statement back.
 * It adds them to `taken`, for `releaseLocks`.
 */
export async function withSessionLocks(
  { run, withSavepoint }: EmulationContext,
  taken: string[],
  send: () => Promise<unknown>,
): Promise<unknown> {
  const before = await held(run);
  return withSavepoint(async () => {
    const result = await send();
    const locks = (await held(run)).filter((lock) => !before.includes(lock));
    if (locks.length > 0) await run(`SELECT ${locks.map((lock) => `pg_advisory_lock${lock}`).join(', ')}`);
    taken.push(...locks);
    return result;
  }, 'undo');
}

export async function releaseLocks(run: RunSql, locks: readonly string[]): Promise<void> {
  if (locks.length > 0) await run(`SELECT ${locks.map((lock) => `pg_advisory_unlock${lock}`).join(', ')}`);
}
