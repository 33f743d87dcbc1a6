import type { ColumnRef } from '../../model/expression';
import type { Place } from '../../model/problem';
import type { Table } from '../../model/schema';
import type { SqlDialect } from '../../dialects/portable';
import { didYouMean, findName } from '../suggest';
import { columnRef, mistake, type Operand } from '../typing';

/** What the names in a condition stand for. Its functions throw `InputError` for a name that they lack. */
export interface SqlScope {
  /** With none, SQL is read as that of a model file with tables of its own. */
  readonly dialect: SqlDialect | undefined;
  /** Given to every problem. */
  readonly place?: Place;
  /** `path` is a name split at its dots: `['name']`, `['user', 'name']` or `['user', 'address', 'city']`. */
  readonly column: (path: readonly string[]) => Operand;
  /** The value of `:name` or `:...name`. Without this function no parameter is allowed. */
  readonly parameter?: (name: string) => Operand | readonly Operand[];
  /** Lets an operand take its type from the one that it is about to be compared with. */
  readonly beside?: (operand: Operand, other: Operand) => Operand;
}

function columnIn(alias: string, table: Table, name: string): ColumnRef | undefined {
  const found = findName(name, table.columns);
  const column = found === undefined ? undefined : table.columns.get(found);
  return column && columnRef(alias, column);
}

function noColumn(name: string, tables: readonly Table[]): Error {
  const names = [...new Set(tables.map((table) => table.name))];
  const fix = didYouMean(
    name,
    tables.flatMap((table) => [...table.columns.keys()]),
  );
  return mistake(`There is no column "${name}" in ${names.join(' or ')}`, fix);
}

/** The alias as it was declared, and its table. */
export function findAlias(alias: string, tables: ReadonlyMap<string, Table>): [string, Table] {
  const found = findName(alias, tables) ?? alias;
  const table = tables.get(found);
  if (table) return [found, table];
  const renamed = [...tables].find(([, { name }]) => name === alias);
  const fix = renamed ? `It is called "${renamed[0]}" here.` : didYouMean(alias, tables.keys());
  throw mistake(`There is no table or alias "${alias}" at this point`, fix);
}

/** Resolves a column among tables by alias. A name in `shared` was joined with USING, and means the first. */
export function findColumn(
  path: readonly string[],
  tables: ReadonlyMap<string, Table>,
  shared: ReadonlySet<string> = new Set(),
): ColumnRef {
  const [name = '', qualifier] = path.toReversed();
  const among = qualifier === undefined ? [...tables] : [findAlias(qualifier, tables)];
  const found = among.flatMap(([alias, table]) => columnIn(alias, table, name) ?? []);
  const [first] = found;
  if (!first)
    throw noColumn(
      name,
      among.map(([, table]) => table),
    );
  if (found.length === 1 || shared.has(first.column)) return first;
  const choices = found.map(({ alias, column }) => `${alias}.${column}`);
  throw mistake(`The column "${name}" is in more than one table`, `Write ${choices.join(' or ')}.`);
}

/** The scope of a check or of a partial unique: one table's columns, under the table's name. */
export function tableScope(table: Table, dialect: SqlDialect | undefined, place?: Place): SqlScope {
  const tables = new Map([[table.name, table]]);
  return { dialect, place, column: (path) => findColumn(path.slice(-1), tables) };
}
