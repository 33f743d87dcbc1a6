import type { IsolationRules } from '../../isolation';
import { NO_JIT } from '../storage';
import { emulate } from './emulation';
import { lexicon } from './lexicon';
import { rawMethods } from './raw-client';

/** By SQLSTATE. */
const NEEDS_COMMIT: Readonly<Record<string, string>> = {
  '25001': 'This statement cannot run inside a transaction',
  '2D000': 'This procedure or DO block ends its transaction',
  '55P04': 'A new value of an enum must be committed before it is used',
};

export const isolation: IsolationRules = {
  // No COMMIT is ever sent. Should one slip through, it evaluates this held cursor, fails, and rolls back.
  begin: (id) => [
    `START TRANSACTION; SET LOCAL idle_in_transaction_session_timeout = 0; ${NO_JIT}; ` +
      `DECLARE ${id} CURSOR WITH HOLD FOR SELECT ('a test cannot commit ' || random())::int`,
  ],
  rollback: () => ['ROLLBACK'],
  aborts: true,
  cancel: { identify: 'SELECT pg_backend_pid() AS id', stop: (id) => `SELECT pg_cancel_backend(${id})` },

  lexicon,
  findBackslashEscapes: `SELECT 1 WHERE current_setting('standard_conforming_strings') = 'off'`,
  outlines: {
    commit: /^(?:commit|end)\b/,
    opensBody: /^create (?:or replace )?(?:function|procedure) .* begin atomic (?!end$)/,
    transactionMode: /^set (?:local |session )?transaction(?: |_(?:read_only|isolation|deferrable) )/,
    sessionMode: /^set (?:session characteristics |(?:session )?default_transaction_read_only )/,
  },

  emulate,
  // Inside a transaction of the application's own, production gives these errors too.
  needsCommit: (error, inTransaction) =>
    inTransaction ? undefined : NEEDS_COMMIT[String(Reflect.get(Object(error), 'code'))],

  rawMethods,
  // This resolves when the server's process has gone, and its locks with it.
  discard: (client) => (client as { end(): Promise<void> }).end(),
};
