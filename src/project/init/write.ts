import { existsSync } from 'node:fs';
import { applyEdits, modify } from 'jsonc-parser';
import { readText } from '../files';
import { replaceFile } from '../write-file';
import type { Manifest } from './project-facts';

/** False if the file exists, which is then left as it is. */
export function createFile(path: string, text: string): boolean {
  if (existsSync(path)) return false;
  // In one step, since the next `init` would keep a part of a file.
  replaceFile(path, text, 'this file');
  return true;
}

/** Adds a script to package.json in that file's own layout. False if it has a script of that name. */
export function addScript(name: string, command: string): boolean {
  const text = readText('package.json');
  if ((JSON.parse(text) as Manifest).scripts?.[name] !== undefined) return false;
  const [, indent = '  '] = /^([ \t]+)"/m.exec(text) ?? [];
  const formattingOptions = { insertSpaces: !indent.includes('\t'), tabSize: indent.length };
  const edited = applyEdits(text, modify(text, ['scripts', name], command, { formattingOptions }));
  replaceFile('package.json', edited, `the script ${name}`);
  return true;
}
