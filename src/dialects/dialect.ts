import type { QueryRunner } from 'typeorm';
import type { Semantics } from '../model/semantics';
import type { Listing } from './catalog';
import type { Clock } from './clock';
import type { ColumnTypes } from './column-types';
import type { Grammar } from './grammar';
import type { IsolationRules } from './isolation';
import type { Rejections } from './rejections';
import type { Storage } from './storage';
import type { Syntax } from './syntax';
import type { WorkerDatabases } from './workers';

/** All that differs between databases. Each has one folder here, and no code outside it tests for its name. */
export interface Dialect extends Semantics {
  /** The `type` options of TypeORM's drivers for it. */
  readonly drivers: readonly string[];
  /** Reads the database's catalog in a fixed number of queries, and changes nothing. */
  readonly introspect: (runner: QueryRunner) => Promise<Listing>;
  /** TypeORM creates no constraint for an entity's `@Check`. */
  readonly skipsEntityChecks?: boolean;
  readonly columnTypes: ColumnTypes;
  readonly grammar: Grammar;
  readonly syntax: Syntax;
  readonly clock: Clock;
  readonly storage: Storage;
  readonly rejections: Rejections;
  readonly isolation: IsolationRules;
  readonly workers: WorkerDatabases;
}
