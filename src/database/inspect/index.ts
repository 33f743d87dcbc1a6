import type { DataSource } from 'typeorm';
import { InputError } from '../../model/problem';
import type { Dialect } from '../../model/schema';
import type { Catalog } from './description';
import { inspectMysql } from './mysql';
import { inspectPostgres } from './postgres';
import { inspectSqlite } from './sqlite';

const DIALECTS: Readonly<Record<string, Dialect>> = {
  postgres: 'postgres',
  mysql: 'mysql',
  mariadb: 'mysql',
  sqlite: 'sqlite',
  'better-sqlite3': 'sqlite',
  sqljs: 'sqlite',
};

const INSPECTORS = { postgres: inspectPostgres, mysql: inspectMysql, sqlite: inspectSqlite };

/** Throws `InputError` for a driver that we do not support. */
export function dialectOf({ options: { type } }: Pick<DataSource, 'options'>): Dialect {
  const dialect = DIALECTS[type];
  if (dialect) return dialect;
  const fix = `Use a data source whose type is one of: ${Object.keys(DIALECTS).join(', ')}.`;
  throw new InputError([{ cause: `TypeORM's "${type}" driver is not supported`, fix }]);
}

/** Reads every table's definition in a fixed number of queries, and changes nothing. */
export function inspect(dataSource: DataSource): Promise<Catalog> {
  return INSPECTORS[dialectOf(dataSource)](dataSource);
}
