import type { QueryRunner } from 'typeorm';
import type { Operator } from '../../model/expression';
import type { Dialect } from '../../model/schema';
import type { Script } from '../script';

/** What drivers take as a parameter. */
export type Parameter = null | boolean | number | string | Buffer;

/** A truth value, in whatever form the driver gives it. */
export type Flag = boolean | number | string;

export interface Located {
  readonly schema: string;
  readonly table: string;
}

/** A column as the database has it. */
export interface StoredColumn<Truth = boolean> {
  readonly name: string;
  /** In lower case, with no length or precision. */
  readonly type: string;
  readonly generated: Truth;
  /** An insert that leaves it out fails. */
  readonly required: Truth;
  /** As SQL: the sequence that hands out its values, if writing a value does not move it. */
  readonly sequence?: string | null;
}

export interface Listing {
  /** Names of schemas and tables are the same in any letter case. */
  readonly caseless: boolean;
  /** A `visible` table can be named without its schema. */
  readonly tables: readonly (Located & { visible: Flag; transactional: Flag; triggers: Flag })[];
  readonly columns: readonly (Located & StoredColumn<Flag>)[];
  /** One for each column of a foreign key, in order. */
  readonly references: readonly (Located & {
    key: string | number;
    column: string;
    targetSchema: string;
    targetTable: string;
    targetColumn: string;
    setsNull: Flag;
  })[];
}

export type TimeType = 'date' | 'timestamp' | 'timestamptz';

/** All that differs between the databases. Functions take and give SQL, unless they say otherwise. */
export interface Syntax {
  readonly dialect: Dialect;
  readonly quote: (name: string) => string;
  readonly literal: (value: Parameter) => string;
  readonly list: (runner: QueryRunner) => Promise<Listing>;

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
  readonly time: (text: string, type: TimeType) => string;
  readonly addTime: (time: string, milliseconds: string, type: 'date' | 'timestamp') => string;
  readonly divide: (op: Extract<Operator, '/' | 'div'>, left: string, right: string) => string;
  readonly concat: (parts: readonly string[]) => string;
  readonly length: (text: string) => string;
  readonly asNumber: (value: string) => string;
}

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
