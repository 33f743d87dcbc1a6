import { CommanderError } from 'commander';
import { Disagreement } from '../database/disagreement';
import { InputError } from '../model/problem';
import { flush, say, sayProblems } from '../terminal/output';

export const EXIT = { done: 0, failed: 1, badInput: 2 } as const;

/** Shows an error as users need it, and gives the exit code. */
export function reportError(error: unknown, debug: boolean): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.badInput;
  const { message = String(error), path } = Object(error) as Partial<NodeJS.ErrnoException>;
  const isExpected = error instanceof InputError || error instanceof Disagreement;
  const fix = debug || path !== undefined ? undefined : 'Run again with --debug for a stack trace.';
  sayProblems('error', isExpected ? error.problems : [{ cause: message, fix }]);
  // Only the stacks: the other fields of a driver's error may hold a password.
  for (let each = error; debug && each instanceof Error; each = each.cause) say(each.stack ?? each.message);
  return error instanceof InputError || path !== undefined ? EXIT.badInput : EXIT.failed;
}

/** Ends the process once its output is written, since a user's module may have left a socket or a timer open. */
export async function flushAndExit(): Promise<never> {
  await flush();
  process.exit();
}
