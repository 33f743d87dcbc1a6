import { entry } from '../../../model/memo';
import { commandsOf, isToken, quotedBy, type Command, type Lexicon } from '../../commands';
import type { Request } from '../../isolation';

const COMMENT = String.raw`--[^\n\r]*`;
const IN_DOLLARS = String.raw`(?<tag>\$(?:[A-Za-z_\x80-\uffff][\w\x80-\uffff]*)?\$)[^]*?\k<tag>`;
/** An escape string may be continued on a later line, with no second E. */
const WITH_ESCAPES = String.raw`[eE]${quotedBy("'", true)}(?:(?:\s|${COMMENT}[\n\r])+${quotedBy("'", true)})*`;

export function lexicon(backslashEscapes = false): Lexicon {
  return {
    comment: COMMENT,
    nestedComments: true,
    text: [WITH_ESCAPES, quotedBy("'", backslashEscapes), IN_DOLLARS].join('|'),
    name: quotedBy('"'),
  };
}

const storedCommands = new Map<string, Command[]>();

/** Procedural code, with the texts in it, since it may execute those. */
function commandsInCode(code: string): Command[] {
  const commands = commandsOf(code, lexicon());
  const texts = commands.flat().filter(({ kind }) => kind === 'text');
  return [...commands, ...texts.flatMap(({ text }) => commandsInCode(text))];
}

/** The commands that a request may run without their being its own: those of DO blocks and stored code. */
export function innerCommands({ commands, storedCode }: Request): Command[] {
  const blocks = commands.filter(([first]) => isToken(first, 'do')).flat();
  const bodies = blocks.filter(({ kind }) => kind === 'text').map(({ text }) => text);
  const stored = storedCode.flatMap((code) => entry(storedCommands, code, () => commandsInCode(code)));
  return [...bodies.flatMap(commandsInCode), ...stored];
}
