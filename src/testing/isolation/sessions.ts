import {
  cannotRollBack,
  type Emulation,
  type IsolationRules,
  type Request,
  type RunSql,
  type TransactionEmulation,
  type Work,
} from '../../dialects/isolation';
import type { TransactionScope } from './call-context';
import type { Savepoint, SavepointJournal } from './journal';
import type { Statement } from './statement';

/** A query, but for what depends on the session that sends it. Gathering it may take queries, or refuse it. */
export type PendingRequest = Pick<Request, 'send'> & {
  readonly gather: () => Promise<Omit<Request, 'autocommit' | 'readOnly' | 'reads' | 'send'>>;
};

/** A transaction of the application, which has no name, or one of its savepoints. */
interface Level {
  readonly name?: string;
  readonly mark: Savepoint;
  /** Puts back what the session had when the level began. */
  readonly restore: () => void;
}

/** What the application takes for a connection of its own. */
export interface Session {
  readonly levels: Level[];
  transaction?: TransactionEmulation;
  /** A statement failed in its transaction, on a database where that ends it. */
  aborted: boolean;
  /** Its transaction has kept others waiting for too long, and no longer holds them back. */
  idle?: boolean;
  /** The access mode of its transaction, or else of the next one. */
  readOnly?: boolean;
  readOnlyByDefault?: boolean;
  /** Autocommit is off, so any statement begins a transaction. */
  manualCommit?: boolean;
}

/** Acts out the transactions of many connections with savepoints on one. */
export class Sessions {
  /** Those with a transaction, oldest first. */
  private readonly open: Session[] = [];
  private readonly byOwner = new WeakMap<object, Session>();
  private readonly abandoned: Session[] = [];

  constructor(
    private readonly journal: SavepointJournal,
    private readonly run: RunSql,
    private readonly rules: IsolationRules,
    private readonly emulation: Emulation,
  ) {}

  /** The owner is a query runner, or a connection of the driver. */
  of(owner: object): Session {
    const session = this.byOwner.get(owner) ?? this.abandoned.pop() ?? { levels: [], aborted: false };
    this.byOwner.set(owner, session);
    return session;
  }

  /** The transaction to wait for. They run one after another, but code inside one never waits for it. */
  blockerOf(session: Session, inside: readonly TransactionScope[]): Session | undefined {
    const newest = this.open.at(-1);
    if (!newest || newest.idle || session.transaction) return undefined;
    return inside.some(({ runner }) => this.byOwner.get(runner) === newest) ? undefined : newest;
  }

  /** As in a pool, a connection that is released in a transaction or a mode goes to the next runner. */
  release(owner: object): void {
    const session = this.byOwner.get(owner);
    this.byOwner.delete(owner);
    if (session?.transaction || session?.readOnly || session?.readOnlyByDefault || session?.manualCommit)
      this.abandoned.push(session);
  }

  /** Returns undefined for a statement that was acted out, and not sent. */
  async execute(session: Session, statement: Statement, request: PendingRequest): Promise<unknown> {
    switch (statement.kind) {
      case 'read':
      case 'write':
        if (session.manualCommit && !session.transaction) await this.push(session);
        return this.send(session, statement.kind, request);
      case 'refused':
        throw cannotRollBack(statement.why);
      case 'transaction mode':
        if (this.rules.setsNextTransaction ? session.transaction : session.aborted)
          return this.sendForError(session, request);
        if (this.rules.setsNextTransaction || session.transaction)
          session.readOnly = statement.readOnly ?? session.readOnly;
        return undefined;
      case 'session mode': {
        const result = await this.send(session, 'write', request);
        session.readOnlyByDefault = statement.readOnly ?? session.readOnlyByDefault;
        return result;
      }
      case 'autocommit':
        if (statement.on && session.manualCommit) await this.finish(session, true);
        session.manualCommit = !statement.on;
        return undefined;
      case 'begin':
        if (this.rules.beginCommits) await this.finish(session, true);
        session.readOnly = statement.readOnly ?? session.readOnly;
        return session.transaction ? undefined : this.push(session);
      case 'commit':
      case 'rollback': {
        const { readOnly, transaction } = session;
        await this.finish(session, statement.kind === 'commit' && !session.aborted);
        if (!statement.chain || !transaction) return undefined;
        session.readOnly = readOnly;
        return this.push(session);
      }
      case 'savepoint':
        if (session.manualCommit && !session.transaction) await this.push(session);
        return session.aborted ? this.sendForError(session, request) : this.push(session, statement.name);
      case 'release':
      case 'rollback to': {
        const index = session.levels.findLastIndex(({ name }) => name === statement.name);
        const level = session.levels[index];
        if (!level || (session.aborted && statement.kind === 'release'))
          return this.sendForError(session, request);
        if (statement.kind === 'release') {
          // On SQLite a savepoint can stand for a transaction.
          if (index === 0) return this.finish(session, true);
          session.levels.length = index;
          return undefined;
        }
        await this.journal.undo(level.mark);
        level.restore();
        session.aborted = false;
        session.levels.length = index + 1;
        return undefined;
      }
    }
  }

