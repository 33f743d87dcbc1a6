import { outlineOf, type Command } from '../../dialects/commands';
import type { IsolationRules } from '../../dialects/isolation';

/** What a query does to a transaction. `read` is certain to change nothing; `write` is all else. */
export type Statement =
  | { readonly kind: 'read' | 'write' }
  /** It would start or end a transaction in a way that cannot be acted out. */
  | { readonly kind: 'refused'; readonly why: string }
  | { readonly kind: 'begin' | 'transaction mode' | 'session mode'; readonly readOnly: boolean | undefined }
  /** `chain` begins another transaction at once. */
  | { readonly kind: 'commit' | 'rollback'; readonly chain: boolean }
  | { readonly kind: 'autocommit'; readonly on: boolean }
  | { readonly kind: 'savepoint' | 'release' | 'rollback to'; readonly name: string };

type Outlines = IsolationRules['outlines'];

const BEGIN =
  /^(?:begin(?: (?:work|transaction|deferred|immediate|exclusive|isolation|read|deferrable|not deferrable)\b|$)|start transaction\b)/;
const ENDING = /^\w+(?: work| transaction)?(?: and (no )?(chain))?(?: no release)?$/;
const SAVEPOINT_COMMANDS = [
  ['savepoint', /^savepoint \S+$/],
  ['release', /^release(?: savepoint)? \S+$/],
  ['rollback to', /^rollback(?: work| transaction)? to(?: savepoint)? \S+$/],
] as const;

/** Words that a parenthesis may follow in a SELECT that calls no function of the application's. */
const HARMLESS =
  'select|from|join|on|where|and|or|not|in|any|exists|distinct|as|count|sum|min|max|avg|coalesce|lower|upper|last_insert_rowid';
const MAY_WRITE = new RegExp(String.raw` into | := | (?!(?:${HARMLESS}) )[\w$"\x80-\uffff]+ \(`);

function readOnlyIn(command: Command): boolean | undefined {
  const words = command.map(({ text }) => text.toLowerCase()).join(' ');
  if (/\bread only\b|_read_only (?::?=|to) (?:on|true|yes|1)$/.test(words)) return true;
  return /\bread write\b|_read_only /.test(words) ? false : undefined;
}

function classifyCommand(command: Command, outlines: Outlines): Statement {
  const outline = outlineOf(command);
  const last = command.at(-1)?.text.toLowerCase() ?? '';
  if (/^select\b/.test(outline)) return { kind: MAY_WRITE.test(outline) ? 'write' : 'read' };
  for (const [kind, pattern] of SAVEPOINT_COMMANDS) if (pattern.test(outline)) return { kind, name: last };
  if (BEGIN.test(outline)) return { kind: 'begin', readOnly: readOnlyIn(command) };
  if (outlines.transactionMode?.test(outline))
    return { kind: 'transaction mode', readOnly: readOnlyIn(command) };
  if (outlines.sessionMode?.test(outline)) return { kind: 'session mode', readOnly: readOnlyIn(command) };
  if (outlines.autocommit?.test(outline)) return { kind: 'autocommit', on: !/^(?:0|off|false)$/.test(last) };
  if (/^(?:xa |prepare transaction ')/.test(outline))
    return { kind: 'refused', why: 'This statement is part of a two-phase commit' };
  // Whatever starts with one of these words is never sent, even in a form that we do not know.
  const kind = outlines.commit.test(outline) ? 'commit' : /^(?:rollback|abort)\b/.test(outline) && 'rollback';
  if (!kind) return { kind: 'write' };
  const ending = ENDING.exec(outline);
  if (!ending) return { kind: 'refused', why: `This form of ${kind.toUpperCase()} cannot be acted out` };
  return { kind, chain: ending[2] !== undefined && ending[1] === undefined };
}

/** Leaves out each END that closes the body of a routine or a trigger. */
function withoutBodyEnds(commands: readonly Command[], { opensBody }: Outlines): Command[] {
  let inBody = false;
  return commands.filter((command) => {
    const outline = outlineOf(command);
    const closes = inBody && outline === 'end';
    inBody = inBody ? !closes : opensBody?.test(outline) === true;
    return !closes;
  });
}

const SENT_IN_SCRIPTS = new Set<Statement['kind']>(['read', 'write', 'savepoint', 'release', 'rollback to']);

export function classify(commands: readonly Command[], outlines: Outlines): Statement {
  const [only] = commands;
  if (only && commands.length === 1) return classifyCommand(only, outlines);
  const kinds = withoutBodyEnds(commands, outlines).map((command) => classifyCommand(command, outlines).kind);
  if (kinds.every((kind) => SENT_IN_SCRIPTS.has(kind))) return { kind: 'write' };
  return { kind: 'refused', why: 'One query holds both a transaction command and more' };
}
