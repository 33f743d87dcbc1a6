import { realpathSync } from 'node:fs';
import { select } from '../syntax';
import type { WorkerDatabases } from '../workers';

export const workers: WorkerDatabases = {
  isTemporary: (options) =>
    options.type === 'sqljs'
      ? !options.location && !options.autoSaveCallback
      : options.database === ':memory:',
  async identify(runner) {
    // sql.js works on a copy of its file in memory.
    if (runner.connection.options.type === 'sqljs') return undefined;
    const [main] = await select<{ file: string }>(
      runner,
      "SELECT file FROM pragma_database_list WHERE name = 'main'",
    );
    return main?.file ? { database: realpathSync(main.file), session: '' } : undefined;
  },
  copying: {
    kind: 'file',
    copyTo: (original, file) => original.query('VACUUM INTO ?', [file]),
  },
};
