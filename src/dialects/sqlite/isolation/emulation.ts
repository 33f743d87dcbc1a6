import { isToken, outlineOf, type Command } from '../../commands';
import {
  needsCommitMode,
  cannotRollBack,
  type Emulation,
  type EmulationContext,
  type RunSql,
  type TransactionEmulation,
} from '../../isolation';
import { doubleQuoted } from '../../syntax';
import { tablesWithDeferredKeys, watchKeys } from './deferred-keys';

/** The pragmas that belong to the connection, and that can be changed inside a transaction. */
const CONNECTION_PRAGMAS = `
  query_only analysis_limit automatic_index busy_timeout cache_size cache_spill cell_size_check checkpoint_fullfsync
  count_changes defer_foreign_keys empty_result_callbacks full_column_names fullfsync ignore_check_constraints
  journal_size_limit legacy_alter_table locking_mode max_page_count mmap_size read_uncommitted recursive_triggers
  reverse_unordered_selects secure_delete short_column_names temp_store threads trusted_schema wal_autocheckpoint
  writable_schema`
  .trim()
  .split(/\s+/);

async function readValue(run: RunSql, sql: string): Promise<string | undefined> {
  const [row] = await run<Record<string, number | string>>(sql);
  return Object.values(row ?? {})[0]?.toString();
}

async function readPragmas(run: RunSql): Promise<Map<string, string | undefined>> {
  const values = new Map<string, string | undefined>();
  for (const name of CONNECTION_PRAGMAS) values.set(name, await readValue(run, `PRAGMA ${name}`));
  // This one cannot be read.
  return values.set('case_sensitive_like', await readValue(run, `SELECT 'a' NOT LIKE 'A'`));
}

async function attachedDatabases(run: RunSql): Promise<string[]> {
  const rows = await run<{ name: string }>(`SELECT name FROM pragma_database_list WHERE name <> 'temp'`);
  return rows.map(({ name }) => name);
}

function setsPragma(command: Command, name: string): boolean {
  const at = command.findIndex(({ text }) => text.toLowerCase() === name);
  return isToken(command[0], 'pragma') && at > 0 && at < command.length - 1;
}

export async function emulate(context: EmulationContext): Promise<Emulation> {
  const { run, withSavepoint } = context;
  const [pragmas, attached] = [await readPragmas(run), await attachedDatabases(run)];
  // With no journal a rollback is undefined. This mode belongs to the connection, and is not stored in the file.
  for (const pragma of attached.map((name) => `PRAGMA ${doubleQuoted(name)}.journal_mode`))
    if ((await readValue(run, pragma)) === 'off') await run(`${pragma} = MEMORY`);
  const journalMode = await readValue(run, 'PRAGMA journal_mode');
  const deferring = await tablesWithDeferredKeys(run);
  let [changedConnection, changedSchema] = [false, false];

  const admit = (commands: readonly Command[]): void => {
    for (const command of commands) {
      const outline = outlineOf(command);
      if (/^vacuum\b/.test(outline)) throw needsCommitMode('VACUUM cannot run inside a transaction');
      if (
        setsPragma(command, 'journal_mode') &&
        !command.some(({ text }) => text.toLowerCase() === journalMode)
      )
        throw cannotRollBack('This statement changes the journal that a rollback needs');
      changedConnection ||= /^(?:explain )?(?:pragma|attach)\b/.test(outline);
      changedSchema ||= /^(?:create|alter)\b/.test(outline);
    }
  };

  const begin = (): TransactionEmulation => {
    let defersKeys = false;
    /** By the tables that each watches. */
    const checks = new Map<string, () => Promise<void>>();
    const checkKeys = async (): Promise<void> => {
      for (const check of checks.values()) await check();
      checks.clear();
    };
    return {
      async run({ commands, reads, autocommit, send }) {
        admit(commands);
        defersKeys ||= commands.some((command) => setsPragma(command, 'defer_foreign_keys'));
        if (reads) return send();
        const tables =
          defersKeys || changedSchema ? await tablesWithDeferredKeys(run, defersKeys) : deferring;
        if (tables.length === 0) return send();
        if (!checks.has(tables.join())) checks.set(tables.join(), await watchKeys(context, tables));
        if (!autocommit) return send();
        return withSavepoint(async () => {
          const result = await send();
          await checkKeys();
          return result;
        });
      },
      commit: () => (checks.size > 0 ? checkKeys : undefined),
      repeat: ({ send }) => send,
      end: () => (defersKeys ? () => run('PRAGMA defer_foreign_keys = OFF') : undefined),
    };
  };

  const endTest = async (): Promise<boolean> => {
    changedSchema = false;
    if (!changedConnection) return true;
    changedConnection = false;
    for (const [name, value] of await readPragmas(run))
      if (value !== pragmas.get(name)) await run(`PRAGMA ${name} = ${pragmas.get(name)}`);
    const added = (await attachedDatabases(run)).filter((name) => !attached.includes(name));
    if (added.length === 0) return true;
    // A database that the transaction has used cannot be detached.
    await run('ROLLBACK');
    for (const name of added) await run(`DETACH ${doubleQuoted(name)}`);
    return false;
  };

  return { begin, admit, endTest };
}
