import type { Dialect } from '../../model/schema';

export type RunSql = (sql: string) => Promise<unknown>;

/** How a database keeps one long transaction from ever being committed. */
export interface IsolationRules {
  begin(id: string): readonly string[];
  rollback(id: string): readonly string[];
  /** A failed statement aborts its transaction. */
  readonly aborts?: boolean;
  /** The application has one connection, so a rollback undoes all that it did meanwhile. */
  readonly oneConnection?: boolean;
  /** Returns a row if some constraint is checked only on commit. */
  readonly findDeferred?: string;
  /** Returns the connection's `id`, and stops the statement that runs on it. */
  readonly cancel?: { readonly identify: string; stop(id: number): string };
  /** A statement with the same effect that can be rolled back. */
  rewrite?(sql: string): string;
  /** Whether this error is the database refusing to commit. */
  refusedCommit?(error: Error): boolean;
  /** After a failed statement: whether it took the whole transaction with it. */
  isLost?(run: RunSql): Promise<boolean>;
}

const NO_COMMIT = 'a test cannot commit';

export const ENGINES: Readonly<Record<Dialect, IsolationRules>> = {
  postgres: {
    // A held cursor is evaluated on commit. This one fails, which turns any commit into a rollback.
    begin: (id) => [
      `START TRANSACTION; DECLARE ${id} CURSOR WITH HOLD FOR SELECT ('${NO_COMMIT} ' || random())::int`,
    ],
    rollback: () => ['ROLLBACK'],
    aborts: true,
    findDeferred: 'SELECT 1 FROM pg_constraint WHERE condeferred LIMIT 1',
    cancel: { identify: 'SELECT pg_backend_pid() AS id', stop: (id) => `SELECT pg_cancel_backend(${id})` },
    refusedCommit: (error) => error.message.includes(NO_COMMIT),
  },
  mysql: {
    // In an XA transaction the server refuses whatever would commit implicitly, even inside a procedure.
    begin: (id) => [`XA START '${id}'`],
    rollback: (id) => [`XA END '${id}'`, `XA ROLLBACK '${id}'`],
    cancel: { identify: 'SELECT CONNECTION_ID() AS id', stop: (id) => `KILL QUERY ${id}` },
    rewrite: (sql) => sql.replace(/^\s*TRUNCATE\s+(?:TABLE\s+)?/i, 'DELETE FROM '),
    refusedCommit: (error) => error.message.includes('XAER_RMFAIL'),
  },
  sqlite: {
    begin: () => ['BEGIN'],
    rollback: () => ['ROLLBACK'],
    oneConnection: true,
    // OR ROLLBACK ends the transaction, and only then can another begin.
    isLost: (run) =>
      run('BEGIN').then(
        () => true,
        () => false,
      ),
  },
};

export function cannotRollBack(what: string, cause?: unknown): Error {
  return new Error(
    `${what}, so the test could not be rolled back.\n  Give describeScenarios the option { mode: 'commit' }.`,
    { cause },
  );
}
