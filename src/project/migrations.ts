import type { DataSource } from 'typeorm';
import { existingTables } from '../database/existing-tables';
import { withOwnRunner } from '../database/own-runner';
import { syntaxOf } from '../dialects';
import { select } from '../dialects/syntax';
import type { Problem } from '../model/problem';
import { abridged, counted } from '../terminal/output';
import { ownTablePaths } from '../typeorm/own-tables';

/** TypeORM's own ways to ask create the migrations table, and `solve` changes no database. */
async function executedMigrations(dataSource: DataSource): Promise<string[]> {
  const [path = ''] = ownTablePaths(dataSource);
  return withOwnRunner(dataSource, async (runner) => {
    if (!(await runner.hasTable(path))) return [];
    const table = path.split('.').map(syntaxOf(runner).quote).join('.');
    return (await select<{ name: string }>(runner, `SELECT name FROM ${table}`)).map(({ name }) => name);
  });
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

/**
 * The pending migrations that keep tests from solving their plan again. A database that has tables and has never
 * run a migration was built another way, as by a hook that synchronizes it, and will not run them.
 */
export async function blockingMigrations(dataSource: DataSource): Promise<Problem[]> {
  const pending = await pendingMigrations(dataSource);
  if (pending.length === 0 || dataSource.options.migrationsRun) return pending;
  const isUnmanaged =
    (await executedMigrations(dataSource)).length === 0 && (await existingTables(dataSource)).length > 0;
  return isUnmanaged ? [] : pending;
}
