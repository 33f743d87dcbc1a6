import type { MaterializedView } from '../dialects/catalog';
import type { Problem } from '../model/problem';
import { stronglyConnectedComponents } from './components';
import { withReferrers, writtenTables, type WriteScope } from './scope';
import { triggersOn } from './triggers';

/** The views that a new state can outdate, each after those that it reads. */
function outdatedBy(scope: WriteScope): MaterializedView[] {
  const [{ catalog }, tables] = [scope, writtenTables(scope)];
  if (catalog.materializedViews.length === 0) return [];
  const triggered = triggersOn(catalog, tables).flatMap(({ reach }) => [...reach.tables]);
  const changed = new Set(withReferrers(catalog, [...tables, ...triggered]).map(({ name }) => name));
  const views = catalog.materializedViews.filter(({ reads }) => reads.some((name) => changed.has(name)));
  return stronglyConnectedComponents(views, ({ reads }) =>
    views.filter(({ name }) => reads.includes(name)),
  ).flat();
}

export function refreshStatements(scope: WriteScope): string[] {
  return outdatedBy(scope).flatMap(({ sql, refreshable }) =>
    refreshable ? `REFRESH MATERIALIZED VIEW ${sql}` : [],
  );
}

export function staleViewWarnings(scope: WriteScope): Problem[] {
  return outdatedBy(scope)
    .filter(({ refreshable }) => !refreshable)
    .map(({ name }) => ({
      cause: `Materialized view ${name} does not show the seeded rows, since the role may not refresh it.`,
      fix: 'Connect as its owner or, from PostgreSQL 17 on, grant the role MAINTAIN on it.',
    }));
}
