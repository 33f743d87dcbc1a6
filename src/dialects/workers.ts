import type { DataSourceOptions, QueryRunner } from 'typeorm';
import type { StoredTable } from './catalog';

/** Where a connection leads. */
export interface Identity {
  /** The same for all connections to one database, however they spell its address. */
  readonly database: string;
  /** The same for connections that treat queries alike: their role, and their settings. */
  readonly session: string;
}

/** Statements that make one object of a schema, or one of its settings. */
export interface Definition {
  /** For messages, such as `trigger stamp on account`. */
  readonly object: string;
  /** Undefined if we cannot make it. */
  readonly statements: readonly string[] | undefined;
}

/** All of a database except its rows, roughly in the order of its dependencies. */
export interface SchemaDump {
  readonly beforeRows: readonly Definition[];
  readonly afterRows: readonly Definition[];
}

export interface FileCopying {
  readonly kind: 'file';
  /** Writes the whole database to a new file. */
  copyTo(original: QueryRunner, file: string): Promise<void>;
}

/** The runners are on connections of our own, so their settings may be changed. */
export interface ServerCopying {
  readonly kind: 'server';
  /** An entity can name another database on the server, which a copy would not cover. */
  readonly spansDatabases: boolean;
  /** Creates an empty database with the original's encoding and locale. */
  create(original: QueryRunner, name: string): Promise<void>;
  /** Labels the database as a worker's. It counts as in use for as long as this connection lasts. */
  mark(copy: QueryRunner, name: string): Promise<void>;
  /** The databases on the server that have their label, and that nobody uses. */
  abandoned(runner: QueryRunner): Promise<string[]>;
  /** Also readies both connections for the definitions and for `copyRows`. */
  dump(original: QueryRunner, copy: QueryRunner, name: string): Promise<SchemaDump>;
  copyRows(original: QueryRunner, copy: QueryRunner, table: StoredTable): Promise<void>;
}

/** How a parallel test worker gets a database of its own. */
export interface WorkerDatabases {
  /** Whether the database is gone when the data source disconnects. */
  isTemporary(options: DataSourceOptions): boolean;
  /** Undefined for a database in this process's memory, which no other connection can reach. */
  identify(runner: QueryRunner): Promise<Identity | undefined>;
  readonly copying: FileCopying | ServerCopying;
}

export const WORKER_PREFIX = 'scenarios_worker_';

/** The start of a worker database's label. Its own name follows, so a renamed or restored one is not ours. */
export const WORKER_LABEL = 'A temporary copy for the tests of typeorm-scenarios: ';
