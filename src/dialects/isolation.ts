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

export function cannotRollBack(what: string, cause?: unknown): Error {
  return new Error(
    `${what}, so the test could not be rolled back.\n  Give describeScenarios the option { mode: 'commit' }.`,
    { cause },
  );
}
