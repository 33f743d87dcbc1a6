import { basename, dirname, extname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { InputError, type Place } from '../model/problem';
import { isJson, shortPath } from './files';

const FRAME = /^\s+at (?:.*? \()?((?:file:|\/|[A-Z]:\\).*):(\d+):\d+\)?$/gm;

/** The innermost line of the user's own code in a stack trace. */
function placeIn(stack: string): Place | undefined {
  for (const [, location = '', line] of stack.matchAll(FRAME)) {
    const file = location.startsWith('file:') ? fileURLToPath(location) : location;
    if (file.includes('node_modules') || file.startsWith(dirname(__dirname))) continue;
    return { file: shortPath(file), line: Number(line) };
  }
  return undefined;
}

const KNOWN_EXTENSION = /^\.([cm]?[jt]s|tsx)$/;

/** Node runs a file with any other extension as CommonJS, or not at all, and its error does not say so. */
function extensionFix(file: string): string | undefined {
  const extension = extname(file);
  if (KNOWN_EXTENSION.test(extension) || isJson(file)) return undefined;
  if (!KNOWN_EXTENSION.test(extension.toLowerCase()))
    return 'Only JavaScript, TypeScript and JSON are read, and the extension must say which this is.';
  const renamed = basename(file, extension) + extension.toLowerCase();
  return `Node and TypeScript know extensions only in lower case. Rename it to ${renamed}.`;
}

/** An error that one of the user's modules threw while loading, as a mistake with a place. */
export function loadFailure(file: string, error: unknown): InputError {
  if (error instanceof InputError) return error;
  const { message = String(error), stack = '', problems } = Object(error) as Partial<InputError>;
  // An error from the thread of the import hooks keeps its fields and loses its class.
  if (problems) return new InputError(problems);
  const cause = `Cannot load this module: ${message.replace(/\nRequire stack:[^]*/, '')}`;
  const place = placeIn(stack) ?? { file: shortPath(file) };
  return Object.assign(new InputError([{ place, cause, fix: extensionFix(file) }]), { cause: error });
}
