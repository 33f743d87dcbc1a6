import { quotedBy } from '../../commands';
import type { IsolationRules } from '../../isolation';
import { emulate } from './emulation';
import { isLostAtOnce, rawMethods, rollBackAtOnce } from './raw-database';

export const isolation: IsolationRules = {
  begin: () => ['BEGIN'],
  rollback: () => ['ROLLBACK'],
  oneConnection: true,

  lexicon: () => ({
    comment: String.raw`--[^\n]*`,
    text: quotedBy("'"),
    name: [quotedBy('"'), quotedBy('`'), String.raw`\[[^\]]*\]`].join('|'),
  }),
  outlines: { commit: /^(?:commit|end)\b/, opensBody: /^create (?:temp |temporary )?trigger .* begin / },

  emulate,
  needsCommit: () => undefined,
  // OR ROLLBACK ends the transaction, and only then can another begin.
  isLost: (run) =>
    run('BEGIN').then(
      () => true,
      () => false,
    ),

  rawMethods,
  isLostAtOnce,
  rollBackAtOnce,
};
