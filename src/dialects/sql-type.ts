import type { Collation } from '../model/domain';
import type { SqlType } from './description';

const HAS_LENGTH = /char|binary|bit|vec/;

/** Reads a type as a catalog spells it: `numeric(10,2)`, `timestamp(3) with time zone`, `int unsigned`, `text[]`. */
export function parseSqlType(text: string, collation: Collation): SqlType {
  const [, head = '', inside = '', tail = ''] = /^([^(]*)(?:\((.*)\))?(.*)$/s.exec(text) ?? [];
  const words = `${head} ${tail}`.toLowerCase();
  const name = words
    .replace(/\[\]|\bunsigned\b|\bzerofill\b|^\S+\./g, '')
    .replace(/\s+/g, ' ')
    .trim();
  const type = { name, collation, array: words.includes('[]'), unsigned: /\bunsigned\b/.test(words) };
  if (inside === '') return type;
  if (inside.startsWith("'")) {
    const members = [...inside.matchAll(/'((?:[^']|'')*)'/g)];
    return { ...type, members: members.map(([, member = '']) => member.replaceAll("''", "'")) };
  }
  if (name.startsWith('geo')) return { ...type, shape: inside.split(',')[0] };
  const [first, scale] = inside.split(',').map(Number);
  return HAS_LENGTH.test(name) ? { ...type, length: first } : { ...type, precision: first, scale };
}
