import { aliasesOf, and, conjuncts, type Expr } from './expression';
import type { Query, Source } from './query';
import { equalitiesIn } from './references';
import { keysOf, tableOf, type Schema } from './schema';

/** WHERE and every inner join's ON, which mean the same wherever they are tested. */
export function filtersOf({ from, where }: Query): Expr[] {
  return [
    ...from.filter(({ join }) => join === 'inner').flatMap(({ on }) => conjuncts(on)),
    ...conjuncts(where),
  ];
}

/** Whether the conditions leave at most one row for the source, once the aliases in `bound` have theirs. */
export function isToOne(
  source: Source,
  filters: readonly Expr[],
  bound: ReadonlySet<string>,
  schema: Schema,
): boolean {
  const pinned = equalitiesIn(source.join === 'left' ? conjuncts(source.on) : filters)
    .filter(
      ({ column, value }) =>
        column.alias === source.alias && [...aliasesOf(value)].every((alias) => bound.has(alias)),
    )
    .map(({ column }) => column.column);
  return keysOf(tableOf(schema, source.table)).some(
    ({ columns, where }) => !where && columns.every((name) => pinned.includes(name)),
  );
}

/** The aliases whose row follows from the rows of some, those included. */
export function determinedBy(
  known: string | readonly string[],
  sources: readonly Source[],
  filters: readonly Expr[],
  schema: Schema,
): Set<string> {
  const bound = new Set([known].flat());
  for (let before = -1; bound.size > before;) {
    before = bound.size;
    for (const source of sources)
      if (!bound.has(source.alias) && isToOne(source, filters, bound, schema)) bound.add(source.alias);
  }
  return bound;
}

/** Without the left joins that no condition reads. They only repeat hits. */
export function withoutIdleJoins(query: Query, alsoRead: readonly Expr[] = []): Query {
  const read = aliasesOf(and([query.where, ...alsoRead]));
  const from = query.from.toReversed().filter(({ alias, join, on }) => {
    const matters = join === 'inner' || read.has(alias);
    if (matters) aliasesOf(on, read);
    return matters;
  });
  return { ...query, from: from.reverse() };
}
