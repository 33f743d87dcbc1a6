import { TypeORMError } from 'typeorm';
import { aliasesOf, and, type Expr } from '../../../model/expression';
import { readSelect, type SelectedRows } from '../../sql';
import { fixedBy } from '../../sql/select/block';
import { valueOf } from '../../sql/term';
import { mistake } from '../../typing';
import { unsupported } from '../../typing/errors';
import { builderFor } from '../builder';
import { Bracketed, countsRows, type BuiltQuery, type Clause, type Find, type Lookup } from '../written';
import type { Context } from './context';
import { rawParameters, type Finding } from './find';
import { Joins } from './joins';
import { sizeOf, type ListedRows, type Listing } from './listing';
import { sortKeysOf } from './order';
import { objectCondition, objectsIn } from './search';
import { PLACEHOLDER, sqlScope, type Inserted } from './sql';

const SLICING = ['skip', 'take', 'offset', 'limit'];

/** Whether it has more in it than entities, joins and filters. */
export function needsReplay(lookup: Lookup): boolean {
  const isBeyond = (target: BuiltQuery['joins'][number]['target']): boolean =>
    typeof target === 'string' ? !/^[^.("\s]+\.\S+$/.test(target) : target.tableType === 'view';
  if (isBeyond(lookup.entity)) return true;
  return (
    lookup.form === 'query' &&
    (!!lookup.calls || !!lookup.raw || lookup.joins.some(({ target }) => isBeyond(target)))
  );
}

function asQuery({ entity, where, withDeleted, place, skip, take }: Find): BuiltQuery {
  const calls = Object.entries({ skip, take }).map(([method, size]) => ({ method, args: [size] }));
  const clauses = [{ method: 'where', condition: where as object } as const];
  return {
    form: 'query',
    entity,
    alias: entity.name,
    joins: [],
    clauses,
    parameters: {},
    calls,
    withDeleted,
    place,
  };
}

/** The clauses with a parameter in place of each `where` object, since TypeORM would take its symbols for values. */
function withPlaceholders(clauses: readonly Clause[], objects: unknown[]): Clause[] {
  return clauses.map(({ method, condition }) => {
    if (typeof condition === 'string') return { method, condition };
    if (!(condition instanceof Bracketed))
      return { method, condition: `:${PLACEHOLDER}${objects.push(condition) - 1}` };
    return {
      method,
      condition: new Bracketed(condition.negated, withPlaceholders(condition.clauses, objects)),
    };
  });
}

function sqlOf({ dataSource }: Context, query: BuiltQuery): string {
  try {
    return builderFor(dataSource.manager, query, (written) => written).getQuery();
  } catch (error) {
    if (error instanceof TypeORMError) throw mistake(`TypeORM refuses the query: ${error.message}`);
    throw error;
  }
}

/** Has TypeORM write the query's SQL, and reads that. */
export function readReplayed(context: Context, lookup: Lookup): Listing {
  const query = lookup.form === 'find' ? asQuery(lookup) : lookup;
  const { entity, alias, withDeleted, calls = [] } = query;
  const objects: unknown[] = [];
  const clauses = withPlaceholders(query.clauses, objects);
  const text = sqlOf(context, {
    ...query,
    clauses,
    calls: calls.filter(({ method }) => !SLICING.includes(method)),
  });

  const parameters = { ...query.parameters, ...rawParameters(objectsIn(query.clauses)) };
  const taken = new Set<string>();
  const findingBy = (column: (path: readonly string[]) => Expr): Finding => {
    const joins = new Joins(context, entity, alias, taken, column);
    return { context, joins, form: lookup.form, withDeleted, parameters };
  };
  const inserted = objects.map(
    (where): Inserted =>
      (column) =>
        objectCondition(
          findingBy((path) => valueOf(column(path))),
          alias,
          where,
        ),
  );
  const key = entity.primaryColumns.map(({ databaseName }) => [alias, databaseName]);
  const sameBy = countsRows(lookup) || query.joins.length === 0 || key.length === 0 ? undefined : key;
  const { blocks } = readSelect(text, sqlScope(context, text, parameters, inserted, taken), sameBy);

  const [skip, take, offset, limit] = SLICING.map((name) =>
    sizeOf(context, name, calls.findLast(({ method }) => method === name)?.args[0]),
  );
  const isOnePerEntity = ({ query: rows, column }: SelectedRows, values: readonly Expr[]): boolean => {
    if (!sameBy) return true;
    const fixed = fixedBy(key.map(column), rows, context.entities.schema);
    return [...aliasesOf(and(values))].every((each) => fixed.has(each));
  };
  const repeats = (rows: SelectedRows): boolean =>
    !!sameBy &&
    fixedBy(key.map(rows.column), rows.query, context.entities.schema).size < rows.query.from.length;
  if ((offset ?? limit) && blocks.some(repeats))
    throw unsupported(
      'limit or offset beside a join that repeats entities',
      'They count joined rows. Use take and skip, or end with rawMany.',
    );
  const listed = (rows: SelectedRows): ListedRows => ({
    query: rows.query,
    selected: rows.selected,
    field: (column) => findingBy(rows.column).joins.column(alias, column),
    sortKeys() {
      const keys =
        lookup.form === 'find'
          ? sortKeysOf(findingBy(rows.column), alias, lookup.order ?? {})
          : rows.sortKeys();
      const columns = keys.map(({ value }) => value).filter((value) => value.kind === 'column');
      if (isOnePerEntity(rows, columns)) return keys;
      throw unsupported(
        'An order by a join that repeats entities',
        'Order by a total of its rows, or end with rawMany.',
      );
    },
  });
  return { blocks: blocks.map(listed), offset: offset ?? skip, limit: limit ?? take };
}
