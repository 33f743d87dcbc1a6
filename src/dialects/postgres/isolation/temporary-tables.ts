import { isToken, outlineOf, type Command } from '../../commands';
import type { RunSql } from '../../isolation';
import { doubleQuoted } from '../../syntax';

export type CommitAction = 'drop' | 'delete';

/** By a temporary table's name, what a commit does to it. */
export type CommitActions = ReadonlyMap<string, CommitAction>;

export async function temporaryTables(run: RunSql): Promise<string[]> {
  const rows = await run<{ name: string }>(
    `SELECT relname AS name FROM pg_class WHERE relnamespace = pg_my_temp_schema() AND relkind IN ('r', 'p')`,
  );
  return rows.map(({ name }) => name);
}

export function commitActionOf(command: Command): CommitAction | undefined {
  return /\bon commit (drop|delete)\b/.exec(outlineOf(command))?.[1] as CommitAction | undefined;
}

function creates(command: Command, table: string): boolean {
  return command.some(
    ({ text }, at) =>
      text === table && ['table', 'exists', '.'].some((word) => isToken(command[at - 1], word)),
  );
}

/** The catalog does not hold `ON COMMIT`, so it is read from the commands that may have created the table. */
export function commitActionFor(table: string, commands: readonly Command[]): CommitAction | undefined {
  const named = commands.filter(
    (command) => command.some((token) => isToken(token, 'create')) && creates(command, table),
  );
  // If none names it, the name was put together at run time.
  return (named.length > 0 ? named : commands).map(commitActionOf).find((action) => action !== undefined);
}

export async function runCommitActions(run: RunSql, actions: CommitActions): Promise<void> {
  const existing = await temporaryTables(run);
  const listOf = (action: CommitAction): string =>
    existing
      .filter((name) => actions.get(name) === action)
      .map((name) => `pg_temp.${doubleQuoted(name)}`)
      .join(', ');
  const [emptied, dropped] = [listOf('delete'), listOf('drop')];
  if (dropped) await run(`DROP TABLE ${dropped} CASCADE`);
  if (emptied) await run(`TRUNCATE ${emptied}`);
}
