import { codeOf, type Storage } from '../storage';
import { select } from '../syntax';
import { syntax } from './syntax';

const A_YEAR = 365 * 24 * 60 * 60;

export const storage: Storage = {
  mutex(purpose) {
    // Locks are the whole server's, and their names have at most 64 characters.
    const name = `CONCAT('${purpose} ', SHA2(CONCAT('typeorm-scenarios ', COALESCE(DATABASE(), '')), 224))`;
    return { before: `DO GET_LOCK(${name}, ${A_YEAR})`, after: `DO RELEASE_LOCK(${name})` };
  },
  // TRUNCATE would commit.
  emptyTables: (_, components) =>
    Promise.resolve(syntax.withDeferredKeys(components.flat().map(({ sql }) => `DELETE FROM ${sql}`))),
  emptiesUnchecked: true,
  isStillReferenced: (error) => codeOf(error).startsWith('ER_ROW_IS_REFERENCED'),
  async countChanges(runner) {
    const sql = `SHOW SESSION STATUS WHERE Variable_name IN ('Handler_update', 'Handler_delete')`;
    const rows = await select<{ Value: string }>(runner, sql);
    return rows.reduce((sum, { Value }) => sum + Number(Value), 0);
  },
  // Only MariaDB has sequences. SETVAL takes a constant, and ignores one that would move the sequence back.
  moveSequence({ table, column, highest }) {
    // Without its database, so that an export can be loaded into another.
    const home = `${syntax.quote(table.schema)}.`;
    const isLocal = table.onSearchPath && column.sequence.startsWith(home);
    const sequence = isLocal ? column.sequence.slice(home.length) : column.sequence;
    const fits = `SELECT increment >= 0 AND ${highest} < maximum_value FROM ${sequence}`;
    return `SELECT IF((${fits}), SETVAL(${sequence}, ${highest}), NULL)`;
  },
  // The variable takes only 31 bits, and zero is the real time.
  setClock: (time) => ({
    before: `SET timestamp = LEAST(COALESCE(UNIX_TIMESTAMP(${time}), 0), ${2 ** 31 - 1})`,
    after: 'SET timestamp = DEFAULT',
  }),
  isDenied: (error) => /^ER_\w*ACCESS_DENIED/.test(codeOf(error)),
  triggerAdvice:
    'MySQL cannot turn a trigger off: drop it in this database, or let its body do nothing for the seeding user',
  committingCreate: { options: 'ENGINE = InnoDB CHARSET = utf8mb4' },
};
