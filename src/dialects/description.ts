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
}

export interface UniqueDescription {
  readonly name: string;
  readonly columns: readonly string[];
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
  readonly place?: Place;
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
  /** The names of PostgreSQL's exclusion constraints. */
  readonly exclusions: readonly string[];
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
