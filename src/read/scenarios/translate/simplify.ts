import type { Search, Source } from '../../../model/case';
import { and, children, conjuncts, isNull, nodes, not, rewrite } from '../../../model/expression';
import type { ColumnRef, Expr } from '../../../model/expression';
import { columnOf, tableOf, type Schema } from '../../../model/schema';

export type Selection = Pick<Search, 'sources' | 'where' | 'distinct'>;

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
function withoutJoin(selection: Selection, source: Source, schema: Schema): Selection {
  const referring = referringColumns(source, selection.sources, schema);
  const others = selection.sources.filter(({ alias }) => alias !== source.alias);
  const isOwn = (node: Expr): node is ColumnRef => node.kind === 'column' && node.alias === source.alias;
  const uses = [selection.where, ...others.map(({ on }) => on)].flatMap((expr) => nodes(expr)).filter(isOwn);
  if (!referring || uses.some(({ column }) => !referring.has(column))) return selection;

  const replace = (expr: Expr): Expr =>
    rewrite(expr, (node) => (isOwn(node) && referring.get(node.column)) || node);
  const present = source.join === 'inner' ? [...referring.values()].map((column) => not(isNull(column))) : [];
  return {
    ...selection,
    sources: others.map((other) => ({ ...other, on: replace(other.on) })),
    where: and([replace(selection.where), ...present]),
  };
}

/** The aliases whose row must exist for a condition to be true. */
function requiredBy(condition: Expr): string[] {
  return conjuncts(condition)
    .flatMap((test) => (test.kind === 'compare' || test.kind === 'like' ? children(test) : []))
    .flatMap((side) => (side.kind === 'column' ? [side.alias] : []));
}

/** A left join whose empty side can never pass is an inner join. */
function tightened(selection: Selection): Selection {
  const required = new Set(requiredBy(selection.where));
  const sources = selection.sources.toReversed().map((source): Source => {
    if (source.join === 'left' && !required.has(source.alias)) return source;
    for (const alias of requiredBy(source.on)) required.add(alias);
    return { ...source, join: 'inner' };
  });
  return { ...selection, sources: sources.toReversed() };
}

/** The same hits, with less for the solver to do. */
export function simplify(selection: Selection, schema: Schema): Selection {
  let simple = selection;
  for (let at = selection.sources.length - 1; at > 0; at--) {
    const source = simple.sources[at];
    if (source) simple = withoutJoin(simple, source, schema);
  }
  return tightened(simple);
}
