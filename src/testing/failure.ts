import { inspect } from 'node:util';

/** One word for the shell of this platform. */
export function shellWord(text: string, platform = process.platform): string {
  if (/^[\w./:=@-]+$/.test(text)) return text;
  if (platform === 'win32') return `"${text.replace(/(\\*)("|$)/g, '$1$1$2$2')}"`;
  return `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

/** A case's inputs, and the command that commits its state. */
export function describeCase(name: string, input: object, config: string | undefined): string {
  const words = ['seed', '--case', name, ...(config === undefined ? [] : ['--config', config])];
  return [
    `Case:      ${name}`,
    `Inputs:    ${inspect({ ...input }, { depth: null, breakLength: Infinity, compact: true })}`,
    `Reproduce: npx typeorm-scenarios ${words.map((word) => shellWord(word)).join(' ')}`,
  ].join('\n');
}

/** Where in an error a runner's reporters are sure to show a note. */
export type NotePlace = 'message' | 'stack';

/** The same error, so that its class and its diff stay, with the note in it. */
export function withNote(thrown: unknown, note: string, place: NotePlace): unknown {
  const { message, stack } = Object(thrown) as Partial<Error>;
  const error = thrown as object;
  if (typeof message !== 'string' || typeof stack !== 'string' || Object.isFrozen(error)) {
    return new Error(`The test threw ${inspect(thrown)}\n\n${note}\n`);
  }
  const added = `\n\n${note}\n`;
  if (place === 'stack') return Object.assign(error, { stack: stack + added });
  const end = stack.includes(message) && message !== '' ? stack.indexOf(message) + message.length : 0;
  // Jest rewrites the message of a Node assertion unless someone wrote it.
  if ('generatedMessage' in error) Reflect.set(error, 'generatedMessage', false);
  Object.defineProperty(error, 'message', { value: message + added, configurable: true, writable: true });
  return Object.assign(error, { stack: stack.slice(0, end) + added + stack.slice(end) });
}
