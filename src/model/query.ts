import type { Expr } from './expression';

/** A table in a query. The first is an inner join on `TRUE`; `on` names only this and earlier aliases, and those of outer queries. */
export interface Source {
  readonly table: string;
  readonly alias: string;
  readonly join: 'inner' | 'left';
  readonly on: Expr;
}

/** What tells one hit from another: the rows of some sources, and some values. NULL is the same as NULL here. */
export interface Identity {
  readonly aliases: readonly string[];
  readonly values: readonly Expr[];
}

/**
 * A join and its conditions. Derived tables, unions, limits and windows are all read as such queries and as subqueries:
 * see docs/how-it-works.md. Within one step, an alias stands for the same table everywhere.
 */
export interface Query {
  /** Only a subquery may have none. It then has one hit if WHERE is true. */
  readonly from: readonly Source[];
  readonly where: Expr;
  /** Gives each row of the first source once, as `find` does, instead of every joined row. */
  readonly distinct: boolean;
  /** For GROUP BY and DISTINCT: joined rows that agree in this are one hit. */
  readonly group?: Identity;
}

/** The rows of one table that meet a condition. */
export function selectFrom(table: string, where: Expr, alias = table): Query {
  const on: Expr = { kind: 'and', operands: [] };
  return { from: [{ table, alias, join: 'inner', on }], where, distinct: false };
}

export function identityOf({ from, distinct, group }: Query): Identity {
  return group ?? { aliases: (distinct ? from.slice(0, 1) : from).map(({ alias }) => alias), values: [] };
}

/** Every expression of the query, in the order in which SQL writes them. */
export function clausesOf({ from, where, group }: Query): Expr[] {
  return [...from.map(({ on }) => on), where, ...(group?.values ?? [])];
}

/** The query with each of `clausesOf` changed. A join's condition comes with its source. */
export function mapClauses(query: Query, change: (clause: Expr, source?: Source) => Expr): Query {
  const { group } = query;
  return {
    from: query.from.map((source) => ({ ...source, on: change(source.on, source) })),
    where: change(query.where),
    distinct: query.distinct,
    ...(group && { group: { ...group, values: group.values.map((value) => change(value)) } }),
  };
}
