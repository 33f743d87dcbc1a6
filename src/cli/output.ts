import { existsSync, statSync } from 'node:fs';
import { InputError } from '../model/problem';
import { readText, shortPath } from '../project/files';

/** Throws unless the file is new, empty, or `kind`, such as "a report", by how it opens. */
export function checkReplaceable(file: string, kind: string, isOurs: (text: string) => boolean): void {
  if (!existsSync(file)) return;
  const text = statSync(file).isFile() ? readText(file).replaceAll('\r', '') : undefined;
  if (text !== undefined && (text === '' || isOurs(text))) return;
  const cause =
    text === undefined ? 'This is not a file.' : `This file is not ${kind}, so it is not replaced.`;
  throw new InputError([
    { place: { file: shortPath(file) }, cause, fix: 'Give another name with --output.' },
  ]);
}
