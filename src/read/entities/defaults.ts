import type { Field, Plain } from '../../model/domain';
import { fieldFault } from '../../model/evaluate/fields';
import { fromPlain } from '../../model/plain';
import type { Column } from '../../model/schema';
import { storedToPlain } from './conversion';
import { attempt } from './findings';
import type { ColumnSource } from './merge';

/** A literal, perhaps in brackets, perhaps with PostgreSQL's casts. */
const LITERAL =
  /^\(*(?:'((?:[^']|'')*)'|([+-]?[\d.]+|true|false|null))\)*(?:::[\w ."]+(?:\([\d,]+\))?[\w ]*(?:\[\])?\)*)*$/i;

function literalOf(value: unknown, { domain }: Field): Plain | undefined {
  if (domain.kind !== 'opaque' || typeof value !== 'string') return storedToPlain(value, domain, true);
  if (domain.type === 'json') return attempt(() => JSON.parse(value) as Plain);
  if (domain.element) return value === '' || value === '{}' ? [] : undefined;
  return domain.type.startsWith('time') ? value : undefined;
}

/** A default that the entity gives as a value. One that the column's own requirements refuse is no default. */
function literalDefault(literal: unknown, field: Field): Column['default'] {
  const plain = literalOf(literal, field);
  if (plain === null) return undefined;
  const value = plain === undefined ? undefined : fromPlain(plain, field.domain);
  if (plain === undefined || value === undefined) return 'computed';
  return fieldFault(field, value) === undefined ? { value: plain } : undefined;
}

/** A default that is given as SQL. */
function sqlDefault(sql: string, field: Field): Column['default'] {
  const [match, text, word] = LITERAL.exec(sql.trim()) ?? [];
  if (match === undefined) return 'computed';
  return word?.toLowerCase() === 'null'
    ? undefined
    : literalDefault(word ?? text?.replaceAll("''", "'"), field);
}

/** The entity's default, or else the database's. A generated key or a discriminator is always chosen instead. */
export function defaultOf({ declared, real, metadata }: ColumnSource, field: Field): Column['default'] {
  if (metadata?.isGenerated || metadata?.isDiscriminator) return undefined;
  const stated: unknown = metadata?.default ?? (metadata?.isVersion ? 1 : undefined);
  const actual = real?.default === undefined ? undefined : sqlDefault(real.default, field);
  if (stated === undefined) return actual;
  const own =
    declared?.default === undefined ? literalDefault(stated, field) : sqlDefault(declared.default, field);
  // Only the database can compute a default, so it must really have one.
  return own === 'computed' && real ? actual && own : own;
}
