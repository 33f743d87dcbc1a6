import { commandsOf, isToken, outlineOf, type Command } from '../../commands';
import { cannotRollBack, type Emulation, type EmulationContext, type Request } from '../../isolation';
import { refuseFullTextSearch } from './full-text';
import { lexicon } from './lexicon';
import { readingOnly } from './read-only';

/** The statements that by themselves leave nothing in the session. */
const STATELESS =
  /^(?:\(|(?:select|with|values|table|insert|replace|update|delete|truncate|show|explain|describe|desc|do|savepoint|release|rollback)\b)/;
/** What does so in any statement or stored code: a variable that is assigned, a named lock, a temporary table. */
const STATEFUL = /:=|\binto @|(?:\bset|,) (?:@ )+[^,(]+ =|\bset session\b|\b(?:get_lock|temporary)\b/;
/** No rollback undoes these, so they are not repeated after one. */
const NOT_TRANSACTIONAL = /^(?:set|use|prepare|deallocate|handler|create|drop)\b/;
const SETS_GLOBAL =
  /(?:^|\b(?:begin|atomic|then|else|do|loop|repeat) )set (?:.*, )?(?:@ @ )?(?:global|persist|persist_only) (?:\. )?\S+ :?=/;
const CATCHES_ERRORS = /\bdeclare (?:continue|exit) handler for (?:.*, )?sqlexception\b/;
const OWN_TRANSACTION = /(?:^|\b(?:begin|then|else|do|loop|repeat) )(?:start transaction|commit)\b/;
const TRUNCATE = /^truncate (?:table )?[^ ]+(?: \. [^ ]+)?$/;

/** `TRUNCATE` would commit. */
function deleteInPlaceOf(sql: string, commands: readonly Command[]): string | undefined {
  const [command = [], ...others] = commands;
  if (others.length > 0 || !TRUNCATE.test(outlineOf(command))) return undefined;
  const table = command[isToken(command[1], 'table') ? 2 : 1];
  return `DELETE FROM ${sql.slice(table?.start)}`;
}

/** The first name after the words that lead up to a statement's table. */
function tableOf(command: Command): string | undefined {
  const lead =
    /^(?:create|or|temporary|table|if|not|exists|insert|replace|update|delete|truncate|ignore|into|from)$/;
  return command.find(({ kind, text }) => kind !== 'word' || !lead.test(text))?.text.toLowerCase();
}

export async function emulate(context: EmulationContext): Promise<Emulation> {
  const temporaryTables = new Set<string | undefined>();
  let [used, changedSession] = [false, false];

  const run = async (request: Request): Promise<unknown> => {
    const { sql, commands, storedCode } = request;
    const all = [...commands, ...storedCode.flatMap((code) => commandsOf(code, lexicon()))];
    const outlines = all.map(outlineOf);
    if (outlines.some((outline) => SETS_GLOBAL.test(outline)))
      throw cannotRollBack('This statement changes a setting of the whole server');
    // The server refuses a procedure's transaction, but a handler would pass that off as the application's failure.
    if ([CATCHES_ERRORS, OWN_TRANSACTION].every((form) => outlines.some((outline) => form.test(outline))))
      throw cannotRollBack('This statement calls a procedure with a transaction of its own');
    await refuseFullTextSearch(context, all);
    used = true;
    changedSession ||= outlines.some(
      (outline, at) => STATEFUL.test(outline) || (at < commands.length && !STATELESS.test(outline)),
    );
    for (const command of all)
      if (/^create (?:or replace )?temporary /.test(outlineOf(command)))
        temporaryTables.add(tableOf(command));
    const send = (): Promise<unknown> => request.send(deleteInPlaceOf(sql, commands));
    if (!request.readOnly) return send();
    return readingOnly(context, request, (command) => temporaryTables.has(tableOf(command)), send);
  };

  const repeat =
    ({ sql, commands, send }: Request) =>
    async (): Promise<unknown> =>
      commands.every((command) => NOT_TRANSACTIONAL.test(outlineOf(command))) ||
      send(deleteInPlaceOf(sql, commands));

  const forgetInsertId = (): Promise<unknown> => context.run('DO LAST_INSERT_ID(0)');
  return {
    loaded: forgetInsertId,
    begin: () => ({ run, repeat }),
    // No statement resets a session, and MySQL does not list all that is in one.
    async endTest() {
      if (used && !changedSession) await forgetInsertId();
      used = false;
      return !changedSession;
    },
  };
}
