import type { IsolationRules } from '../isolation';

export const isolation: IsolationRules = {
  begin: () => ['BEGIN'],
  rollback: () => ['ROLLBACK'],
  oneConnection: true,
  // OR ROLLBACK ends the transaction, and only then can another begin.
  isLost: (run) =>
    run('BEGIN').then(
      () => true,
      () => false,
    ),
};
