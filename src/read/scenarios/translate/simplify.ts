import { and, children, conjuncts, isNull, nodes, not, rewrite } from '../../../model/expression';
import type { ColumnRef, Expr } from '../../../model/expression';
import type { Query, Source } from '../../../model/query';
import { columnOf, tableOf, type Schema } from '../../../model/schema';

/** If the source is joined along a foreign key and by nothing else: the referring column for each of its own. */
function referringColumns(
  source: Source,
  sources: readonly Source[],
  schema: Schema,
): Map<string, ColumnRef> | undefined {
  const referring = new Map<string, ColumnRef>();
  for (const test of conjuncts(source.on)) {
    if (test.kind !== 'compare' || test.op !== '=') return undefined;
    const { left, right } = test;
    if (left.kind !== 'column' || right.kind !== 'column' || right.alias !== source.alias) return undefined;
    if (left.alias === source.alias || referring.has(right.column)) return undefined;
    referring.set(right.column, left);
  }
  const parent = sources.find(({ alias }) => [...referring.values()].every((each) => each.alias === alias));
  const table = parent && tableOf(schema, parent.table);
  const isKey = table?.foreignKeys.some(
    ({ columns, references, table: target }) =>
      target === source.table &&
      columns.length === referring.size &&
      references.every((name, at) => referring.get(name)?.column === columns[at]) &&
      // A key that is partly NULL joins no row, though some of its columns have values.
      (columns.length === 1 || columns.every((name) => !columnOf(table, name).nullable)),
  );
  return isKey ? referring : undefined;
}

/** Drops a join that only reads the key that it is joined by. The foreign key holds the same value. */
function withoutJoin(query: Query, source: Source, schema: Schema): Query {
  const referring = referringColumns(source, query.from, schema);
  const others = query.from.filter(({ alias }) => alias !== source.alias);
  const isOwn = (node: Expr): node is ColumnRef => node.kind === 'column' && node.alias === source.alias;
  const uses = [query.where, ...others.map(({ on }) => on)].flatMap((expr) => nodes(expr)).filter(isOwn);
  if (!referring || uses.some(({ column }) => !referring.has(column))) return query;

  const replace = (expr: Expr): Expr =>
    rewrite(expr, (node) => (isOwn(node) && referring.get(node.column)) || node);
  const present = source.join === 'inner' ? [...referring.values()].map((column) => not(isNull(column))) : [];
  return {
    ...query,
    from: others.map((other) => ({ ...other, on: replace(other.on) })),
    where: and([replace(query.where), ...present]),
  };
}

/** The aliases whose row must exist for a condition to be true. */
function requiredBy(condition: Expr): string[] {
  return conjuncts(condition)
    .flatMap((test) => (test.kind === 'compare' || test.kind === 'like' ? children(test) : []))
    .flatMap((side) => (side.kind === 'column' ? [side.alias] : []));
}

/** A left join whose empty side can never pass is an inner join. */
function tightened(query: Query): Query {
  const required = new Set(requiredBy(query.where));
  const sources = query.from.toReversed().map((source): Source => {
    if (source.join === 'left' && !required.has(source.alias)) return source;
    for (const alias of requiredBy(source.on)) required.add(alias);
    return { ...source, join: 'inner' };
  });
  return { ...query, from: sources.toReversed() };
}

/** The same hits, with less for the solver to do. */
export function simplify(query: Query, schema: Schema): Query {
  let simple = query;
  for (let at = query.from.length - 1; at > 0; at--) {
    const source = simple.from[at];
    if (source) simple = withoutJoin(simple, source, schema);
  }
  return tightened(simple);
}
