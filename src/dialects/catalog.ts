import type { Collation } from '../model/domain';
import type { Division } from '../model/expression';
import type { ColumnDescription, ForeignKeyDescription, TableDescription } from './description';

/** A column as the database has it. */
export interface StoredColumn extends ColumnDescription {
  /** The type that values are written as: in lower case, with no length or precision. */
  readonly typeName: string;
  readonly generated: boolean;
  /** An insert that leaves it out fails. */
  readonly required: boolean;
  /** As SQL: the sequence that hands out its values, if writing a value does not move it. */
  readonly sequence?: string;
}

export interface StoredForeignKey extends ForeignKeyDescription {
  /** For `ON DELETE SET NULL` and `SET DEFAULT`: what the columns get, and which ones if not all. */
  readonly onDelete?: { readonly sets: 'null' | 'default'; readonly columns?: readonly string[] };
  /** For a key that is declared on a partition: the condition, as SQL, that the partition's rows meet. */
  readonly childFilter?: string;
  /** The same, for a key that refers to a partition. */
  readonly parentFilter?: string;
}

/** For a key's action as SQL spells it. */
export function onDeleteOf(
  action: string | undefined,
  columns?: readonly string[],
): StoredForeignKey['onDelete'] {
  if (action === 'SET NULL') return { sets: 'null', columns };
  return action === 'SET DEFAULT' ? { sets: 'default', columns } : undefined;
}

/** A table's columns and constraints. Those of its partitions count as its own. */
export interface TableDefinition extends TableDescription {
  readonly columns: readonly StoredColumn[];
  readonly foreignKeys: readonly StoredForeignKey[];
}

/** A trigger, or a PostgreSQL rule. */
export interface Trigger {
  readonly name: string;
  /** The SQL that it runs. Undefined if the role may not read it. */
  readonly body: string | undefined;
  /** It can roll back the whole transaction, and not only its statement. */
  readonly endsTransaction?: boolean;
  /** Statements that turn it off and on again inside a transaction, if the database and the role can. */
  readonly toggle?: { readonly off: string; readonly on: string };
}

/** A function, procedure or view, through which a statement may write to tables that it does not name. */
export interface Routine {
  /** Without its schema. */
  readonly name: string;
  /** A procedure runs only through `CALL`. */
  readonly kind: 'function' | 'procedure' | 'view';
  /** Undefined if the role may not read it. */
  readonly body: string | undefined;
  /** A view's triggers and rules, which run when it is written to. */
  readonly triggers?: readonly Trigger[];
  /** It acts outside the transaction, as `dblink_exec` does. */
  readonly irreversible?: boolean;
}

export interface MaterializedView {
  readonly name: string;
  readonly sql: string;
  /** The names of the tables and materialized views that it reads, directly or through views. */
  readonly reads: readonly string[];
  readonly refreshable: boolean;
}

export interface ListedTable extends TableDefinition {
  /** On MySQL its database, and on SQLite `main` or the name that its file is attached under. */
  readonly schema: string;
  readonly bareName: string;
  /** The connection finds it without its schema. */
  readonly onSearchPath: boolean;
  readonly transactional: boolean;
  /** The rows that the role can read: row-level security leaves it `some`. */
  readonly readable: 'all' | 'some' | 'none';
  /** Undefined if the role may not list them. */
  readonly triggers: readonly Trigger[] | undefined;
  /** Its rows are on another server, so it is never seeded. */
  readonly foreign?: boolean;
  /** It is in another database, and is listed only because a write could reach it. */
  readonly outside?: boolean;
}

/** What a dialect's introspector reads. */
export interface Listing {
  readonly tables: readonly ListedTable[];
  readonly routines: readonly Routine[];
  readonly materializedViews: readonly MaterializedView[];
  /** The schema (on MySQL, the database) whose tables go by their bare names. */
  readonly home: string | undefined;
  /** Names of schemas and tables are the same in any letter case. */
  readonly caseless: boolean;
  /** The role may not list every table on the server. */
  readonly partial: boolean;
  /** Nor even every table in the connection's own database. */
  readonly hidesOwnTables?: boolean;
  /** How a column with this collation, or with none, compares text. */
  collationOf(name: string | undefined): Collation;
  /** How this server divides, where the servers of a dialect differ in that. */
  readonly division?: Division;
}

export interface StoredTable extends ListedTable {
  /** Its name as TypeORM takes it, with no schema if it needs none. */
  readonly shortPath: string;
  /** Its name as SQL. */
  readonly sql: string;
  /** Its name in the ledger. Seeded databases hold these, so the spelling must not change. */
  readonly ledgerKey: string;
}

/** Every table that a write could reach, whether or not an entity declares it. */
export interface Catalog extends Listing {
  readonly tables: readonly StoredTable[];
  /** By `name`, which is how foreign keys refer to a table. */
  named(name: string): StoredTable | undefined;
  /** By `table` or `schema.table`, as the connection would find it. */
  find(path: string): StoredTable | undefined;
}

export function catalogOf(listing: Listing, quote: (name: string) => string): Catalog {
  const fold = (name: string): string => (listing.caseless ? name.toLowerCase() : name);
  // A foreign key may spell its parent in another letter case.
  const spellings = new Map(listing.tables.map(({ name }) => [fold(name), name]));
  const tables = listing.tables.map((table): StoredTable => {
    const path = table.onSearchPath ? [table.bareName] : [table.schema, table.bareName];
    return {
      ...table,
      shortPath: path.join('.'),
      sql: path.map(quote).join('.'),
      ledgerKey: fold(path.join('.')),
      foreignKeys: table.foreignKeys.map((key) => ({
        ...key,
        table: spellings.get(fold(key.table)) ?? key.table,
      })),
    };
  });
  const byName = new Map(tables.map((table) => [table.name, table]));
  const byPath = new Map([
    ...tables.map((table) => [fold(`${table.schema}.${table.bareName}`), table] as const),
    ...tables.map((table) => [table.ledgerKey, table] as const),
  ]);
  return { ...listing, tables, named: (name) => byName.get(name), find: (path) => byPath.get(fold(path)) };
}
