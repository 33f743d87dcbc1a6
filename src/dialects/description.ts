import type { Collation } from '../model/domain';
import type { Place } from '../model/problem';

/** A column's type in the database's words, such as `character varying` with a length. */
export interface SqlType {
  /** In lower case, without arguments. */
  readonly name: string;
  readonly length?: number;
  readonly precision?: number;
  readonly scale?: number;
  readonly unsigned?: boolean;
  readonly array?: boolean;
  /** An enum's or a set's. */
  readonly members?: readonly (string | number)[];
  readonly collation: Collation;
  /** It holds UUIDs, though the database may have no such type. */
  readonly uuid?: boolean;
  /** A geometry's feature type. */
  readonly shape?: string;
  /** The column holds values of any type, whatever this says. */
  readonly advisory?: boolean;
  /** It is how the database stores a column that was created as `boolean`. */
  readonly storesBoolean?: boolean;
  /** The catalog shows a character that it cannot hold as `?`, so a member with one may be spelled otherwise. */
  readonly lossy?: boolean;
}

export interface ColumnDescription {
  readonly name: string;
  readonly type: SqlType;
  readonly nullable: boolean;
  /** As SQL. */
  readonly default?: string;
  readonly increment?: boolean;
  /** A generated column's expression. */
  readonly generatedAs?: string;
  /** The catalog has lost some characters of `generatedAs`. */
  readonly lossy?: boolean;
}

export interface UniqueDescription {
  readonly name: string;
  /** The columns in its key, and those that its expressions read. */
  readonly columns: readonly string[];
  /** As SQL: the parts of its key that are more than a column, or a column's prefix. */
  readonly expressions?: readonly string[];
  readonly where?: string;
  /** The columns in which two NULLs count as the same value. */
  readonly nullsEqual?: readonly string[];
  /** How the key is stricter than its columns, such as `compares lower(email)`. */
  readonly stricter?: string;
  readonly place?: Place;
}

export interface ForeignKeyDescription {
  readonly columns: readonly string[];
  readonly table: string;
  readonly references: readonly string[];
  readonly acyclic?: boolean;
  readonly place?: Place;
}

export interface CheckDescription {
  readonly name: string;
  readonly sql: string;
  /** The database has the check, but takes rows that break it. */
  readonly unenforced?: boolean;
  /** The catalog has lost some of its characters, so `sql` is not what the database tests. */
  readonly lossy?: boolean;
  readonly place?: Place;
}

/** One of PostgreSQL's exclusion constraints. */
export interface ExclusionDescription {
  readonly name: string;
  /** As in `USING gist (court WITH =, during WITH &&) WHERE (paid)`. */
  readonly sql: string;
}

/** A partition that has rules of its own, or that a foreign key refers to. */
export interface PartitionDescription {
  readonly name: string;
  /** As SQL: what its rows meet, and no other row does. */
  readonly bound: string;
  readonly checks: readonly CheckDescription[];
  readonly uniques: readonly UniqueDescription[];
  readonly referenced: boolean;
}

export interface Partitioning {
  /** As SQL: the columns and expressions that choose a row's partition, at any level. */
  readonly key: string;
  /** As SQL: a row must meet one of these to have a partition. Undefined if every row has one. */
  readonly bounds?: readonly string[];
  readonly partitions: readonly PartitionDescription[];
}

/** A table as its entities or the database describe it, with its SQL not yet read. */
export interface TableDescription {
  /** Qualified as `schema.table` only outside the data source's own schema. */
  readonly name: string;
  /** As TypeORM's `tablePath`. */
  readonly path: string;
  readonly columns: readonly ColumnDescription[];
  readonly primaryKey: readonly string[];
  readonly uniques: readonly UniqueDescription[];
  readonly foreignKeys: readonly ForeignKeyDescription[];
  readonly checks: readonly CheckDescription[];
  readonly exclusions: readonly ExclusionDescription[];
  readonly partitioning?: Partitioning;
  /** The columns of each foreign key that lets a row through though no parent has its values. */
  readonly looseKeys?: readonly (readonly string[])[];
  /** As SQL: the WHEN clauses of its triggers, which are not in their bodies. */
  readonly triggerConditions?: readonly string[];
  /** A rule may be checked only when the transaction commits. */
  readonly deferrable?: boolean;
  /** The parts that the first release read otherwise. The digests in its plans are of that reading. */
  readonly firstRelease?: Partial<Pick<TableDescription, 'columns' | 'uniques' | 'checks'>>;
}

export function qualifiedName(schema: string | undefined, table: string, home: string | undefined): string {
  return schema === undefined || schema === home ? table : `${schema}.${table}`;
}

/** The columns whose NULL an index's expressions replace with a value. */
export function coalescedIn(expressions: string): string[] {
  return [...expressions.matchAll(/\b(?:coalesce|ifnull)[\s(]+["`]?([^\s"`,:)]+)/gi)].flatMap(
    ([, name]) => name ?? [],
  );
}
