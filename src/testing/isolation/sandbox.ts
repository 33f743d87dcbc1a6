import type { DataSource, QueryRunner } from 'typeorm';
import { endsWithin, nextEventLoopTurn, realNow } from '../../database/real-timers';
import { commandsOf, type Command } from '../../dialects/commands';
import type { Dialect } from '../../dialects/dialect';
import { cannotRollBack, type Emulation, type IsolationRules } from '../../dialects/isolation';
import { usePrivateCache, type PrivateCache } from '../../typeorm/query-cache';
import type { QueryRequest } from '../../typeorm/query-hooks';
import { wrap } from '../../typeorm/wrap';
import { callContext, refuseWorkOfEndedTest } from './call-context';
import { SandboxConnection } from './connection';
import { SavepointJournal } from './journal';
import { Sessions, type PendingRequest } from './sessions';
import { classify } from './statement';
import { StatementQueue } from './statement-queue';
import { StoredCode } from './stored-code';

const START = 'scenarios_test';
/** How long, in milliseconds, queries that a test did not await get to finish. */
const DRAIN_TIMEOUT_MS = 250;
/** How long, in milliseconds, a statement gets to stop once it is cancelled, before its connection is closed. */
const CANCEL_TIMEOUT_MS = 2000;

/** All that happens between two resets. */
interface TestScope {
  readonly journal: SavepointJournal;
  readonly sessions: Sessions;
  readonly emulation: Emulation;
  over: boolean;
  /** The application has used a synchronous driver itself, where we see no statement fail. */
  unwatched: boolean;
}

/** One connection in a transaction that is never committed. All the application's queries run on it. */
export class Sandbox {
  private readonly queue = new StatementQueue();
  private test: TestScope | undefined;
  private filled = false;
  private loading = false;
  /** It knows the session as it was before any test, so each connection has its own. */
  private emulated: { readonly raw: object; readonly emulation: Emulation } | undefined;

  private constructor(
    readonly connection: SandboxConnection,
    private readonly rules: IsolationRules,
    private readonly storedCode: StoredCode,
    private readonly cache: PrivateCache,
  ) {
    wrap(this.runner, 'query', (_, real, [sql]) => {
      if (this.loading) storedCode.noteLoad(String(sql));
      return real();
    });
  }

  /** The connection is to `host`'s database, which may be another than the application's. */
  static async open(dataSource: DataSource, dialect: Dialect, host = dataSource): Promise<Sandbox> {
    const rules = dialect.isolation;
    const connection = new SandboxConnection(dataSource, host, rules);
    let sandbox: Sandbox | undefined;
    try {
      await connection.connect();
      const storedCode = await StoredCode.read(connection.runner, rules);
      sandbox = new Sandbox(connection, rules, storedCode, usePrivateCache(dataSource));
      await sandbox.load(() => Promise.resolve());
      sandbox.filled = false;
      return sandbox;
    } catch (error) {
      await (sandbox?.close() ?? connection.release());
      throw error;
    }
  }

  /** For the fixture's own reads and writes. */
  get runner(): QueryRunner {
    return this.connection.runner;
  }

  /** Starts again from the real database. What `fill` writes stays until the next load; if it fails, nothing does. */
  load<Result>(fill: (runner: QueryRunner) => Promise<Result>): Promise<Result> {
    return this.betweenTests(async () => {
      await this.endTest();
      try {
        const result = await this.begin(fill);
        this.filled = true;
        return result;
      } catch (error) {
        await this.begin(() => Promise.resolve()).catch(() => undefined);
        throw error;
      }
    });
  }

