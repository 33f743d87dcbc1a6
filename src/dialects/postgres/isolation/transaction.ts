import { isToken, outlineOf, type Command } from '../../commands';
import {
  cannotRollBack,
  type EmulationContext,
  type Request,
  type RunSql,
  type TransactionEmulation,
  type Work,
} from '../../isolation';
import { doubleQuoted } from '../../syntax';
import { storage } from '../storage';
import { releaseLocks, withSessionLocks } from './advisory-locks';
import { innerCommands } from './lexicon';
import { withoutRewinding } from './sequences';
import { settingChanges } from './setting-changes';
import { NO_SETTINGS, type Settings } from './settings';
import {
  commitActionFor,
  commitActionOf,
  runCommitActions,
  temporaryTables,
  type CommitAction,
} from './temporary-tables';

/** What the transactions of one test share. */
export interface TestState extends EmulationContext {
  readonly settings: Settings;
  /** The temporary tables that every commit empties. */
  readonly emptiedTables: Set<string>;
  /** The schema has a constraint that can wait for a commit, or the test may have added one. */
  mayDefer: boolean;
}

/** A SELECT that has one of these may change more than its locks. */
const SIDE_EFFECT =
  /\b(?:into|insert|update|delete|merge|set_config|lo_\w+|pg_(?:try_)?advisory_(?:un)?lock\w*)\b/;

export async function fireDeferred(run: RunSql): Promise<void> {
  if (storage.fireDeferred) await run(storage.fireDeferred);
}

function mentions(commands: readonly Command[], word: RegExp): boolean {
  return commands.some((command) => command.some(({ kind, text }) => kind !== 'text' && word.test(text)));
}

function takesOnlyLocks({ commands, storedCode }: Request): boolean {
  return (
    storedCode.length === 0 &&
    mentions(commands, /^pg_(?:try_)?advisory_xact_lock/) &&
    commands.every((command) => isToken(command[0], 'select') && !SIDE_EFFECT.test(outlineOf(command)))
  );
}

/** Ends with a transaction what PostgreSQL would: its settings, tables, cursors, locks and constraint modes. */
export class PostgresTransaction implements TransactionEmulation {
  private own = NO_SETTINGS;
  private droppedTables: readonly string[] = [];
  private readonly locks: string[] = [];
  private cursors: readonly string[] = [];
  /** Set by a function or a script, and not by a transaction command. */
  private readOnly = false;
  private mayHaveWritten = false;

  constructor(private readonly test: TestState) {}

  async run(request: Request): Promise<unknown> {
    const { settings, id: guard } = this.test;
    const inner = innerCommands(request);
    const all = [...request.commands, ...inner];
    if (mentions(all, /^close$/)) {
      const closesAll = all.some((command) => /\bclose all$/.test(outlineOf(command)));
      if (closesAll && all.length === 1) return this.closeCursors(await this.openCursors());
      if (closesAll || request.sql.includes(guard))
        throw cannotRollBack('This query closes the cursor that keeps the test from committing');
    }
    this.mayHaveWritten ||= !request.reads;
    this.test.mayDefer ||= mentions(all, /^(?:create|alter|drop)$/);

    const changes = settingChanges(request.commands, inner, request.parameters);
    let work: Work = request.send;
    const around = (wrapper: (send: Work) => Promise<unknown>): void => {
      const send = work;
      work = () => wrapper(send);
    };
    if (takesOnlyLocks(request)) around((send) => withSessionLocks(this.test, this.locks, send));
    const readOnly = request.readOnly || this.readOnly;
    if (readOnly || changes.has('transaction_read_only') || changes.has('transaction'))
      around((send) => this.withOwnAccessMode(readOnly, send));
    if (mentions(all, /^setval$/))
      around((send) => withoutRewinding(this.test, mentions(inner, /^setval$/), send));
    if (mentions(all, /^(?:cursor|open)$/)) around((send) => this.watchingCursors(send));
    if (mentions(all, /^(?:temp|temporary|pg_temp)$/)) around((send) => this.watchingTables(all, send));

    await settings.apply(this.own);
    const changed = await settings.watch(this.own, changes);
    const result = await work();
    this.own = await changed();
    return result;
  }

