import type { QueryRunner } from 'typeorm';
import type { Operator } from '../model/expression';
import type { FunctionName } from '../model/functions';
import type { StoredColumn } from './catalog';
import type { Script } from './script';

/** What drivers take as a parameter. */
export type Parameter = null | boolean | number | string | Buffer;

export type TimeType = 'date' | 'timestamp' | 'timestamptz';

/** All that differs between the databases. Functions take and give SQL, unless they say otherwise. */
export interface Syntax {
  readonly quote: (name: string) => string;
  readonly literal: (value: Parameter) => string;
  /** A statement may spell a column's name in any letter case. */
  readonly caselessNames: boolean;

  /** A statement that a script starts with, so that its text is read as UTF-8. */
  readonly scriptEncoding?: string;
  /** What an INSERT needs before VALUES to give an identity column a value. */
  readonly identityOverride?: string;
  /** The column types whose values can be sent as one array a column. */
  readonly arrayTypes?: RegExp;
  /** Statements to run around a load, so that values are stored as given or not at all. */
  readonly strictMode?: Omit<Script, 'changes'>;
  /** Statements that make these changes as one, with no foreign key checked in between. */
  readonly withDeferredKeys: (changes: readonly string[]) => Script;
  /** Statements that keep other connections from writing to the tables until the transaction ends. */
  readonly lock: (tables: readonly string[]) => string[];
  /** A text that differs for rows that differ, whatever the session's zone. A NULL adds nothing to it. */
  readonly rowText: (columns: readonly StoredColumn[]) => string;

  /** The minutes by which the session's clock is ahead of UTC. */
  readonly zoneOffset: string;
  readonly time: (text: string, typeName: TimeType) => string;
  readonly addTime: (time: string, milliseconds: string, typeName: 'date' | 'timestamp') => string;
  readonly divide: (op: Extract<Operator, '/' | 'div'>, left: string, right: string) => string;
  /** The functions that it does not write as the registry does. */
  readonly functions: Partial<Record<FunctionName, Spelling>>;
  /** A subquery in FROM may read the rows of the queries around the one that it stands in. */
  readonly correlatesDerivedTables: boolean;
  readonly asNumber: (value: string) => string;
  /** A column that we hold as a boolean or a string, as one. `typeName` is its type in the database. */
  readonly asKind: (column: string, kind: 'boolean' | 'string', typeName: string) => string;
  /** A boolean as 0 or 1. */
  readonly booleanAsNumber: (value: string) => string;
  /** An integer as a number whose products do not overflow at 32 bits. */
  readonly widened: (value: string) => string;
}

/** A call, from the SQL of its arguments. `text` gives the content of one that is a constant. Undefined if the database cannot say it. */
export type Spelling = (args: readonly string[], text: (at: number) => string) => string | undefined;

export function select<Row>(
  runner: QueryRunner,
  sql: string,
  parameters?: readonly Parameter[],
): Promise<Row[]> {
  return runner.query(sql, parameters && [...parameters]) as Promise<Row[]>;
}

export function doubleQuoted(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

export function standardLiteral(value: Parameter): string {
  if (typeof value === 'string') return `'${value.replaceAll("'", "''")}'`;
  return Buffer.isBuffer(value) ? `X'${value.toString('hex')}'` : String(value).toUpperCase();
}
