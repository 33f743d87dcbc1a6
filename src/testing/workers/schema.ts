import type { DataSource } from 'typeorm';
import { existingTables } from '../../database/existing-tables';
import { withOwnRunner } from '../../database/own-runner';
import { intercept } from '../isolation/intercept';
import { callContext, withCallContext } from '../isolation/call-context';
import { identityOf } from './address';

/** A migration that imports the application's data source, or uses Active Record, would change the user's rows. */
async function migrate(host: DataSource, original: DataSource): Promise<void> {
  const guarded = async (real: () => Promise<unknown>): Promise<unknown> => {
    if (!callContext().migration) return real();
    throw new Error("a migration queries the application's data source instead of its own query runner");
  };
  const stop = intercept(original, {
    separateRunners: false,
    query: (_runner, _request, real) => guarded(real),
    connect: guarded,
    released: () => undefined,
    closing: async () => undefined,
  });
  await withCallContext({ migration: true }, () => host.runMigrations()).finally(stop);
}

/**
 * Builds the tables of `original` on a copy as the application would, if the copy did not get them: the user's
 * database has none, or got them only after it was copied.
 */
export async function buildMissingSchema(host: DataSource, original: DataSource): Promise<void> {
  // Options under `extra` can override the name, and nothing of a worker's must reach the user's database.
  if ((await identityOf(host))?.database === (await identityOf(original))?.database)
    throw new Error('`extra` names the database');
  const found = (await existingTables(host)).length;
  const wanted = host.entityMetadatas.filter(({ tableType }) => tableType !== 'view').length;
  if (found === wanted || (found > 0 && found >= (await existingTables(original)).length)) return;
  await withOwnRunner(host, async (runner) => {
    const schemas = new Set(host.entityMetadatas.flatMap(({ schema }) => schema ?? []));
    if (host.driver.schema !== undefined)
      for (const schema of schemas) await runner.createSchema(schema, true);
  });
  const { migrationsRun, synchronize } = original.options;
  if (migrationsRun || !synchronize) await migrate(host, original);
  if (synchronize || host.migrations.length === 0) await host.synchronize();
}
