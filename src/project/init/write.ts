import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { applyEdits, modify } from 'jsonc-parser';
import writeFileAtomic from 'write-file-atomic';
import { readText } from '../files';
import type { Manifest } from './project-facts';

/** False if the file exists, which is then left as it is. */
export function createFile(path: string, text: string): boolean {
  if (existsSync(path)) return false;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { flag: 'wx' });
  return true;
}

/** Adds a script to package.json in that file's own layout. False if it has a script of that name. */
export function addScript(name: string, command: string): boolean {
  const text = readText('package.json');
  if ((JSON.parse(text) as Manifest).scripts?.[name] !== undefined) return false;
  const [, indent = '  '] = /^([ \t]+)"/m.exec(text) ?? [];
  const formattingOptions = { insertSpaces: !indent.includes('\t'), tabSize: indent.length };
  writeFileAtomic.sync(
    'package.json',
    applyEdits(text, modify(text, ['scripts', name], command, { formattingOptions })),
  );
  return true;
}
