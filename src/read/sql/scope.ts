import type { ColumnRef } from '../../model/expression';
import type { Place } from '../../model/problem';
import { columnOf, type Table } from '../../model/schema';
import type { SqlDialect } from '../../dialects/portable';
import { didYouMean, findName } from '../suggest';
import { columnRef, mistake, type Operand } from '../typing';
import type { SelectStmt } from 'libpg-query';
import type { Block } from './select/block';
import type { Reader, Term } from './term';

/** What the names in a condition stand for. Its functions throw `InputError` for a name that they lack. */
export interface SqlScope {
  /** With none, SQL is read as that of a model file with tables of its own. */
  readonly dialect: SqlDialect | undefined;
  /** Given to every problem. */
  readonly place?: Place;
  /** `path` is a name split at its dots: `['name']`, `['user', 'name']` or `['user', 'address', 'city']`. */
  readonly column: (path: readonly string[]) => Term;
  /** The value of `:name` or `:...name`. It is given the columns in scope there. Without this function no parameter is allowed. */
  readonly parameter?: (name: string, column: SqlScope['column']) => Operand | readonly Operand[];
  /** Lets an operand take its type from the one that it is about to be compared with. */
  readonly beside?: (operand: Operand, other: Operand) => Operand;
  /** Reads a SELECT that may name this scope's columns. Without this function no subquery is allowed. */
  readonly subquery?: (select: SelectStmt) => Block[];
  readonly aggregate?: Reader['aggregate'];
}

/** A table, or what stands in FROM like one. */
export interface Named {
  readonly name: string;
  readonly columns: ReadonlyMap<string, unknown>;
}

function noColumn(name: string, tables: readonly Named[]): Error {
  const names = [...new Set(tables.map((table) => table.name))];
  const fix = didYouMean(
    name,
    tables.flatMap((table) => [...table.columns.keys()]),
  );
  return mistake(`There is no column "${name}" in ${names.join(' or ')}`, fix);
}

/** The alias as it was declared, and its table. */
export function findAlias<Range extends Named>(
  alias: string,
  tables: ReadonlyMap<string, Range>,
): [string, Range] {
  const found = findName(alias, tables) ?? alias;
  const table = tables.get(found);
  if (table) return [found, table];
  const renamed = [...tables].find(([, { name }]) => name === alias);
  const fix = renamed ? `It is called "${renamed[0]}" here.` : didYouMean(alias, tables.keys());
  throw mistake(`There is no table or alias "${alias}" at this point`, fix);
}

/** Whether the name is meant for these tables, and not for those of an outer query. */
export function isLocal(path: readonly string[], tables: ReadonlyMap<string, Named>): boolean {
  const [name = '', qualifier] = path.toReversed();
  if (qualifier !== undefined) return findName(qualifier, tables) !== undefined;
  return [...tables.values()].some(({ columns }) => findName(name, columns) !== undefined);
}

/** Resolves a column among tables by alias. A name in `shared` was joined with USING, and means the first. */
export function locateColumn<Range extends Named>(
  path: readonly string[],
  tables: ReadonlyMap<string, Range>,
  shared: ReadonlySet<string> = new Set(),
): { alias: string; table: Range; column: string } {
  const [name = '', qualifier] = path.toReversed();
  const among = qualifier === undefined ? [...tables] : [findAlias(qualifier, tables)];
  const found = among.flatMap(([alias, table]) => {
    const column = findName(name, table.columns);
    return column === undefined ? [] : [{ alias, table, column }];
  });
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

export function findColumn(path: readonly string[], tables: ReadonlyMap<string, Table>): ColumnRef {
  const { alias, table, column } = locateColumn(path, tables);
  return columnRef(alias, columnOf(table, column));
}

/** The scope of a check or of a partial unique: one table's columns, under the table's name. */
export function tableScope(table: Table, dialect: SqlDialect | undefined, place?: Place): SqlScope {
  const tables = new Map([[table.name, table]]);
  return { dialect, place, column: (path) => findColumn(path.slice(-1), tables) };
}
