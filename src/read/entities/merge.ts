import type { ColumnDescription, SqlType } from '../../dialects/description';
import type { Value } from '../../model/domain';
import type { Dialect } from '../../dialects/dialect';
import { intersect, withBound } from './bounds';
import { valuesOfType, type Values } from './column-types';
import type { ColumnMetadata } from './entities';
import { holdsNothing } from './narrow';

/** A column as the entities and the database know it. At least one of them does. */
export interface ColumnSource {
  readonly name: string;
  readonly declared?: ColumnDescription;
  readonly real?: ColumnDescription;
  readonly metadata?: ColumnMetadata;
}

function within(members: readonly Value[] | undefined, { oneOf }: Values): readonly Value[] | undefined {
  const labels = oneOf?.map(String);
  return members && labels ? members.filter((member) => labels.includes(String(member))) : (members ?? oneOf);
}

function mergeValues(declared: Values, real: Values, isAdvisory: boolean): Values {
  const [own, other] = [declared.domain, real.domain];
  if (own.kind === 'opaque' && other.kind === 'opaque') {
    if (!own.element || !other.element)
      return own.type === other.type ? { domain: { ...own, ...other } } : declared;
    return {
      domain: { ...own, element: { ...own.element, ...mergeValues(own.element, other.element, isAdvisory) } },
    };
  }
  if (own.kind === other.kind) {
    const rules = declared.rules ?? real.rules;
    const both = { domain: intersect(own, other), oneOf: within(declared.oneOf, real), rules };
    // A migration changed the type, as from varchar(20) to uuid, and the entity never followed.
    return holdsNothing(both) ? real : both;
  }
  // TypeORM keeps some types in columns of another, and SQLite's column types are only hints.
  const emulated = own.kind === 'opaque' || own.kind === 'boolean' || declared.oneOf !== undefined;
  if (!emulated && !isAdvisory) return real;
  return declared.oneOf ? { ...declared, oneOf: within(declared.oneOf, real) } : declared;
}

function undeclaredValues(type: SqlType, dialect: Dialect): Values {
  return type.storesBoolean ? { domain: { kind: 'boolean' } } : valuesOfType(type, dialect);
}

/** Gives back the characters that the catalog lost from an enum's or a set's members, where the entity has them. */
function withExactMembers(real: SqlType, declared: SqlType | undefined): SqlType {
  if (!real.lossy) return real;
  const listed = (real.members ?? []).map(String);
  const asListed = (member: string | number): string =>
    String(member).replace(/[\u{10000}-\u{10ffff}]/gu, '?');
  if (declared?.members)
    return { ...real, members: declared.members.filter((member) => listed.includes(asListed(member))) };
  return {
    ...real,
    members: real.name === 'set' ? listed.filter((member) => !member.includes('?')) : undefined,
  };
}

/** What both the declared type and the real one hold. If the database repeats the entity, that is the declared. */
function valuesOfTypes({ declared, real }: ColumnSource, dialect: Dialect): Values {
  const actual = real && withExactMembers(real.type, declared?.type);
  if (!declared) return undeclaredValues(actual as SqlType, dialect);
  const own = valuesOfType(declared.type, dialect);
  return actual ? mergeValues(own, valuesOfType(actual, dialect), actual.advisory === true) : own;
}

/** What the column may hold, by its types and by what TypeORM and the property use it for. */
export function valuesOf(source: ColumnSource, designType: unknown, dialect: Dialect): Values {
  const { declared, real, metadata } = source;
  const values = valuesOfTypes(source, dialect);
  const { domain } = values;
  const counts = (declared ?? real)?.increment || metadata?.isVersion;
  if (counts) return { ...values, domain: withBound(domain, 'min', 1) ?? domain };
  if (metadata?.transformer) return values;
  const isFlag = designType === Boolean && domain.kind === 'number' && domain.scale === 0;
  if (isFlag) return { domain, oneOf: [0n, 1n] };
  const isList = designType === Array && domain.kind === 'opaque' && domain.type === 'json';
  return isList ? { domain: { ...domain, shape: 'array' } } : values;
}
