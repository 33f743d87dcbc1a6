import { createRequire } from 'node:module';
import type { DataSource } from 'typeorm';
import { connect, type Connection, type AccessMode } from '../database/connect';
import { entry } from '../model/memo';
import { aroundInitialize } from '../typeorm/lifecycle';

const connections = new Map<DataSource, Promise<Connection>>();
const opening = new Set<DataSource>();
const guarded = new Set<typeof DataSource>();

/** Connects a data source, or waits for the connection that its own module has started. */
export function connectOnce(dataSource: DataSource, access: AccessMode): Promise<Connection> {
  return entry(connections, dataSource, () => {
    opening.add(dataSource);
    return connect(dataSource, access);
  });
}

/**
 * A module may call `initialize` as it loads, which would obey `dropSchema` and `synchronize`. From now
 * on such a call connects safely instead. `file` tells which copy of TypeORM the project uses.
 */
export function guardInitialize(file: string, access: AccessMode): void {
  const copy = (createRequire(file)('typeorm') as typeof import('typeorm')).DataSource;
  if (guarded.has(copy)) return;
  guarded.add(copy);
  aroundInitialize(copy, async (dataSource, real) =>
    opening.has(dataSource) ? real() : (await connectOnce(dataSource, access)).dataSource,
  );
}
