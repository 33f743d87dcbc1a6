import type { StoredTable } from './catalog';
import type { Command, Lexicon } from './commands';

/** Sends SQL on the one real connection, and gives its rows. */
export type RunSql = <Row = unknown>(sql: string) => Promise<Row[]>;

export type Work = () => Promise<unknown>;

/** A query of the application that is no transaction command. */
export interface Request {
  readonly sql: string;
  readonly parameters: readonly unknown[];
  readonly commands: readonly Command[];
  /** The bodies of the routines, views and triggers that it may run. */
  readonly storedCode: readonly string[];
  /** It is certain to change nothing. */
  readonly reads: boolean;
  /** It is outside any transaction of the application, so it is committed at once. */
  readonly autocommit: boolean;
  /** Its transaction may not write. */
  readonly readOnly: boolean;
  /** Sends it, or other SQL in its place. */
  readonly send: (sql?: string) => Promise<unknown>;
}

/**
 * Gives a transaction of the application, which is only a savepoint, the start and end of a real one. A statement
 * outside any transaction gets one of its own.
 */
export interface TransactionEmulation {
  run(request: Request): Promise<unknown>;
  /** Call before `run`. Gives what sends the request again, after another transaction's rollback has undone it. */
  repeat(request: Request): Work;
  /** For a savepoint. Gives a function that forgets what came after it. */
  snapshot?(): () => void;
  /** What a commit would do, which may fail. `alone` says that no other transaction is open. */
  commit?(alone: boolean): Work | undefined;
  /** What is left to do after a commit or a rollback. */
  end?(committed: boolean): Work | undefined;
}

/** Makes one connection in one long transaction behave like the application's many. */
export interface Emulation {
  /** Ends the loading of a state as a commit would. */
  loaded?(): Promise<unknown>;
  begin(): TransactionEmulation;
  /** Hears of SQL that is about to go straight to a synchronous driver. May refuse it. */
  admit?(commands: readonly Command[]): void;
  /** Undoes what the test's rollback left. Returns false if only a new connection and a new load can. */
  endTest(): Promise<boolean>;
}

export interface EmulationContext {
  readonly run: RunSql;
  /** Does the work behind a savepoint. It is undone if it fails, or if `success` says so. */
  readonly withSavepoint: <Result>(work: () => Promise<Result>, success?: 'keep' | 'undo') => Promise<Result>;
  /** What `begin` was given. */
  readonly id: string;
  /** The tables that the state or the test may have written to. */
  readonly writtenTables: () => ReadonlySet<StoredTable>;
}

/** Where the SQL goes that the application gives to a connection of the driver. */
export interface RawRoute {
  /** The sandbox's connection. */
  readonly target: () => object;
  /** Calls `send` in the query's turn. Resolves to undefined for a transaction command, which is acted out. */
  readonly query: (
    sql: string,
    parameters: unknown,
    send: (connection: object, sql: string) => Promise<unknown>,
  ) => Promise<unknown>;
  /** For a synchronous driver: throws unless the SQL is safe to send at once, and then calls `send`. */
  readonly now: <Result>(sql: string, send: () => Result) => Result;
}

export type RawMethods = Readonly<Record<string, (...values: never[]) => unknown>>;

/** How a database keeps one long transaction from ever being committed. */
export interface IsolationRules {
  begin(id: string): readonly string[];
  rollback(id: string): readonly string[];
  /** Changes a setting before `begin`, and puts it back after `rollback`. A role that may not does without. */
  readonly optionalSetting?: { readonly set: string; readonly reset: string };
  /** A failed statement aborts its transaction. */
  readonly aborts?: boolean;
  /** The application has one connection, so a rollback undoes all that it did meanwhile. */
  readonly oneConnection?: boolean;
  /** `BEGIN` commits a transaction that is open. */
  readonly beginCommits?: boolean;
  /** `SET TRANSACTION` comes before the transaction that it is for, and not inside it. */
  readonly setsNextTransaction?: boolean;
  /** Returns the connection's `id`, and stops the statement that runs on it. */
  readonly cancel?: { readonly identify: string; stop(id: number): string };

  /** Without an argument, as the database is by default. */
  lexicon(backslashEscapes?: boolean): Lexicon;
  /** Returns a row if a backslash in a text is an escape under the session's settings. */
  readonly findBackslashEscapes?: string;
  /** Patterns for the outlines of commands. */
  readonly outlines: {
    readonly commit: RegExp;
    /** Starts a body that has semicolons in it and goes on until `END`. */
    readonly opensBody?: RegExp;
    /** Sets the access mode or the isolation level of one transaction. */
    readonly transactionMode?: RegExp;
    /** The same, for all later ones of the session. */
    readonly sessionMode?: RegExp;
    readonly autocommit?: RegExp;
  };
  /** The SQL as the server gets it, if the driver can put names into it. */
  interpolate?(connection: object, sql: string, parameters: unknown): string;
  /** For a server on which a statement can write to databases that the catalog does not list. */
  readonly databases?: {
    /** Returns each `name`, and whether it is the `current` one. */
    readonly list: string;
    use(name: string): string;
  };

  emulate(context: EmulationContext): Promise<Emulation>;
  /** If the error comes only of being inside our transaction: why, as a sentence without its full stop. */
  needsCommit(error: unknown, inTransaction: boolean): string | undefined;
  /** After a failed statement: whether it took the whole transaction with it. */
  isLost?(run: RunSql): Promise<boolean>;

  /** Stand-ins for the methods by which a connection of the driver takes SQL. */
  rawMethods(route: RawRoute): RawMethods;
  /** Other methods of a connection that would end its transaction. */
  readonly resettingMethods?: readonly string[];
  /** As `isLost`, for a synchronous driver. */
  isLostAtOnce?(connection: object): boolean;
  rollBackAtOnce?(connection: object): void;
  /** Closes a connection, so that the pool never hands it out again. */
  discard?(connection: object): Promise<void>;
  /** Comes before `discard`, if the server frees a closed connection's locks only some time later. */
  readonly releaseLocks?: string;
}

const USE_COMMIT_MODE = "\n  Give describeScenarios the option { mode: 'commit' }.";

export function cannotRollBack(what: string, cause?: unknown): Error {
  return new Error(`${what}, so the test could not be rolled back.${USE_COMMIT_MODE}`, { cause });
}

/** For what is safe, but cannot work in a transaction that is never committed. */
export function needsCommitMode(why: string): Error {
  return new Error(`${why}, and a test in rollback mode commits nothing.${USE_COMMIT_MODE}`);
}
