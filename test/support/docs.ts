import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CHECKOUT } from './project';

export const page = (name: string) => readFileSync(join(CHECKOUT, name), 'utf8');

/** The code blocks that start with a comment naming their file. */
export function filesIn(name: string) {
  const blocks = page(name).matchAll(/^```[jt]s\n\/\/ ([\w./-]+)\n([^]*?)^```/gm);
  return Object.fromEntries(Array.from(blocks, ([, file = '', code = '']) => [file, code]));
}
