import type { DataSource, QueryRunner } from 'typeorm';
import { InputError } from '../model/problem';
import type { DialectName } from '../model/semantics';
import { catalogOf, type Catalog } from './catalog';
import type { Dialect } from './dialect';
import { mysql } from './mysql';
import { postgres } from './postgres';
import { sqlite } from './sqlite';
import type { Syntax } from './syntax';

export const DIALECTS: Readonly<Record<DialectName, Dialect>> = { postgres, mysql, sqlite };

/** Throws `InputError` for a driver that we do not support. */
export function dialectOf(source: Pick<DataSource, 'options'> | QueryRunner): Dialect {
  const { type } = 'options' in source ? source.options : source.connection.options;
  const all = Object.values(DIALECTS);
  const dialect = all.find(({ drivers }) => drivers.includes(type));
  if (dialect) return dialect;
  const fix = `Use a data source whose type is one of: ${all.flatMap(({ drivers }) => drivers).join(', ')}.`;
  throw new InputError([{ cause: `TypeORM's "${type}" driver is not supported`, fix }]);
}

/** The dialect as the server with this catalog speaks it. */
export function onServer(dialect: Dialect, { division }: Catalog): Dialect {
  return division ? { ...dialect, grammar: { ...dialect.grammar, division } } : dialect;
}

export function syntaxOf(source: DataSource | QueryRunner): Syntax {
  return dialectOf(source).syntax;
}

export async function readCatalog(runner: QueryRunner): Promise<Catalog> {
  const { introspect, syntax } = dialectOf(runner);
  return catalogOf(await introspect(runner), syntax.quote);
}
