import type { DataSource } from 'typeorm';
import type { Problem } from '../model/problem';
import { abridged, counted } from '../report/terminal';

/** TypeORM's own ways to ask create the migrations table, and `solve` changes no database. */
async function executedMigrations(dataSource: DataSource): Promise<string[]> {
  const { driver, options } = dataSource;
  const name = options.migrationsTableName ?? 'migrations';
  const table = driver.buildTableName(name, options.type === 'postgres' ? options.schema : undefined);
  const runner = dataSource.createQueryRunner();
  try {
    if (!(await runner.hasTable(table))) return [];
    const path = table.split('.').map((part) => driver.escape(part));
    const rows = (await runner.query(`SELECT name FROM ${path.join('.')}`)) as { name: string }[];
    return rows.map((row) => row.name);
  } finally {
    await runner.release();
  }
}

/** A plan is solved and checked against the database as it is, which lacks the rules of such migrations. */
export async function pendingMigrations(dataSource: DataSource): Promise<Problem[]> {
  const { migrations, options } = dataSource;
  // A project that only synchronizes its test database never runs them there.
  if (migrations.length === 0 || (options.synchronize && !options.migrationsRun)) return [];
  const executed = new Set(await executedMigrations(dataSource));
  const pending = migrations
    .map((each) => each.name ?? each.constructor.name)
    .filter((name) => !executed.has(name));
  if (pending.length === 0) return [];
  const cause = `The database has not run ${counted(pending.length, 'migration')}: ${abridged(pending)}. Their tables, rules and rows are not seen.`;
  return [{ cause, fix: 'Run your migrations first.' }];
}
