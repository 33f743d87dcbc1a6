import type { Emulation, EmulationContext } from '../../isolation';
import { Settings } from './settings';
import { fireDeferred, PostgresTransaction, type TestState } from './transaction';

export async function emulate(context: EmulationContext): Promise<Emulation> {
  const { run, id } = context;
  /** What a rollback does not restore, and only a new connection does. */
  const sessionState = `
    SELECT ARRAY(SELECT name FROM pg_prepared_statements WHERE from_sql ORDER BY name)::text
      || EXISTS (SELECT FROM pg_cursors WHERE name = '${id}') AS state`;
  const readState = async (): Promise<unknown> => (await run<{ state: string }>(sessionState))[0]?.state;

  const initialState = await readState();
  const hasDeferrable = (await run('SELECT FROM pg_constraint WHERE condeferrable LIMIT 1')).length > 0;
  let test: TestState | undefined;
  return {
    async loaded() {
      if (hasDeferrable) await fireDeferred(run);
      await run('DISCARD SEQUENCES');
    },
    begin() {
      test ??= {
        ...context,
        settings: new Settings(run),
        emptiedTables: new Set(),
        mayDefer: hasDeferrable,
      };
      return new PostgresTransaction(test);
    },
    async endTest() {
      const ended = test;
      test = undefined;
      if (!ended) return true;
      await run('SELECT pg_advisory_unlock_all(); DISCARD SEQUENCES');
      return !ended.settings.defined && (await readState()) === initialState;
    },
  };
}
