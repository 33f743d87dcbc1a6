import type { QueryRunner } from 'typeorm';
import type { Collation, CollationRule } from '../../model/collation';
import type { Listing } from '../catalog';

/** By the first pattern that a name matches, once `_nopad` is taken out of it. */
const RULES: readonly (readonly [RegExp, CollationRule])[] = [
  [/^utf8(mb[34])?_general_ci$/, 'general_ci'],
  [/^utf8(mb[34])?_unicode_ci$/, 'unicode_ci'],
  [/^(utf8(mb[34])?_)?(unicode_520|0900_ai|uca1400_ai)_ci$/, 'ai_ci'],
  [/^(utf8(mb[34])?_)?(0900|uca1400)_as_ci$/, 'as_ci'],
  [/_(turkish|tr|lithuanian|lt|latvian|lv|roman|la|hu)_(.*_)?ci$/, 'tailored_ascii_ci'],
  [/_ci$/, 'tailored_ci'],
  [/_ai_cs$/, 'ai_cs'],
  [/_cs(_ks)?$/, 'locale'],
  [/^binary$|_bin$/, 'binary'],
];
const NO_PAD = /^binary$|_0900_|_nopad_/;

function collationNamed(name: string): Collation {
  const rule = RULES.find(([pattern]) => pattern.test(name.replace('_nopad', '')))?.[1] ?? 'unknown';
  return NO_PAD.test(name) ? rule : `${rule} padded`;
}

export async function readCollations(runner: QueryRunner): Promise<Listing['collationOf']> {
  const [{ standard }] = (await runner.query('SELECT @@collation_database AS standard')) as [
    { standard: string },
  ];
  return (name = standard) => collationNamed(name.toLowerCase());
}
