import { basename, parse } from 'node:path';
import { Script } from 'node:vm';
import { capitalized } from '../model/text';

/** What the generated files call their own variables. */
const OURS = new Set([
  'db',
  'input',
  'rows',
  'guard',
  'now',
  'text',
  'constant',
  'test',
  'dataSource',
  'manager',
  'result',
  'constructor',
]);

/** The first words of any text, as one identifier. */
export function camelCase(text: string): string {
  const words = (text.match(/[\p{L}\d]+/gu) ?? [])
    .slice(0, 6)
    .map((word) => (word === word.toUpperCase() ? word.toLowerCase() : word));
  return words
    .map(capitalized)
    .join('')
    .replace(/^./, (first) => first.toLowerCase());
}

export function plural(noun: string): string {
  return /[^aeiou]y$/.test(noun)
    ? `${noun.slice(0, -1)}ies`
    : /(s|x|ch|sh)$/.test(noun)
      ? `${noun}es`
      : `${noun}s`;
}

/** `name`, with a number after it if it is taken. */
export function unusedName(name: string, taken: { has(name: string): boolean }, separator = ''): string {
  let [unused, number] = [name, 1];
  while (taken.has(unused)) unused = `${name}${separator}${++number}`;
  return unused;
}

function canBeDeclared(name: string): boolean {
  try {
    return new Script(`'use strict'; async () => { let ${name}; }`) instanceof Script;
  } catch {
    return false;
  }
}

/** A name for a variable that holds `noun`. */
export function variableName(noun: string, taken: { has(name: string): boolean }): string {
  const name = camelCase(noun);
  return unusedName(name && !OURS.has(name) && canBeDeclared(name) ? name : `the${capitalized(name)}`, taken);
}

/** A module's name: that of its file, or of its folder if it is an index. */
export function stemOf(file: string): string {
  const { name, dir } = parse(file);
  return name === 'index' ? basename(dir) : name;
}
