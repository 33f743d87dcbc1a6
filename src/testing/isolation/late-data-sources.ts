import { DataSource } from 'typeorm';
import { aroundInitialize, aroundSchemaSetup } from '../../typeorm/lifecycle';
import { directRunner } from '../../typeorm/runners';
import { livesInMemory } from '../workers/address';
import { guardQueries } from './intercept';
import { callContext, withCallContext } from './call-context';

/** Resolves once the data source's next query is safe to send. */
type Guard = (dataSource: DataSource) => Promise<void>;

let current: Guard | undefined;
let patched = false;

/** One that starts empty has nothing to lose, and its hook may yet have to fill the kept tables. */
function mayHoldRows(dataSource: DataSource): boolean {
  const { type, dropSchema } = dataSource.options;
  return type !== 'mongodb' && !dropSchema && !livesInMemory(dataSource);
}

function patchDataSources(): void {
  // Before the first other query, these are part of opening the data source.
  aroundSchemaSetup(DataSource, (_, real) => withCallContext({ fixture: true }, real));
  aroundInitialize(DataSource, async (dataSource, real) => {
    const watched = current !== undefined && !callContext().fixture && mayHoldRows(dataSource);
    // The queries that connect it and build its schema go to the real database.
    guardQueries(dataSource, undefined);
    const result = await real();
    if (watched) guardQueries(dataSource, async () => current?.(dataSource));
    return result;
  });
}

/** A database with none of the entities' tables has no rows to protect, and can hold no state yet. */
export async function hasTables(dataSource: DataSource): Promise<boolean> {
  const runner = directRunner(dataSource);
  try {
    for (const { tablePath } of dataSource.entityMetadatas) if (await runner.hasTable(tablePath)) return true;
    return false;
  } finally {
    await runner.release();
  }
}

/**
 * A hook may open a data source and write to it before any hook of ours runs again. Until the returned
 * function is called, the queries of every data source that is initialized meanwhile wait for `guard`.
 */
export function guardLateDataSources(guard: Guard): () => void {
  if (!patched) patchDataSources();
  patched = true;
  current = guard;
  return () => {
    if (current === guard) current = undefined;
  };
}