  /** Sends a statement that is expected to fail, for the sake of the database's own error. */
  private sendForError(session: Session, { send }: PendingRequest): Promise<unknown> {
    return this.attempt(session, async () => {
      // Aborts the real transaction for a moment, so that the database answers as it would have.
      if (session.aborted) await this.run('SELECT 1 / 0').catch(() => undefined);
      return send();
    });
  }

  private async send(session: Session, kind: 'read' | 'write', pending: PendingRequest): Promise<unknown> {
    if (session.aborted) return this.sendForError(session, pending);
    const single = session.transaction === undefined;
    const transaction = session.transaction ?? this.emulation.begin();
    const readOnly = (single ? (session.readOnly ?? session.readOnlyByDefault) : session.readOnly) === true;
    if (single) session.readOnly = undefined;
    const done: Work[] = [];
    let committed = false;
    try {
      const result = await this.attempt(session, async () => {
        const request = {
          ...(await pending.gather()),
          send: pending.send,
          readOnly,
          reads: kind === 'read',
          autocommit: single,
        };
        const again = transaction.repeat(request);
        const answer = await transaction.run(request);
        const commit = single ? transaction.commit?.(this.open.length === 0) : undefined;
        await commit?.();
        // A view may call a function that writes.
        if (!request.reads || request.storedCode.length > 0) done.push(again);
        if (commit) done.push(commit);
        return answer;
      });
      for (const work of done) this.journal.wrote(session, work);
      committed = true;
      return result;
    } finally {
      if (single) await this.end(transaction, committed);
    }
  }

  private async attempt(session: Session, work: Work): Promise<unknown> {
    try {
      return await this.journal.attempt(work);
    } catch (error) {
      const inTransaction = session.transaction !== undefined;
      session.aborted = inTransaction && this.rules.aborts === true;
      const why = this.rules.needsCommit(error, inTransaction);
      throw why === undefined ? error : cannotRollBack(why, error);
    }
  }

  private async end(transaction: TransactionEmulation, committed: boolean): Promise<void> {
    const work = transaction.end?.(committed);
    if (work && !this.journal.broken) await this.journal.attempt(work);
  }

  private async push(session: Session, name?: string): Promise<void> {
    const mark = await this.journal.mark(session);
    if (!session.transaction) {
      session.transaction = this.emulation.begin();
      session.readOnly ??= session.readOnlyByDefault;
      this.open.push(session);
    }
    const { readOnly } = session;
    const forget = session.transaction.snapshot?.();
    const restore = (): void => {
      session.readOnly = readOnly;
      forget?.();
    };
    session.levels.push({ name, mark, restore });
  }

  private async finish(session: Session, commit: boolean): Promise<void> {
    const { transaction, levels } = session;
    if (!transaction || !levels[0]) return;
    let committed = false;
    try {
      const work = commit ? transaction.commit?.(this.open.length === 1) : undefined;
      if (work) await this.journal.attempt(work).then(() => this.journal.wrote(session, work));
      committed = commit;
    } finally {
      if (!committed) await this.journal.undo(levels[0].mark);
      levels.length = 0;
      session.transaction = session.readOnly = undefined;
      session.aborted = session.idle = false;
      this.open.splice(this.open.indexOf(session), 1);
      if (this.open.length === 0) await this.journal.settle();
      await this.end(transaction, committed);
    }
  }
}
