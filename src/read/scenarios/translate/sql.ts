import type { DataSource } from 'typeorm';
import { bufferOf, isBytes } from '../../../model/bytes';
import type { Expr } from '../../../model/expression';
import { readCondition, type SelectScope, type SqlScope } from '../../sql';
import { didYouMean } from '../../suggest';
import { columnRef, mistake, type Operand } from '../../typing';
import { unsupported } from '../../typing/errors';
import { Unknown, type Parameters } from '../written';
import { beside, searchedColumn, type Context } from './context';
import type { Joins } from './joins';
import { plainOperand } from './terms';

export const PLACEHOLDER = '__condition';

/** The SELECT of a `@ViewEntity`. */
function viewNamed(name: string, dataSource: DataSource): string | undefined {
  const view = dataSource.entityMetadatas.find(
    ({ tableType, tablePath, tableName }) => tableType === 'view' && [tablePath, tableName].includes(name),
  );
  if (view && !view.expression)
    throw unsupported(
      `Searching the view ${view.name}, which has no expression,`,
      'Give @ViewEntity its expression, or search the entities behind it.',
    );
  if (view?.tableMetadataArgs.materialized)
    throw unsupported(`Searching the materialized view ${view.name}`, 'Search the entities behind it.');
  return typeof view?.expression === 'function' ? view.expression(dataSource).getQuery() : view?.expression;
}

/** A condition that stands between pieces of SQL. It is given the columns that are in scope there. */
export type Inserted = (column: SqlScope['column']) => Expr;

/** What the names in a scenario's SQL stand for, besides its columns. `:__condition0` is the first of `inserted`. */
export function sqlScope(
  context: Context,
  text: string,
  parameters: Parameters,
  inserted: readonly (Inserted | undefined)[],
  aliases = new Set<string>(),
): SelectScope {
  const { entities, dataSource, grammar } = context;
  const operand = (value: unknown): Operand => {
    const passed = plainOperand(context, value, 'Passing to SQL');
    // No transformer sees a parameter, so the application passes the bytes themselves.
    if (value instanceof Unknown && passed.kind === 'input' && isBytes(passed.type)) {
      context.bindings.set(value, ({ values }) => {
        const solved = values.get(passed.name);
        return typeof solved === 'string' ? bufferOf(solved) : null;
      });
    }
    return passed;
  };
  return {
    dialect: { grammar },
    schema: entities.schema,
    aliases,
    beside: (one, other) => beside(context, one, other),
    columnRef(alias, table, column) {
      const mapped = entities.tables.get(table.name)?.columns.get(column.name);
      return mapped ? searchedColumn(context, alias, mapped) : columnRef(alias, column);
    },
    view: (name) => viewNamed(name, dataSource),
    parameter: (name, column) => {
      const part = name.startsWith(PLACEHOLDER)
        ? inserted[Number(name.slice(PLACEHOLDER.length))]
        : undefined;
      if (part) return part(column);
      const value = Object.hasOwn(parameters, name) ? parameters[name] : undefined;
      if (value === undefined)
        throw mistake(
          `The parameter :${name} has no value`,
          didYouMean(
            name,
            Object.keys(parameters).filter((key) => key !== name),
          ),
        );
      if (!Array.isArray(value)) return operand(value);
      if (value.length === 0 && !context.grammar.allowsEmptyLists && text.includes(`:...${name}`))
        throw mistake(`The list :...${name} is empty, which the database rejects`);
      return value.map(operand);
    },
  };
}

/** Reads pieces of SQL, and conditions that stand between them, as the one text that TypeORM makes of them. */
export function readSql(
  context: Context,
  parts: readonly (string | Expr)[],
  parameters: Parameters,
  joins?: Pick<Joins, 'resolve' | 'taken'>,
): Expr {
  const [first] = parts;
  if (parts.length === 1 && typeof first === 'object') return first;
  const text = parts.map((part, at) => (typeof part === 'string' ? part : `:${PLACEHOLDER}${at}`)).join(' ');
  const inserted = parts.map((part) => (typeof part === 'string' ? undefined : () => part));
  return readCondition(text, {
    ...sqlScope(context, text, parameters, inserted, joins?.taken),
    column: (path) => {
      if (joins) return joins.resolve(path);
      throw mistake(`A guard has no column "${path.join('.')}"`, 'Pass the symbol as a named parameter.');
    },
  });
}
