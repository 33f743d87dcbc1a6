import type { QueryRunner } from 'typeorm';
import type { StoredColumn, StoredTable } from './catalog';
import type { Script } from './script';

/** What the current transaction has done to a table's rows, as the server counted it. */
export interface TableActivity {
  /** Rows updated or deleted, also behind savepoints that were rolled back. */
  readonly changes: number;
  /** Differs after a TRUNCATE. */
  readonly files: string;
}

/** A column that takes its default from a sequence, and the highest value that was written to it. */
export interface SequenceUse {
  readonly table: StoredTable;
  readonly column: StoredColumn & { readonly sequence: string };
  readonly highest: bigint;
}

/** What two processes must not change at once. */
export type Mutex = 'rows' | 'schema';

/** How rows are deleted, and what the server tells of the side effects of writes. */
export interface Storage {
  /** The first statement of each of our transactions. */
  readonly tuning?: string;
  /** A lock on the whole database that only we take. `before` runs in a transaction, and `after` once it has ended. */
  readonly mutex?: (purpose: Mutex) => Omit<Script, 'changes'>;
  /**
   * Statements that empty tables inside a transaction. `components` has the cycles of foreign keys, referring tables
   * first. `closed` adds every table that refers to them, if all those may be emptied too.
   */
  readonly emptyTables: (
    runner: QueryRunner,
    components: readonly (readonly StoredTable[])[],
    closed: readonly StoredTable[] | undefined,
  ) => Promise<Script>;
  /** `emptyTables` checks no foreign key, not even for what triggers delete meanwhile. */
  readonly emptiesUnchecked?: boolean;
  /** Recognises the error that such a key would have raised. */
  readonly isStillReferenced?: (error: unknown) => boolean;
  /** Fires the triggers and checks that wait for the commit. Later ones wait again. */
  readonly fireDeferred?: string;
  /** For every table by `schema.table`, whatever the role may read. Undefined if the server does not count. */
  readonly readActivity?: (runner: QueryRunner) => Promise<ReadonlyMap<string, TableActivity> | undefined>;
  /** The rows that the session has updated or deleted in any table, its triggers included. */
  readonly countChanges?: (runner: QueryRunner) => Promise<number>;
  /** A statement that moves the sequence past the value, and never back. */
  readonly moveSequence?: (use: SequenceUse) => string;
  /** Makes `NOW()` give this time, which is SQL, also in triggers. */
  readonly setClock?: (time: string) => Omit<Script, 'changes'>;
  /** Where policies and triggers can read custom settings: the error for one that is not set, and how to set it. */
  readonly customSettings?: { readonly isMissing: (error: unknown) => boolean; readonly advice: string };
  /** Whether the error is for want of a privilege. */
  readonly isDenied: (error: unknown) => boolean;
  /** What users can do about a trigger that we cannot turn off. */
  readonly triggerAdvice: string;
  /** The schema that the data source's options name, if the database has schemas. */
  readonly ownSchema?: (runner: QueryRunner) => string | undefined;
  /** CREATE TABLE commits the transaction, and needs these options for the table to have transactions. */
  readonly committingCreate?: { readonly options: string };
}

/** The code that a driver gave an error, such as `42501` or `ER_NO_SUCH_TABLE`. */
export function codeOf(error: unknown): string {
  return String((Object(error) as { code?: unknown }).code);
}
