import { select, standardLiteral } from '../syntax';
import { WORKER_LABEL, WORKER_PREFIX, type Identity, type WorkerDatabases } from '../workers';
import { dumpSchema } from './schema-dump';
import { syntax } from './syntax';

const { quote } = syntax;

const IDENTITY = `
  SELECT JSON_ARRAY(@@hostname, @@port, @@datadir, DATABASE()) AS place,
    CONCAT_WS(' ', CURRENT_USER(), @@collation_connection) AS session`;

/** The options by which mysql2 converts values. */
const CONVERSIONS = ['timezone', 'dateStrings', 'supportBigNumbers', 'bigNumberStrings', 'decimalNumbers'];

/** MySQL has no comment on a database, so an empty table carries the label. */
const LABEL_TABLE = 'scenarios_worker';

const LABELLED = `
  SELECT table_schema AS name FROM information_schema.tables
  WHERE table_schema = ? AND table_name = '${LABEL_TABLE}' AND table_comment = ? AND IS_FREE_LOCK(?)
    AND NOT EXISTS (SELECT 1 FROM information_schema.processlist WHERE db = ?)`;

export const workers: WorkerDatabases = {
  isTemporary: () => false,
  async identify(runner): Promise<Identity> {
    const [row] = await select<{ place: unknown; session: string }>(runner, IDENTITY);
    const { options } = runner.connection;
    const given = { ...options, ...options.extra } as Record<string, unknown>;
    return {
      database: JSON.stringify(row?.place),
      session: JSON.stringify([row?.session, ...CONVERSIONS.map((name) => given[name])]),
    };
  },
  copying: {
    kind: 'server',
    spansDatabases: true,
    async create(original, name) {
      const [row] = await select<{ name: string }>(original, 'SELECT @@collation_database AS name');
      // A collation implies its character set.
      await original.query(`CREATE DATABASE ${quote(name)} COLLATE ${row?.name}`);
    },
    async mark(copy, name) {
      // A user may not see other users' connections, but does see their locks.
      await copy.query('DO GET_LOCK(?, 0)', [name]);
      await copy.query(
        `CREATE TABLE ${LABEL_TABLE} (id int PRIMARY KEY) COMMENT ${standardLiteral(WORKER_LABEL + name)}`,
      );
    },
    async abandoned(runner) {
      const candidates = await select<{ name: string }>(
        runner,
        'SELECT schema_name AS name FROM information_schema.schemata WHERE schema_name LIKE ?',
        [`${WORKER_PREFIX}%`],
      );
      const found: string[] = [];
      for (const { name } of candidates)
        if ((await select(runner, LABELLED, [name, WORKER_LABEL + name, name, name])).length > 0)
          found.push(name);
      return found;
    },
    async dump(original, copy, name) {
      await original.query("SET sql_mode = '', sql_quote_show_create = 1");
      await copy.query('SET foreign_key_checks = 0');
      // Otherwise the copy would wait for the locks of a worker that tests on the original.
      await copy.query('SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED');
      return dumpSchema(original, name);
    },
    async copyRows(_, copy, { schema, bareName, columns }) {
      const list = columns.flatMap(({ name, generated }) => (generated ? [] : quote(name))).join(', ');
      const table = quote(bareName);
      await copy.query("SET sql_mode = 'NO_AUTO_VALUE_ON_ZERO'");
      await copy.query(`INSERT INTO ${table} (${list}) SELECT ${list} FROM ${quote(schema)}.${table}`);
    },
  },
};
