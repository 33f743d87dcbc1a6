import { randomBytes } from 'node:crypto';
import type { DataSource, QueryRunner } from 'typeorm';
import { withOwnRunner } from '../../database/own-runner';
import { readCatalog, syntaxOf } from '../../dialects';
import type { Catalog, StoredTable } from '../../dialects/catalog';
import { select } from '../../dialects/syntax';
import { WORKER_PREFIX, type Definition, type ServerCopying } from '../../dialects/workers';
import { abridged } from '../../terminal/output';
import { openSideConnection } from '../../typeorm/side-connection';
import { warnOnce } from '../warnings';
import type { DatabaseCopy } from './copy';

/** A larger table stays empty in a copy, unless it is kept. A copy is made for each test file. */
const MOST_ROWS = 10_000;

function dropDatabase(runner: QueryRunner, name: string): Promise<unknown> {
  return runner.query(`DROP DATABASE IF EXISTS ${syntaxOf(runner).quote(name)}`);
}

export function dropAbandonedDatabases(dataSource: DataSource, copying: ServerCopying): Promise<void> {
  return withOwnRunner(dataSource, async (runner) => {
    for (const name of await copying.abandoned(runner))
      if (name.startsWith(WORKER_PREFIX)) await dropDatabase(runner, name).catch(() => undefined);
  });
}

/** The kept tables and their parents, and each other table that is small and whose parents are copied too. */
async function tablesToFill(
  runner: QueryRunner,
  catalog: Catalog,
  keptPaths: readonly string[],
): Promise<StoredTable[]> {
  const parentsOf = ({ foreignKeys }: StoredTable): StoredTable[] =>
    foreignKeys.flatMap(({ table }) => catalog.named(table) ?? []);
  const needed = new Set(keptPaths.flatMap((path) => catalog.find(path) ?? []));
  for (const table of needed) for (const parent of parentsOf(table)) needed.add(parent);

  const own = catalog.tables.filter(({ outside, foreign }) => !outside && !foreign);
  const isLarge = async ({ sql }: StoredTable): Promise<boolean> =>
    (await select(runner, `SELECT 1 FROM ${sql} LIMIT 1 OFFSET ${MOST_ROWS}`)).length > 0;
  const empty = new Set<StoredTable>();
  for (const table of own)
    if (table.readable === 'none' || (!needed.has(table) && (await isLarge(table)))) empty.add(table);
  for (const parent of empty)
    for (const table of own) if (!needed.has(table) && parentsOf(table).includes(parent)) empty.add(table);
  return own.filter((table) => !empty.has(table));
}

type Failures = Map<Definition, string>;

/** Runs the definitions. Those that fail are tried again while any succeeds, since they may depend on a later one. */
async function define(runner: QueryRunner, definitions: readonly Definition[]): Promise<Failures> {
  const failures: Failures = new Map();
  for (const definition of definitions) {
    if (!definition.statements) failures.set(definition, 'cannot be copied');
    try {
      for (const statement of definition.statements ?? []) await runner.query(statement);
    } catch (error) {
      failures.set(definition, (error as Error).message);
    }
  }
  return failures.size < definitions.length ? define(runner, [...failures.keys()]) : failures;
}

function describeFailures(failures: Failures): string {
  return abridged([...failures].map(([{ object }, reason]) => `${object} (${reason})`));
}

async function fill(
  original: QueryRunner,
  copy: QueryRunner,
  { copying, name, keptPaths }: { copying: ServerCopying; name: string; keptPaths: readonly string[] },
): Promise<void> {
  const tables = await tablesToFill(original, await readCatalog(original), keptPaths);
  const { beforeRows, afterRows } = await copying.dump(original, copy, name);
  const postponed = await define(copy, beforeRows);
  for (const table of tables) {
    await copying.copyRows(original, copy, table).catch((error: Error) => {
      throw postponed.size > 0
        ? new Error(`${error.message}. It lacks ${describeFailures(postponed)}`)
        : error;
    });
  }
  const failures = await define(copy, [...postponed.keys(), ...afterRows]);
  if (failures.size === 0) return;
  const cause = `This worker's database lacks ${describeFailures(failures)}.`;
  warnOnce([{ cause, fix: 'If the tests depend on that, run one test file at a time.' }]);
}

export async function copyOnServer(
  dataSource: DataSource,
  copying: ServerCopying,
  keptPaths: readonly string[],
): Promise<DatabaseCopy> {
  const name = WORKER_PREFIX + randomBytes(12).toString('hex');
  const admin = await openSideConnection(dataSource, 'bare');
  const original = admin.createQueryRunner();
  let holder: DataSource | undefined;
  const drop = async (): Promise<void> => {
    try {
      await holder?.destroy();
      await dropDatabase(original, name);
    } finally {
      await admin.destroy();
    }
  };
  try {
    await copying.create(original, name);
    holder = await openSideConnection(dataSource, 'bare', name);
    // Never released, since its connection shows that the copy is in use.
    const copy = holder.createQueryRunner();
    // Options under `extra` can override the name, and what follows must never reach the user's database.
    if ((await copy.getCurrentDatabase()) !== name) throw new Error('`extra` names the database');
    await copying.mark(copy, name);
    await fill(original, copy, { copying, name, keptPaths });
    return { name, drop };
  } catch (error) {
    await drop().catch(() => undefined);
    throw error;
  }
}
