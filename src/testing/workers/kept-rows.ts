import type { DataSource, QueryRunner } from 'typeorm';
import type { Entities } from '../../read/entities';

interface Kept {
  readonly table: string;
  readonly columns: string;
  /** The columns that a sequence fills. */
  readonly counters: readonly string[];
}

async function copyOnPostgres(from: DataSource, to: QueryRunner, kept: readonly Kept[]): Promise<void> {
  const dumps: unknown[] = [];
  for (const { table } of kept) {
    const [dump] = await from.query<{ json: string }[]>(`SELECT json_agg(t.*)::text AS json FROM ${table} t`);
    dumps.push(dump?.json ?? '[]');
  }
  await to.query(`TRUNCATE ${kept.map(({ table }) => table).join(', ')} CASCADE`);
  // In one statement, so that foreign keys are checked when all rows are there.
  const inserts = kept.map(
    ({ table, columns }, at) =>
      `copy_${at} AS (INSERT INTO ${table} (${columns}) OVERRIDING SYSTEM VALUE ` +
      `SELECT ${columns} FROM json_populate_recordset(NULL::${table}, $${at + 1}))`,
  );
  await to.query(`WITH ${inserts.join(', ')} SELECT 1`, dumps);
  for (const { table, counters } of kept) {
    for (const name of counters) {
      const last = `max(${from.driver.escape(name)})`;
      await to.query(
        `SELECT setval(pg_get_serial_sequence($1, $2), ${last}) FROM ${table} HAVING ${last} > 0`,
        [table, name],
      );
    }
  }
}

async function copyOnMysql({ driver }: DataSource, to: QueryRunner, kept: readonly Kept[]): Promise<void> {
  await to.query('SET FOREIGN_KEY_CHECKS = 0');
  // Otherwise the copy would wait for the locks of a worker that tests on the original.
  await to.query('SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED');
  for (const { table, columns } of kept) {
    await to.query(`DELETE FROM ${table}`);
    const source = `${driver.escape(driver.database ?? '')}.${table}`;
    await to.query(`INSERT INTO ${table} (${columns}) SELECT ${columns} FROM ${source}`);
  }
  await to.query('SET FOREIGN_KEY_CHECKS = 1');
}

/** Gives a worker's database the very rows of the kept tables, in place of any that its migrations wrote. */
export async function copyKeptRows(from: DataSource, to: DataSource, entities: Entities): Promise<void> {
  const escape = (name: string): string => from.driver.escape(name);
  const paths = [...entities.tables.values()].filter(({ table }) => table.kept).map(({ path }) => path);
  if (paths.length === 0) return;
  const runner = to.createQueryRunner();
  try {
    const kept: Kept[] = [];
    for (const path of paths) {
      const stored = (await runner.getTable(path))?.columns.filter((column) => !column.generatedType);
      if (!stored) throw new Error(`neither a migration nor an entity creates the kept table ${path}`);
      const columns = stored.map(({ name }) => escape(name)).join(', ');
      const counters = stored
        .filter((each) => each.isGenerated && each.generationStrategy !== 'uuid')
        .map(({ name }) => name);
      kept.push({ table: path.split('.').map(escape).join('.'), columns, counters });
    }
    await (entities.dialect.name === 'postgres' ? copyOnPostgres : copyOnMysql)(from, runner, kept);
  } finally {
    await runner.release();
  }
}