  repeat({ send }: Request): Work {
    const { own } = this;
    return () => this.test.settings.apply(own).then(() => send());
  }

  snapshot(): () => void {
    const { own, droppedTables, readOnly } = this;
    return () => Object.assign(this, { own, droppedTables, readOnly });
  }

  commit(alone: boolean): Work | undefined {
    const { run, settings, emptiedTables, mayDefer } = this.test;
    // The checks that wait for a commit cannot be told apart by transaction, so the last one to commit runs them all.
    const checks = alone && this.mayHaveWritten && mayDefer;
    // While another transaction is open, the rows in a table that commits empty may be its rows.
    const actions = new Map<string, CommitAction>([
      ...(alone ? [...emptiedTables] : []).map((name) => [name, 'delete'] as const),
      ...this.droppedTables.map((name) => [name, 'drop'] as const),
    ]);
    if (!checks && actions.size === 0 && this.cursors.length === 0) return undefined;
    return async () => {
      await settings.apply(this.own);
      if (checks) await fireDeferred(run);
      if (this.cursors.length > 0)
        await this.closeCursors((await this.openCursors()).filter((name) => this.cursors.includes(name)));
      if (actions.size > 0) await runCommitActions(run, actions);
    };
  }

  end(committed: boolean): Work | undefined {
    const { run, settings } = this.test;
    if (committed) settings.commit(this.own);
    if (this.own.size === 0 && this.locks.length === 0) return undefined;
    return async () => {
      await settings.apply(NO_SETTINGS);
      await releaseLocks(run, this.locks);
    };
  }

  /** A transaction cannot be made writable again, but releasing a savepoint restores its mode. */
  private withOwnAccessMode(readOnly: boolean, send: Work): Promise<unknown> {
    const { run, withSavepoint } = this.test;
    return withSavepoint(async () => {
      if (readOnly) await run('SET TRANSACTION READ ONLY');
      const result = await send();
      if (!readOnly)
        this.readOnly =
          (await run(`SELECT WHERE current_setting('transaction_read_only')::boolean`)).length > 0;
      return result;
    });
  }

  private async watchingTables(commands: readonly Command[], send: Work): Promise<unknown> {
    const { run, emptiedTables } = this.test;
    const before = await temporaryTables(run);
    const result = await send();
    const hasActions = commands.some((command) => commitActionOf(command) !== undefined);
    for (const name of (await temporaryTables(run)).filter((each) => !before.includes(each))) {
      const action = hasActions ? commitActionFor(name, commands) : undefined;
      if (action === 'delete') emptiedTables.add(name);
      else emptiedTables.delete(name);
      const others = this.droppedTables.filter((each) => each !== name);
      this.droppedTables = action === 'drop' ? [...others, name] : others;
    }
    return result;
  }

  private async watchingCursors(send: Work): Promise<unknown> {
    const before = await this.openCursors();
    const result = await send();
    const opened = (await this.openCursors('NOT is_holdable')).filter((name) => !before.includes(name));
    this.cursors = [...this.cursors, ...opened];
    return result;
  }

  private async openCursors(condition = 'TRUE'): Promise<string[]> {
    const rows = await this.test.run<{ name: string }>(`SELECT name FROM pg_cursors WHERE ${condition}`);
    return rows.map(({ name }) => name).filter((name) => name !== '' && name !== this.test.id);
  }

  private async closeCursors(names: readonly string[]): Promise<void> {
    if (names.length > 0) await this.test.run(names.map((name) => `CLOSE ${doubleQuoted(name)}`).join('; '));
  }
}
