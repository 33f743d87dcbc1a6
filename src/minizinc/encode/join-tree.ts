import type { Search } from '../../model/case';
import { aliasesOf, and, TRUE, type Expr } from '../../model/expression';
import { determinedBy, filtersOf, isToOne } from '../../model/joins';
import type { Source } from '../../model/query';
import { connected } from '../../model/union-find';
import type { Schema } from '../../model/schema';

/**
 * A search's sources, arranged so that branches which share no condition are counted apart and
 * multiplied. A star of ten joins then costs the sum of its pairs, not the product of its tables.
 */
export interface JoinTree {
  readonly source: Source;
  /** Decides whether a left join has a match. */
  readonly on: Expr;
  readonly filter: Expr;
  readonly branches: readonly JoinTree[];
  /** The aliases outside the tree on whose rows its count depends. */
  readonly context: readonly string[];
  readonly toOne: boolean;
  /** Whether the whole tree has at most one hit. */
  readonly single: boolean;
}

function treeOf(
  sources: readonly Source[],
  filters: readonly Expr[],
  bound: ReadonlySet<string>,
  schema: Schema,
  root?: Source,
): JoinTree {
  const ready = sources.filter(
    ({ alias, join, on }) =>
      join === 'inner' || [...aliasesOf(on)].every((each) => each === alias || bound.has(each)),
  );
  const touchesBound = ({ alias }: Source): boolean =>
    filters
      .map((filter) => aliasesOf(filter))
      .some((aliases) => aliases.has(alias) && [...aliases].some((each) => bound.has(each)));
  const isLookup = (each: Source): boolean => bound.size > 0 && isToOne(each, filters, bound, schema);
  const reach = ({ alias }: Source): number => determinedBy(alias, sources, filters, schema).size;
  const [source] = root
    ? [root]
    : ready.sort(
        (a, b) =>
          Number(isLookup(b)) - Number(isLookup(a)) ||
          Number(touchesBound(b)) - Number(touchesBound(a)) ||
          reach(b) - reach(a),
      );
  if (!source) throw new Error('No source of a join can come first');
  const inside = new Set([...bound, source.alias]);
  const unbound = (expr: Expr): string[] => [...aliasesOf(expr)].filter((alias) => !inside.has(alias));
  const later = filters.filter((filter) => unbound(filter).length > 0);
  const rest = sources.filter((each) => each !== source);
  const items = [...rest, ...later];
  const keys = (item: Source | Expr): string[] =>
    'join' in item ? [item.alias, ...(item.join === 'left' ? unbound(item.on) : [])] : unbound(item);
  const branches = connected(items, keys).map((group) =>
    treeOf(
      rest.filter((each) => group.includes(each)),
      later.filter((each) => group.includes(each)),
      inside,
      schema,
    ),
  );
  const on = source.join === 'left' ? source.on : TRUE;
  const filter = and(filters.filter((each) => !later.includes(each)));
  const mentioned = new Set([
    ...aliasesOf(on),
    ...aliasesOf(filter),
    ...branches.flatMap(({ context }) => context),
  ]);
  const toOne = isToOne(source, filters, bound, schema);
  const context = [...mentioned].filter((alias) => bound.has(alias));
  return {
    source,
    on,
    filter,
    branches,
    context,
    toOne,
    single: toOne && branches.every(({ single }) => single),
  };
}

/**
 * To count, the root is the table whose rows are the hits, where there is one. To test for any hit, it
 * is the first table, under which searches that differ in a condition or two share the most.
 */
export function joinTree(search: Search, schema: Schema, purpose: 'count' | 'test'): JoinTree {
  const root = search.query.distinct || purpose === 'test' ? search.query.from[0] : undefined;
  return treeOf(search.query.from, filtersOf(search.query), new Set(), schema, root);
}
