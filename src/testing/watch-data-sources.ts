import type { DataSource } from 'typeorm';
import { DIALECTS } from '../dialects';
import { aroundInitialize, aroundSchemaSetup } from '../typeorm/lifecycle';
import { onRunnerCreation } from '../typeorm/runner-creation';
import { callContext, withCallContext } from './isolation/call-context';
import { guardQueries } from './isolation/intercept';

export interface Watcher {
  /** The application has initialized it. */
  initialized(dataSource: DataSource): void;
  /** Resolves once the application's next query is safe to send. */
  beforeQuery(dataSource: DataSource, sql: string | undefined): Promise<void>;
  /** The application uses a data source whose driver we do not support. */
  unsupported(dataSource: DataSource): void;
}

function isSupported({ options }: DataSource): boolean {
  return Object.values(DIALECTS).some(({ drivers }) => drivers.includes(options.type));
}

const watchedCopies = new WeakSet<typeof DataSource>();

/** Reports on every data source of one copy of TypeORM, for good. The queries that open one are not reported. */
export function watchDataSources(copy: typeof DataSource, watcher: Watcher): void {
  if (watchedCopies.has(copy)) return;
  watchedCopies.add(copy);
  const opening = new WeakSet<DataSource>();
  const guarded = new WeakSet<DataSource>();
  const watch = (dataSource: DataSource): void => {
    if (guarded.has(dataSource) || !dataSource.isInitialized || opening.has(dataSource)) return;
    if (!isSupported(dataSource)) return watcher.unsupported(dataSource);
    guarded.add(dataSource);
    guardQueries(dataSource, async (sql) =>
      opening.has(dataSource) ? undefined : watcher.beforeQuery(dataSource, sql),
    );
  };
  onRunnerCreation(copy, watch);
  // In a hook, these are part of opening the data source.
  aroundSchemaSetup(copy, (_, real) =>
    callContext().attempt ? real() : withCallContext({ fixture: true }, real),
  );
  aroundInitialize(copy, async (dataSource, real) => {
    if (dataSource.isInitialized) return real();
    opening.add(dataSource);
    const result = await real().finally(() => opening.delete(dataSource));
    watch(dataSource);
    if (!callContext().fixture) watcher.initialized(dataSource);
    return result;
  });
}
