import { queriesIn, rewrite, type Expr } from './expression';
import type { Query, Source } from './query';

/** The expression with the sources of all its subqueries changed. Columns follow their source's new alias. */
export function withSources(
  expr: Expr,
  change: (source: Pick<Source, 'table' | 'alias'>) => Partial<Source>,
): Expr {
  const aliases = new Map(
    queriesIn(expr).flatMap(({ from }) =>
      from.map((source) => [source.alias, change(source).alias] as const),
    ),
  );
  const renamed = (alias: string): string => aliases.get(alias) ?? alias;
  const changed = (query: Query): Query => ({
    ...query,
    from: query.from.map((source) => ({ ...source, ...change(source) })),
    ...(query.group && { group: { ...query.group, aliases: query.group.aliases.map(renamed) } }),
  });
  return rewrite(expr, (node) => {
    if (node.kind === 'column') return { ...node, alias: renamed(node.alias) };
    if (node.kind === 'exists') return { ...node, query: changed(node.query) };
    if (node.kind !== 'aggregate') return node;
    return { ...node, parts: node.parts.map((part) => ({ ...part, query: changed(part.query) })) };
  });
}
