import type { IsolationRules } from '../isolation';

const NO_COMMIT = 'a test cannot commit';

export const isolation: IsolationRules = {
  // A held cursor is evaluated on commit. This one fails, which turns any commit into a rollback.
  begin: (id) => [
    `START TRANSACTION; DECLARE ${id} CURSOR WITH HOLD FOR SELECT ('${NO_COMMIT} ' || random())::int`,
  ],
  rollback: () => ['ROLLBACK'],
  aborts: true,
  findDeferred: 'SELECT 1 FROM pg_constraint WHERE condeferred LIMIT 1',
  cancel: { identify: 'SELECT pg_backend_pid() AS id', stop: (id) => `SELECT pg_cancel_backend(${id})` },
  refusedCommit: (error) => error.message.includes(NO_COMMIT),
};
