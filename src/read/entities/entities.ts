import type { EntityMetadata } from 'typeorm';
import type { Plain } from '../../model/domain';
import type { Problem } from '../../model/problem';
import type { Column, Schema, Table } from '../../model/schema';
import type { Dialect } from '../../dialects/dialect';

export type ColumnMetadata = EntityMetadata['columns'][number];

/** A column of the model, and how its values travel to and from TypeORM. */
export interface MappedColumn {
  readonly column: Column;
  /** Absent for a column that only the database has. */
  readonly metadata?: ColumnMetadata;
  /** The column's value for a property's value, after the transformer. Undefined if it is of another type. */
  toPlain(property: unknown): Plain | undefined;
  /** The value between the transformer and TypeORM's driver: a Date, a Buffer, an array, a JSON value. */
  toStored(plain: Plain): unknown;
  /** The value that a loaded entity has. */
  toProperty(plain: Plain): unknown;
}

export interface MappedTable {
  readonly table: Table;
  /** The table as TypeORM's `tablePath` spells it, with its schema if it needs one. */
  readonly path: string;
  /** The entity or junction; with single-table inheritance, the root. Absent if only the database has it. */
  readonly metadata?: EntityMetadata;
  /** False if the database did not have the table when it was read. */
  readonly exists: boolean;
  /** For an extended table: the SQL condition that is true of any row but the given ones. */
  readonly notGiven?: string;
  /** By the database's column name. */
  readonly columns: ReadonlyMap<string, MappedColumn>;
}

/**
 * An application's entities and its real database, as a schema. Views and closure tables are not in it: the
 * first are never written, and the second follow from their tree's rows.
 */
export interface Entities {
  readonly schema: Schema;
  readonly dialect: Dialect;
  readonly warnings: readonly Problem[];
  /** By the schema's table name. */
  readonly tables: ReadonlyMap<string, MappedTable>;
  /** Undefined for a view or a closure table. */
  tableOf(metadata: EntityMetadata): MappedTable | undefined;
  /** Undefined for a view's column or a `@VirtualColumn`. */
  columnOf(metadata: ColumnMetadata): MappedColumn | undefined;
}
