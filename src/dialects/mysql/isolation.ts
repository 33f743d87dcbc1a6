import type { IsolationRules } from '../isolation';

export const isolation: IsolationRules = {
  // In an XA transaction the server refuses whatever would commit implicitly, even inside a procedure.
  begin: (id) => [`XA START '${id}'`],
  rollback: (id) => [`XA END '${id}'`, `XA ROLLBACK '${id}'`],
  cancel: { identify: 'SELECT CONNECTION_ID() AS id', stop: (id) => `KILL QUERY ${id}` },
  rewrite: (sql) => sql.replace(/^\s*TRUNCATE\s+(?:TABLE\s+)?/i, 'DELETE FROM '),
  refusedCommit: (error) => error.message.includes('XAER_RMFAIL'),
};
