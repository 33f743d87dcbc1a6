import type { DataSource } from 'typeorm';
import { entry } from '../model/memo';
import { wrap } from './wrap';

/** A process may hold several copies of TypeORM, so callers say whose class they mean. */
type DataSourceClass = typeof DataSource;

/** Runs in place of a method of `DataSource`. `real` goes on to the older hooks, and then to TypeORM. */
export type Hook = (dataSource: DataSource, real: () => Promise<unknown>) => Promise<unknown>;

const initializeHooks = new Map<DataSourceClass, Set<Hook>>();

function patchInitialize({ prototype }: DataSourceClass): Set<Hook> {
  const hooks = new Set<Hook>();
  wrap(prototype, 'initialize', (dataSource, real) =>
    [...hooks].reduce<typeof real>((inner, hook) => () => hook(dataSource, inner), real)(),
  );
  return hooks;
}

/** Sends every call of `initialize` through `hook`, until the returned function is called. */
export function aroundInitialize(copy: DataSourceClass, hook: Hook): () => void {
  const hooks = entry(initializeHooks, copy, () => patchInitialize(copy));
  hooks.add(hook);
  return () => void hooks.delete(hook);
}

/** Sends the methods that build or drop a data source's schema through `hook`, for good. */
export function aroundSchemaSetup({ prototype }: DataSourceClass, hook: Hook): void {
  for (const name of ['synchronize', 'runMigrations', 'dropDatabase'] as const) wrap(prototype, name, hook);
}
