import type { IsolationRules } from '../../isolation';
import { syntax } from '../syntax';
import { emulate } from './emulation';
import { lexicon } from './lexicon';
import { rawMethods } from './raw-connection';

const ER_XAER_RMFAIL = 1399;
const ER_XA_TEMP_TABLE = 4091;

const NEEDS_COMMIT = new Map<unknown, string>([
  [
    ER_XAER_RMFAIL,
    'This statement would end the transaction, as a change of schema does on MySQL, or a procedure with a transaction of its own',
  ],
  [
    ER_XA_TEMP_TABLE,
    'Unless the role is granted SESSION_VARIABLES_ADMIN, a temporary table needs a transaction that can commit',
  ],
]);

interface Connection {
  format(sql: string, parameters: unknown): string;
  destroy(): void;
}

/** From 8.0.29 MySQL allows no temporary table in an XA transaction unless this is off. MariaDB skips the comment. */
const detachOnPrepare = (value: string): string => `/*!80029 SET xa_detach_on_prepare = ${value} */`;

export const isolation: IsolationRules = {
  // In an XA transaction the server refuses whatever would commit implicitly, even inside a procedure.
  begin: (id) => [`XA START '${id}'`],
  rollback: (id) => [`XA END '${id}'`, `XA ROLLBACK '${id}'`],
  optionalSetting: { set: detachOnPrepare('OFF'), reset: detachOnPrepare('DEFAULT') },
  beginCommits: true,
  setsNextTransaction: true,
  cancel: { identify: 'SELECT CONNECTION_ID() AS id', stop: (id) => `KILL QUERY ${id}` },

  lexicon,
  findBackslashEscapes: `SELECT 1 FROM DUAL WHERE NOT FIND_IN_SET('NO_BACKSLASH_ESCAPES', @@sql_mode)`,
  outlines: {
    commit: /^commit\b/,
    transactionMode: /^set (?:transaction |@ @ (?:transaction|tx)_read_only )/,
    sessionMode:
      /^set (?:(?:session|local) transaction |(?:session |local |@ @ (?:session|local) \. )?(?:transaction|tx)_read_only )/,
    autocommit: /^set (?:session |local |@ @ (?:(?:session|local) \. )?)?autocommit :?= \S+$/,
  },
  interpolate: (connection, sql, parameters) =>
    sql.includes('??') ? (connection as Connection).format(sql, parameters) : sql,
  databases: {
    list: `SELECT schema_name AS name, schema_name = DATABASE() AS \`current\` FROM information_schema.schemata
      WHERE schema_name NOT IN ('information_schema', 'performance_schema', 'sys')`,
    use: (name) => `USE ${syntax.quote(name)}`,
  },

  emulate,
  needsCommit: (error) => NEEDS_COMMIT.get(Reflect.get(Object(error), 'errno')),
  // A deadlock rolls the whole transaction back. Outside one, a savepoint does not outlive its own statement.
  isLost: (run) =>
    run('SAVEPOINT scenarios_probe')
      .then(() => run('RELEASE SAVEPOINT scenarios_probe'))
      .then(
        () => false,
        () => true,
      ),

  rawMethods,
  resettingMethods: ['changeUser', 'reset'],
  discard: async (connection) => (connection as Connection).destroy(),
  releaseLocks: 'DO RELEASE_ALL_LOCKS()',
};
