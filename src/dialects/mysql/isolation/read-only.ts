import { outlineOf, type Command } from '../../commands';
import type { EmulationContext, Request } from '../../isolation';

const READ_ONLY_ERROR = `SIGNAL SQLSTATE '25006'
  SET MYSQL_ERRNO = 1792, MESSAGE_TEXT = 'Cannot execute statement in a READ ONLY transaction.'`;

/** A statement that writes or locks rows, at the start of a command or after a word of procedural code. */
const WRITES =
  /(?:^|\b(?:begin|atomic|then|else|do|loop|repeat) |^with .*\) )(?:(?:insert|replace) (?!\()|(?:update|delete|truncate|load) )|\bfor update\b/;
const CHANGES_TEMPORARY_TABLE = /^(?:create|drop) (?:or replace )?temporary /;

/** The server's own counts, which include the statements that stored code runs. */
const WRITE_COUNTS = `SHOW SESSION STATUS WHERE Variable_name REGEXP '^Com_(insert|replace|update|delete)'`;

/**
 * The access mode of a running transaction cannot be changed, so this gives the server's error where the server would.
 * `isTemporary` tells a command that writes to a temporary table, which a read-only transaction may do.
 */
export async function readingOnly(
  { run, withSavepoint }: EmulationContext,
  { commands, storedCode }: Request,
  isTemporary: (command: Command) => boolean,
  send: () => Promise<unknown>,
): Promise<unknown> {
  const isRefused = (command: Command): boolean =>
    CHANGES_TEMPORARY_TABLE.test(outlineOf(command)) ||
    (WRITES.test(outlineOf(command)) && !isTemporary(command));
  if (commands.some(isRefused)) return run(READ_ONLY_ERROR);
  if (storedCode.length === 0 || commands.some(isTemporary)) return send();
  const before = JSON.stringify(await run(WRITE_COUNTS));
  return withSavepoint(async () => {
    const result = await send();
    return JSON.stringify(await run(WRITE_COUNTS)) === before ? result : run(READ_ONLY_ERROR);
  });
}
