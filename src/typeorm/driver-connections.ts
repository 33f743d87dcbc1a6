import type { EventEmitter } from 'node:events';
import type { DataSource } from 'typeorm';

/** A pool of `pg`, `mysql2` or `mysql`. */
interface Pool extends EventEmitter {
  readonly _clients?: readonly object[];
  readonly _allConnections?: readonly object[] | { toArray(): object[] };
}

/** Where TypeORM's drivers keep their pools, or SQLite's one connection. */
interface Holders {
  readonly master?: Pool;
  readonly slaves?: readonly Pool[];
  readonly pool?: Pool;
  readonly poolCluster?: { readonly _nodes: Readonly<Record<string, { readonly pool: Pool }>> };
  readonly databaseConnection?: object;
}

function connectionsOf({ _clients, _allConnections: all = [] }: Pool): readonly object[] {
  return _clients ?? ('toArray' in all ? all.toArray() : all);
}

/**
 * Shows `visit` each connection of the underlying driver, those to replicas included: now, and whenever a pool hands
 * one out. Returns a function that ends this.
 */
export function watchConnections({ driver }: DataSource, visit: (connection: object) => void): () => void {
  const { master, slaves = [], pool, poolCluster, databaseConnection } = driver as Holders;
  const nodes = Object.values(poolCluster?._nodes ?? {}).map((node) => node.pool);
  const pools = [master, ...slaves, pool, ...nodes].filter((each) => each !== undefined);
  if (databaseConnection) visit(databaseConnection);
  for (const each of pools) {
    for (const connection of connectionsOf(each)) visit(connection);
    each.on('acquire', visit);
  }
  return () => pools.forEach((each) => each.off('acquire', visit));
}
