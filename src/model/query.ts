import { TRUE, type Expr } from './expression';

/** A table in a query. The first is an inner join on `TRUE`; `on` names only this and earlier aliases. */
export interface Source {
  readonly table: string;
  readonly alias: string;
  readonly join: 'inner' | 'left';
  readonly on: Expr;
}

export interface Query {
  readonly from: readonly Source[];
  readonly where: Expr;
  /** Gives each row of the first source once, as `find` does, instead of every joined row. */
  readonly distinct: boolean;
}

/** The rows of one table that meet a condition. */
export function selectFrom(table: string, where: Expr, alias = table): Query {
  return { from: [{ table, alias, join: 'inner', on: TRUE }], where, distinct: false };
}

/** Every expression of the query, in the order in which SQL writes them. */
export function clausesOf({ from, where }: Query): Expr[] {
  return [...from.map(({ on }) => on), where];
}

/** The query with each of `clausesOf` changed. A join's condition comes with its source. */
export function mapClauses(query: Query, change: (clause: Expr, source?: Source) => Expr): Query {
  return {
    from: query.from.map((source) => ({ ...source, on: change(source.on, source) })),
    where: change(query.where),
    distinct: query.distinct,
  };
}
