import { randomBytes } from 'node:crypto';
import type { DataSource, QueryRunner } from 'typeorm';
import { endsWithin } from '../../database/real-timers';
import { attempt } from '../../database/transaction';
import type { IsolationRules, RunSql } from '../../dialects/isolation';
import { directRunner, runnerInTransaction } from '../../typeorm/runners';

/** How long, in milliseconds, the server gets to stop a statement or to close a connection. */
const SERVER_TIMEOUT_MS = 2000;

/** A connection that is taken from the pool. */
interface Lease {
  readonly runner: QueryRunner;
  readonly raw: object;
  /** By which another connection can stop its statement. */
  serverId?: number;
}

/** The one real connection and its transaction. A connection that is lost or unfit for the pool is replaced. */
export class SandboxConnection {
  readonly id = `scenarios_${randomBytes(8).toString('hex')}`;
  /** Its queries go to whichever connection is the current one. */
  readonly runner: QueryRunner;
  readonly run: RunSql = (sql) => this.runner.query(sql);
  inTransaction = false;
  /** Whether it is waiting for the pool. */
  connecting = false;
  private lease: Lease | undefined;

  /** The connection is to `host`'s database, which may be another than the application's. */
  constructor(
    dataSource: DataSource,
    private readonly host: DataSource,
    private readonly rules: IsolationRules,
  ) {
    this.runner = runnerInTransaction(dataSource, () => this.raw);
  }

  /** The driver's own object. */
  get raw(): object {
    if (!this.lease) throw new Error('The connection that held the test is closed.');
    return this.lease.raw;
  }

  async withSavepoint<Result>(work: () => Promise<Result>, success?: 'keep' | 'undo'): Promise<Result> {
    const outcome = await attempt(this.runner, work, success);
    if ('error' in outcome) throw outcome.error;
    return outcome.result;
  }

  /** Does nothing if it is connected. */
  async connect(): Promise<void> {
    if (this.lease) return;
    const runner = directRunner(this.host);
    this.connecting = true;
    const raw = (await runner.connect().finally(() => (this.connecting = false))) as object;
    const lease: Lease = (this.lease = { runner, raw });
    if (this.rules.cancel)
      lease.serverId = (await this.run<{ id: number }>(this.rules.cancel.identify))[0]?.id;
  }

  private async tryToRun(sql: string | undefined): Promise<void> {
    if (sql !== undefined) await this.run(sql).catch(() => undefined);
  }

  /** Rolls back, and starts a new transaction. */
  async begin(): Promise<void> {
    await this.rollback();
    const start = async (): Promise<void> => {
      await this.connect();
      await this.tryToRun(this.rules.optionalSetting?.set);
      this.inTransaction = true;
      for (const sql of this.rules.begin(this.id)) await this.run(sql);
    };
    await start().catch(async (error: unknown) => {
      this.inTransaction = false;
      if (!this.rules.discard) throw error;
      // The connection may have been lost while it was idle.
      await this.discard();
      await start();
    });
  }

  async rollback(): Promise<void> {
    if (!this.inTransaction) return;
    this.inTransaction = false;
    try {
      for (const sql of this.rules.rollback(this.id)) await this.run(sql);
      await this.tryToRun(this.rules.optionalSetting?.reset);
    } catch {
      // The database has rolled back by itself, or does so when the connection closes.
      await this.discard();
    }
  }

  /** For SQLite, when the application is about to use the connection and cannot be made to wait. */
  rollBackAtOnce(): void {
    if (this.inTransaction) this.rules.rollBackAtOnce?.(this.raw);
    this.inTransaction = false;
  }

  /** Asks the server to stop the statement that is running. */
  async cancel(): Promise<void> {
    const id = this.lease?.serverId;
    if (!this.rules.cancel || id === undefined) return;
    const other = directRunner(this.host);
    const stopping = other.query(this.rules.cancel.stop(id)).finally(() => other.release());
    await endsWithin(stopping, SERVER_TIMEOUT_MS);
  }

  /** Closes the connection, unless it is the application's only one. `begin` takes another. */
  async discard(): Promise<void> {
    const { lease, rules } = this;
    if (!lease || !rules.discard) return;
    if (rules.releaseLocks) await endsWithin(this.run(rules.releaseLocks), SERVER_TIMEOUT_MS);
    this.lease = undefined;
    this.inTransaction = false;
    await endsWithin(rules.discard(lease.raw), SERVER_TIMEOUT_MS);
    await lease.runner.release();
  }

  async release(): Promise<void> {
    await this.rollback();
    const { lease } = this;
    this.lease = undefined;
    if (!this.rules.oneConnection) await lease?.runner.release();
  }
}
