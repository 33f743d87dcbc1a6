import { cannotRollBack, type IsolationRules, type RunSql } from '../../dialects/isolation';
import type { SavepointJournal, Savepoint } from './journal';
import type { TransactionScope } from './call-context';
import type { Statement } from './statement';

/** What the application takes for a connection of its own. */
export interface Session {
  /** Its transaction, which has no name, and then its savepoints. */
  readonly levels: { readonly name?: string; readonly mark: Savepoint }[];
  /** A statement failed in its transaction, on a database where that ends it. */
  aborted: boolean;
  /** Its transaction has kept others waiting for too long, and no longer holds them back. */
  idle?: boolean;
}

const CHECK_DEFERRED =
  'SAVEPOINT scenarios_commit; SET CONSTRAINTS ALL IMMEDIATE; ' +
  'ROLLBACK TO SAVEPOINT scenarios_commit; RELEASE SAVEPOINT scenarios_commit';

/** Acts out the transactions of many connections with savepoints on one. */
export class Sessions {
  /** Those with a transaction, oldest first. */
  private readonly open: Session[] = [];
  private readonly byRunner = new WeakMap<object, Session>();
  private readonly abandoned: Session[] = [];

  constructor(
    private readonly journal: SavepointJournal,
    private readonly run: RunSql,
    private readonly rules: IsolationRules,
    private readonly hasDeferred: boolean,
  ) {}

  of(runner: object): Session {
    const session = this.byRunner.get(runner) ?? this.abandoned.pop() ?? { levels: [], aborted: false };
    this.byRunner.set(runner, session);
    return session;
  }

  /** The transaction to wait for. They run one after another, but code inside one never waits for it. */
  blockerOf(session: Session, inside: readonly TransactionScope[]): Session | undefined {
    const newest = this.open.at(-1);
    if (!newest || newest.idle || session.levels.length > 0) return undefined;
    return inside.some(({ runner }) => this.byRunner.get(runner) === newest) ? undefined : newest;
  }

  /** As in a pool, a connection that is released in a transaction goes to the next runner. */
  release(runner: object): void {
    const session = this.byRunner.get(runner);
    this.byRunner.delete(runner);
    if (session && session.levels.length > 0) this.abandoned.push(session);
  }

  /** Returns undefined for a statement that was acted out, and not sent. */
  async execute(session: Session, statement: Statement, send: () => Promise<unknown>): Promise<unknown> {
    switch (statement.kind) {
      case 'read':
      case 'write':
        return this.send(session, statement.kind, send);
      case 'script':
        throw cannotRollBack('One query holds both a transaction command and more');
      case 'setting':
        return undefined;
      case 'begin':
        return session.levels.length === 0 ? this.push(session) : undefined;
      case 'commit':
      case 'rollback':
        return this.finish(session, statement.kind === 'commit' && !session.aborted);
      case 'savepoint':
        return session.aborted ? this.send(session, 'read', send) : this.push(session, statement.name);
      case 'release':
      case 'rollback to': {
        const index = session.levels.findLastIndex(({ name }) => name === statement.name);
        const level = session.levels[index];
        // Sent for the sake of the database's own error.
        if (!level || (session.aborted && statement.kind === 'release'))
          return this.send(session, 'read', send);
        if (statement.kind === 'release') return this.pop(session, index);
        await this.journal.undo(level.mark);
        session.aborted = false;
        return this.pop(session, index + 1);
      }
    }
  }

  private async send(
    session: Session,
    kind: 'read' | 'write',
    send: () => Promise<unknown>,
  ): Promise<unknown> {
    const inTransaction = session.levels.length > 0;
    try {
      const result = await this.journal.attempt(async () => {
        // Aborts the real transaction for a moment, so that the database answers as it would have.
        if (session.aborted) await this.run('SELECT 1 / 0').catch(() => undefined);
        const answer = await send();
        if (kind === 'write' && !inTransaction) await this.checkDeferred();
        return answer;
      });
      if (kind === 'write') this.journal.wrote(session, send);
      return result;
    } catch (error) {
      session.aborted = inTransaction && this.rules.aborts === true;
      if (!this.rules.refusedCommit?.(error as Error)) throw error;
      throw cannotRollBack('This statement would commit, as a change of schema does on MySQL', error);
    }
  }

  private async checkDeferred(): Promise<void> {
    if (this.hasDeferred && this.open.length <= 1) await this.run(CHECK_DEFERRED);
  }

  private async push(session: Session, name?: string): Promise<void> {
    session.levels.push({ name, mark: await this.journal.mark(session) });
    if (session.levels.length === 1) this.open.push(session);
  }

  private async pop(session: Session, keep: number): Promise<void> {
    session.levels.length = keep;
    if (keep > 0) return;
    session.aborted = session.idle = false;
    this.open.splice(this.open.indexOf(session), 1);
    if (this.open.length === 0) await this.journal.settle();
  }

  private async finish(session: Session, commit: boolean): Promise<void> {
    const [transaction] = session.levels;
    if (!transaction) return;
    let committed = false;
    try {
      if (commit && this.hasDeferred) await this.journal.attempt(() => this.checkDeferred());
      committed = commit;
    } finally {
      if (!committed) await this.journal.undo(transaction.mark);
      await this.pop(session, 0);
    }
  }
}
