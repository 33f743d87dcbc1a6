import { relative, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Place } from '../src/model/problem';

const FRAME = /^\s*at (?:.*? \((.+):(\d+):\d+\)|(.+):(\d+):\d+)$/m;

function locate(stack: string): Place {
  const match = FRAME.exec(stack);
  const location = match?.[1] ?? match?.[3];
  if (!match || location === undefined) return {};
  const path = location.startsWith('file:') ? fileURLToPath(location) : location;
  return { file: relative(process.cwd(), path).replaceAll(sep, '/'), line: Number(match[2] ?? match[4]) };
}

/**
 * Where `callee` was called from. Capturing one frame is cheap; formatting it reads source maps, so
 * that waits until someone asks for the file or the line.
 */
export function callerPlace(callee: (...args: never[]) => unknown): Place {
  const trace: { stack?: string } = {};
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 1;
  Error.captureStackTrace(trace, callee);
  Error.stackTraceLimit = stackTraceLimit;
  let found: Place | undefined;
  const place = (): Place => (found ??= locate(trace.stack ?? ''));
  return {
    get file() {
      return place().file;
    },
    get line() {
      return place().line;
    },
  };
}

/** Whether `callerPlace` made this. */
export function isCallerPlace(value: object): boolean {
  return Object.getOwnPropertyDescriptor(value, 'line')?.get !== undefined;
}
