import { randomBytes } from 'node:crypto';
import type { DataSource, QueryRunner } from 'typeorm';
import { endsWithin, nextEventLoopTurn, realNow } from '../../database/real-timers';
import type { Dialect } from '../../dialects/dialect';
import { cannotRollBack, type IsolationRules } from '../../dialects/isolation';
import type { QueryRequest } from '../../typeorm/query-hooks';
import { directRunner } from '../../typeorm/runners';
import { SavepointJournal } from './journal';
import { callContext, refuseWorkOfEndedTest } from './call-context';
import { Sessions } from './sessions';
import { classify } from './statement';
import { StatementQueue } from './statement-queue';

const START = 'scenarios_test';
/** How long, in milliseconds, queries that a test did not await get to finish. */
const DRAIN_TIMEOUT_MS = 250;

/** All that happens between two resets. */
interface TestScope {
  readonly journal: SavepointJournal;
  readonly sessions: Sessions;
  over: boolean;
}

/** One connection in a transaction that is never committed. All the application's queries run on it. */
export class Sandbox {
  private readonly id = `scenarios_${randomBytes(8).toString('hex')}`;
  private readonly queue = new StatementQueue();
  private readonly run = (sql: string): Promise<unknown> => this.runner.query(sql);
  private test: TestScope | undefined;
  private inTransaction = false;
  private filled = false;
  private hasDeferred = false;
  private connectionId: number | undefined;

  private constructor(
    /** For the fixture's own reads and writes. */
    readonly runner: QueryRunner,
    private readonly connected: QueryRunner,
    private readonly host: DataSource,
    private readonly rules: IsolationRules,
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
    const rules = dialect.isolation;
    const sandbox = new Sandbox(runner, connected, host, rules);
    const ask = async (sql?: string): Promise<{ id?: number }[]> => (sql ? runner.query(sql) : []);
    sandbox.hasDeferred = (await ask(rules.findDeferred)).length > 0;
    sandbox.connectionId = (await ask(rules.cancel?.identify))[0]?.id;
    await sandbox.load(() => Promise.resolve());
    sandbox.filled = false;
    return sandbox;
  }

  /** Starts again from the real database. What `fill` writes stays until the next load; if it fails, nothing does. */
  load<Result>(fill: (runner: QueryRunner) => Promise<Result>): Promise<Result> {
    return this.betweenTests(async () => {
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
        this.startTest();
      }
    });
  }

  /** Undoes all since the load. Returns false if that cannot be done, and another load is needed. */
  reset(): Promise<boolean> {
    return this.betweenTests(async () => {
      if (!this.filled || !this.test || this.test.journal.broken) return false;
      try {
        if (this.test.journal.dirty) await this.run(`ROLLBACK TO SAVEPOINT ${START}`);
      } catch {
        return false;
      }
      this.startTest();
      return true;
    });
  }

  /** Lets queries that nobody awaited come to an end, if they do so soon. */
  async drain(timeout = DRAIN_TIMEOUT_MS): Promise<void> {
    const deadline = realNow() + timeout;
    await nextEventLoopTurn();
    while (this.queue.busy && realNow() < deadline) {
      await endsWithin(this.queue.pause(), deadline - realNow());
      await nextEventLoopTurn();
    }
  }

  async close(): Promise<void> {
    await this.betweenTests(() => this.rollback());
    if (!this.rules.oneConnection) await this.connected.release();
  }

  released(runner: QueryRunner): void {
    this.test?.sessions.release(runner);
  }

  async query(runner: QueryRunner, [sql, parameters, structured]: QueryRequest): Promise<unknown> {
    const { inside = [] } = callContext();
    const query = this.runner.query.bind(this.runner) as (...request: QueryRequest) => Promise<unknown>;
    const send = (): Promise<unknown> => query(this.rules.rewrite?.(sql) ?? sql, parameters, structured);
    while (this.queue.busy && (!this.test || this.test.over)) await this.queue.pause();
    const { test: round } = this;
    if (!round) throw cannotRollBack('The database could not start a transaction');
    const session = round.sessions.of(runner);
    const canRun = (): boolean => round.over || !round.sessions.blockerOf(session, inside);
    const execute = async (): Promise<unknown> => {
      refuseWorkOfEndedTest();
      if (round.over) throw new Error('The test ended while this query was waiting for its turn.');
      if (round.journal.broken) throw round.journal.broken;
      // The queue released this statement because the blocking transaction sat idle. Stop waiting for that one.
      const blocker = round.sessions.blockerOf(session, inside);
      if (blocker) blocker.idle = true;
      return round.sessions.execute(session, classify(sql), send);
    };
    const result = await this.queue.take(execute, canRun);
    return result ?? (structured ? { raw: [], records: [] } : []);
  }

  private startTest(): void {
    const journal = new SavepointJournal(this.run, this.rules, START);
    const sessions = new Sessions(journal, this.run, this.rules, this.hasDeferred);
    this.test = { journal, sessions, over: false };
  }

  /** Ends the current test, stops a statement that is still running, and gives `work` the connection. */
  private async betweenTests<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.test) this.test.over = true;
    if (this.queue.busy && !(await endsWithin(this.queue.pause(), DRAIN_TIMEOUT_MS))) await this.cancel();
    return this.queue.take(work);
  }

  private async cancel(): Promise<void> {
    if (!this.rules.cancel || this.connectionId === undefined) return;
    const other = directRunner(this.host);
    const stopping = other.query(this.rules.cancel.stop(this.connectionId)).finally(() => other.release());
    await endsWithin(stopping, DRAIN_TIMEOUT_MS);
  }

  private async begin(): Promise<void> {
    await this.rollback();
    for (const sql of this.rules.begin(this.id)) await this.run(sql);
    this.inTransaction = true;
  }

  private async rollback(): Promise<void> {
    this.test = undefined;
    this.filled = false;
    if (!this.inTransaction) return;
    this.inTransaction = false;
    // These fail only if the database has rolled the transaction back by itself.
    for (const sql of this.rules.rollback(this.id)) await this.run(sql).catch(() => undefined);
  }
}
