import { randomBytes } from 'node:crypto';
import type { DataSource, QueryRunner } from 'typeorm';
import { endsWithin, nextTurn, now } from '../../database/real-time';
import type { Dialect } from '../../model/schema';
import { cannotRollBack, ENGINES, type Engine } from './engines';
import { directRunner, type Query } from './intercept';
import { Journal } from './journal';
import { origin, refuseStrayWork } from './origin';
import { Sessions } from './sessions';
import { classify } from './statement';
import { Turns } from './turns';

const START = 'scenarios_test';
/** How long, in milliseconds, queries that a test did not await get to finish. */
const GRACE = 250;

/** All that happens between two resets. */
interface Round {
  readonly journal: Journal;
  readonly sessions: Sessions;
  over: boolean;
}

/** One connection in a transaction that is never committed. All the application's queries run on it. */
export class Sandbox {
  private readonly id = `scenarios_${randomBytes(8).toString('hex')}`;
  private readonly turns = new Turns();
  private readonly run = (sql: string): Promise<unknown> => this.runner.query(sql);
  private round: Round | undefined;
  private inTransaction = false;
  private filled = false;
  private hasDeferred = false;
  private connectionId: number | undefined;

  private constructor(
    /** For the fixture's own reads and writes. */
    readonly runner: QueryRunner,
    private readonly connected: QueryRunner,
    private readonly host: DataSource,
    private readonly engine: Engine,
  ) {}

  /** The connection is to `host`'s database, which may be another than the application's. */
  static async open(dataSource: DataSource, dialect: Dialect, host = dataSource): Promise<Sandbox> {
    const connected = directRunner(host);
    const connection: unknown = await connected.connect();
    const runner = Object.assign(directRunner(dataSource), {
      connect: () => Promise.resolve(connection),
      isTransactionActive: true,
      transactionDepth: 1,
    });
    const engine = ENGINES[dialect];
    const sandbox = new Sandbox(runner, connected, host, engine);
    const ask = async (sql?: string): Promise<{ id?: number }[]> => (sql ? runner.query(sql) : []);
    sandbox.hasDeferred = (await ask(engine.findDeferred)).length > 0;
    sandbox.connectionId = (await ask(engine.cancel?.identify))[0]?.id;
    await sandbox.load(() => Promise.resolve());
    sandbox.filled = false;
    return sandbox;
  }

  /** Starts again from the real database. What `fill` writes stays until the next load; if it fails, nothing does. */
  load<Result>(fill: (runner: QueryRunner) => Promise<Result>): Promise<Result> {
    return this.between(async () => {
      await this.begin();
      try {
        const result = await fill(this.runner);
        this.filled = true;
        return result;
      } catch (error) {
        await this.begin();
        throw error;
      } finally {
        await this.run(`SAVEPOINT ${START}`);
        this.startRound();
      }
    });
  }

  /** Undoes all since the load. Returns false if that cannot be done, and another load is needed. */
  reset(): Promise<boolean> {
    return this.between(async () => {
      if (!this.filled || !this.round || this.round.journal.broken) return false;
      try {
        if (this.round.journal.dirty) await this.run(`ROLLBACK TO SAVEPOINT ${START}`);
      } catch {
        return false;
      }
      this.startRound();
      return true;
    });
  }

  /** Lets queries that nobody awaited come to an end, if they do so soon. */
  async drain(grace = GRACE): Promise<void> {
    const deadline = now() + grace;
    await nextTurn();
    while (this.turns.busy && now() < deadline) {
      await endsWithin(this.turns.pause(), deadline - now());
      await nextTurn();
    }
  }

  async close(): Promise<void> {
    await this.between(() => this.rollback());
    if (!this.engine.oneConnection) await this.connected.release();
  }

  released(runner: QueryRunner): void {
    this.round?.sessions.release(runner);
  }

  async query(runner: QueryRunner, [sql, parameters, structured]: Parameters<Query>): Promise<unknown> {
    const { inside = [] } = origin();
    const query = this.runner.query.bind(this.runner) as Query;
    const send = (): Promise<unknown> => query(this.engine.rewrite?.(sql) ?? sql, parameters, structured);
    while (this.turns.busy && (!this.round || this.round.over)) await this.turns.pause();
    const { round } = this;
    if (!round) throw cannotRollBack('The database could not start a transaction');
    const session = round.sessions.of(runner);
    const mayGo = (): boolean => round.over || !round.sessions.blockerOf(session, inside);
    const execute = async (): Promise<unknown> => {
      refuseStrayWork();
      if (round.over) throw new Error('The test ended while this query was waiting for its turn.');
      if (round.journal.broken) throw round.journal.broken;
      // It has gone out of turn, so that transaction is waiting for something else.
      const blocker = round.sessions.blockerOf(session, inside);
      if (blocker) blocker.idle = true;
      return round.sessions.execute(session, classify(sql), send);
    };
    const result = await this.turns.take(execute, mayGo);
    return result ?? (structured ? { raw: [], records: [] } : []);
  }

  private startRound(): void {
    const journal = new Journal(this.run, this.engine, START);
    const sessions = new Sessions(journal, this.run, this.engine, this.hasDeferred);
    this.round = { journal, sessions, over: false };
  }

  /** Ends the round, stops a statement that is still running, and gives `work` the connection. */
  private async between<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.round) this.round.over = true;
    if (this.turns.busy && !(await endsWithin(this.turns.pause(), GRACE))) await this.cancel();
    return this.turns.take(work);
  }

  private async cancel(): Promise<void> {
    if (!this.engine.cancel || this.connectionId === undefined) return;
    const other = directRunner(this.host);
    const stopping = other.query(this.engine.cancel.stop(this.connectionId)).finally(() => other.release());
    await endsWithin(stopping, GRACE);
  }

  private async begin(): Promise<void> {
    await this.rollback();
    for (const sql of this.engine.begin(this.id)) await this.run(sql);
    this.inTransaction = true;
  }

  private async rollback(): Promise<void> {
    this.round = undefined;
    this.filled = false;
    if (!this.inTransaction) return;
    this.inTransaction = false;
    // These fail only if the database has rolled the transaction back by itself.
    for (const sql of this.engine.rollback(this.id)) await this.run(sql).catch(() => undefined);
  }
}