  /** Undoes all since the load. Returns false if that cannot be done, and another load is needed. */
  reset(): Promise<boolean> {
    return this.betweenTests(async () => {
      const { test } = this;
      if (!this.filled || !test || !(await this.endTest())) return false;
      this.startTest(test.emulation);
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

  close(): Promise<void> {
    this.cache.restore();
    return this.betweenTests(async () => {
      await this.endTest();
      await this.connection.release();
    });
  }

  released(runner: QueryRunner): void {
    this.test?.sessions.release(runner);
  }

  async query(runner: QueryRunner, [sql, parameters, structured]: QueryRequest): Promise<unknown> {
    const query = this.runner.query.bind(this.runner) as (...request: QueryRequest) => Promise<unknown>;
    const result = await this.execute(runner, sql, parameters, (text) => query(text, parameters, structured));
    return result ?? (structured ? { raw: [], records: [] } : []);
  }

  /** Calls `send` in the query's turn, unless the query is refused or acted out. `owner` tells whose session it is. */
  async execute(
    owner: object,
    sql: string,
    parameters: unknown,
    send: (sql: string) => Promise<unknown>,
  ): Promise<unknown> {
    const { inside = [] } = callContext();
    while (this.queue.busy && (!this.test || this.test.over)) await this.queue.pause();
    const { test, rules, connection } = this;
    if (!test) throw cannotRollBack('The database could not start a transaction');
    const { journal, sessions } = test;
    const session = sessions.of(owner);
    const canRun = (): boolean => test.over || !sessions.blockerOf(session, inside);
    return this.queue.take(async () => {
      refuseWorkOfEndedTest();
      if (test.over) throw new Error('The test ended while this query was waiting for its turn.');
      if (test.unwatched) await journal.checkAlive();
      if (journal.broken) throw journal.broken;
      // The queue released this statement because the blocking transaction sat idle. Stop waiting for that one.
      const blocker = sessions.blockerOf(session, inside);
      if (blocker) blocker.idle = true;
      const text = rules.interpolate?.(connection.raw, sql, parameters) ?? sql;
      const commands = await this.commandsOf(text);
      const request: PendingRequest = {
        send: (other = sql) => send(other),
        gather: async () => ({
          sql: text,
          commands,
          parameters: Array.isArray(parameters) ? parameters : [],
          storedCode: await this.storedCode.admit(text, commands),
        }),
      };
      return sessions.execute(session, classify(commands, rules.outlines), request);
    }, canRun);
  }

  /** Throws unless this SQL can go straight to a synchronous driver. */
  admit(sql: string): void {
    const { test, rules } = this;
    const commands = commandsOf(sql, rules.lexicon());
    const { kind } = classify(commands, rules.outlines);
    // TypeORM itself asks sql.js for each generated id in this way.
    if (kind === 'read') return;
    if (!test || test.over) throw new Error('The driver was used between two tests.');
    if (rules.isLostAtOnce?.(this.connection.raw)) test.journal.lose(undefined);
    if (test.journal.broken) throw test.journal.broken;
    if (kind === 'begin' || kind === 'commit' || kind === 'rollback' || kind === 'refused')
      throw cannotRollBack("A transaction command was sent on the driver's own connection");
    test.emulation.admit?.(commands);
    test.unwatched = true;
  }

  /** Where a text ends can depend on a setting of the session, but only if a backslash comes before a quote. */
  private async commandsOf(sql: string): Promise<Command[]> {
    const { rules, connection } = this;
    const question = /\\['"]/.test(sql) ? rules.findBackslashEscapes : undefined;
    const escapes = question === undefined ? undefined : (await connection.run(question)).length > 0;
    return commandsOf(sql, rules.lexicon(escapes));
  }

  private async begin<Result>(fill: (runner: QueryRunner) => Promise<Result>): Promise<Result> {
    const { connection, storedCode } = this;
    this.filled = false;
    await connection.begin();
    if (this.emulated?.raw !== connection.raw) {
      const { run, id, raw } = connection;
      const writtenTables = storedCode.writtenTables.bind(storedCode);
      const withSavepoint = connection.withSavepoint.bind(connection);
      this.emulated = { raw, emulation: await this.rules.emulate({ run, withSavepoint, id, writtenTables }) };
    }
    const { emulation } = this.emulated;
    storedCode.startLoad();
    this.loading = true;
    const result = await fill(this.runner).finally(() => (this.loading = false));
    await emulation.loaded?.();
    await connection.run(`SAVEPOINT ${START}`);
    this.startTest(emulation);
    return result;
  }

  private startTest(emulation: Emulation): void {
    const { run } = this.connection;
    const journal = new SavepointJournal(run, this.rules, START);
    const sessions = new Sessions(journal, run, this.rules, emulation);
    this.storedCode.startTest();
    this.cache.clear();
    this.test = { journal, sessions, emulation, over: false, unwatched: false };
  }

  /** Removes every trace of the current test. Returns whether the state is still loaded. */
  private async endTest(): Promise<boolean> {
    const { test, connection } = this;
    if (!test) return false;
    this.test = undefined;
    const succeeds = (work: Promise<unknown>): Promise<boolean> =>
      work.then(
        (result) => result !== false,
        () => false,
      );
    const mayBeLoaded = connection.inTransaction && !test.journal.broken;
    const isLoaded = mayBeLoaded && (await succeeds(connection.run(`ROLLBACK TO SAVEPOINT ${START}`)));
    if ((await succeeds(test.emulation.endTest())) && isLoaded) return true;
    await connection.rollback();
    await connection.discard();
    return false;
  }

  /** Ends the current test, stops a statement that is still running, and gives `work` the connection. */
  private async betweenTests<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.test) this.test.over = true;
    if (this.queue.busy && !(await endsWithin(this.queue.pause(), DRAIN_TIMEOUT_MS)) && this.test?.over) {
      const stopped = this.queue.pause();
      await this.connection.cancel();
      // A cursor that the test left open holds the connection without running anything.
      if (!(await endsWithin(stopped, CANCEL_TIMEOUT_MS))) await this.connection.discard();
    }
    return this.queue.take(work);
  }
}
