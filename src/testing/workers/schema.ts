import type { DataSource } from 'typeorm';
import { abridged, sayProblems } from '../../report/terminal';
import { intercept } from '../isolation/intercept';
import { callContext, withCallContext } from '../isolation/call-context';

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

/** Builds the empty database `name` as the application would build its own. */
export async function buildSchema(host: DataSource, name: string, original: DataSource): Promise<void> {
  const { options } = original;
  const runner = host.createQueryRunner();
  try {
    // Options under `extra` can override the name, and what follows must never reach the user's database.
    if ((await runner.getCurrentDatabase()) !== name) throw new Error('`extra` names the database');
    if (options.type === 'postgres') {
      const schemas = new Set(host.entityMetadatas.flatMap(({ schema }) => schema ?? []));
      for (const schema of schemas) await runner.createSchema(schema, true);
    } else if (host.entityMetadatas.some(({ database }) => database)) {
      throw new Error('an entity names its own database');
    }
  } finally {
    await runner.release();
  }
  if (options.migrationsRun || !options.synchronize) await migrate(host, original);
  if (options.synchronize || host.migrations.length === 0) await host.synchronize();
}

/** How many constraints and triggers each table has. */
async function countRules(dataSource: DataSource): Promise<Map<string, number>> {
  const isOurs = (schema: string): string =>
    dataSource.options.type === 'postgres' ? `${schema} <> 'pg_catalog'` : `${schema} = DATABASE()`;
  const rules = await dataSource.query<{ name: string; total: unknown }[]>(
    `SELECT name, COUNT(*) AS total FROM (
       SELECT table_name AS name FROM information_schema.table_constraints WHERE ${isOurs('table_schema')}
       UNION ALL SELECT event_object_table FROM information_schema.triggers WHERE ${isOurs('trigger_schema')}
     ) AS rules GROUP BY name`,
  );
  return new Map(rules.map(({ name, total }) => [name, Number(total)]));
}

/** The user's database may hold what neither the data source's migrations nor its entities create. */
export async function warnOfMissingRules(original: DataSource, copy: DataSource): Promise<void> {
  const [wanted, found] = [await countRules(original), await countRules(copy)];
  const tables = copy.entityMetadatas.map(({ tableName }) => tableName);
  const lacking = [...new Set(tables)].filter((name) => (found.get(name) ?? 0) < (wanted.get(name) ?? 0));
  if (lacking.length === 0) return;
  const cause = `This worker's database lacks constraints or triggers of ${abridged(lacking)}.`;
  const fix = "List the migrations that add them in the tests' data source, or run one test file at a time.";
  sayProblems('warning', [{ cause, fix }]);
}
