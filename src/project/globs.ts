import { resolve, sep } from 'node:path';

/** Not loaded for files that are named in full. */
const tinyglobby = (): typeof import('tinyglobby') => require('tinyglobby');

/** A pair of escaped brackets, such as `\(admin\)`, or else one backslash. */
const BACKSLASH = /(\\[([{][^\\/]*\\[)\]}])|\\/g;

/** tinyglobby takes a backslash for an escape, while on Windows it separates folders. */
export function withSlashes(pattern: string, separator: string = sep): string {
  if (separator === '/') return pattern;
  return pattern.replace(BACKSLASH, (_, escaped?: string) => escaped ?? '/');
}

export function isGlob(pattern: string): boolean {
  return tinyglobby().isDynamicPattern(withSlashes(pattern));
}

/** The absolute paths of the files that users' patterns match, other than packages and declarations. */
export function glob(patterns: readonly string[], cwd: string): string[] {
  const options = {
    cwd,
    ignore: ['**/node_modules/**', '**/*.d.ts'],
    absolute: true,
    expandDirectories: false,
  };
  const slashed = patterns.map((pattern) => withSlashes(pattern));
  return tinyglobby()
    .globSync(slashed, options)
    .map((file) => resolve(file));
}
