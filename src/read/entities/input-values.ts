import type { Domain, Field, NumberDomain } from '../../model/domain';
import { fromPlain, parseDecimal, parseTime } from '../../model/plain';
import type { Annotation } from './annotations';
import { ANY_LENGTH, DOUBLES, INTEGERS, TIMESTAMPS, type Values } from './column-types';
import { isDate } from './conversion';
import { enumMembers } from './narrowings';
import type { Requirement } from './requirement';

type Kind = 'number' | 'string' | 'boolean' | 'time' | 'opaque';

const BY_DESIGN_TYPE = new Map<unknown, Kind>([
  [Number, 'number'],
  [BigInt, 'number'],
  [String, 'string'],
  [Boolean, 'boolean'],
  [Date, 'time'],
]);

const BY_VALIDATOR: readonly (readonly [RegExp, Kind])[] = [
  [/^(isDate|isDateString|isIso8601|minDate|maxDate)$/, 'time'],
  // Digits of a given length, such as a postcode, are text.
  [/^(isLength|m..Length)$/, 'string'],
  [/^(isInt|isNumber|isNumberString|isDecimal|min|max|isPositive|isNegative|isDivisibleBy)$/, 'number'],
  [/^isBoolean$/, 'boolean'],
  [/^(isObject|isNotEmptyObject)$/, 'opaque'],
  [/^(isString|matches|isEmail|isUrl|isUuid)$/, 'string'],
];

const WIDEST: Readonly<Record<Kind, Domain>> = {
  number: INTEGERS,
  string: { kind: 'string', minLength: 0, maxLength: ANY_LENGTH, collation: 'binary' },
  boolean: { kind: 'boolean' },
  time: TIMESTAMPS,
  opaque: { kind: 'opaque', type: 'json' },
};

const LISTS = /^(isIn|isEnum|equals)$/;

export function hasAny(requirements: readonly Requirement[], names: RegExp): boolean {
  return requirements.some(({ name }) => names.test(name));
}

/** A range of whole numbers may also be a length, so it says nothing. */
function kindOfBound(bound: unknown): Kind | undefined {
  if (isDate(bound) || (typeof bound === 'string' && parseTime(bound) !== undefined)) return 'time';
  return typeof bound === 'string' || typeof bound === 'bigint' ? 'number' : undefined;
}

function kindOfMembers(requirements: readonly Requirement[]): Kind | undefined {
  const types = requirements
    .filter(({ name }) => LISTS.test(name))
    .flatMap(({ name, args }) => (name === 'equals' ? args : enumMembers(args[0])))
    .map((member) => typeof member);
  return (['string', 'number', 'boolean'] as const).find((kind) => types.includes(kind));
}

/** What an input's decorators, or else its TypeScript type, say that it holds. */
export function kindOf(requirements: readonly Requirement[], designType: unknown): Kind | undefined {
  const bounds = requirements.flatMap(({ name, args }) => (name === 'range' ? args : []));
  return (
    bounds.map(kindOfBound).find((kind) => kind !== undefined) ??
    BY_VALIDATOR.find(([names]) => hasAny(requirements, names))?.[1] ??
    BY_DESIGN_TYPE.get(designType) ??
    kindOfMembers(requirements)
  );
}

function isFractional(requirements: readonly Requirement[]): boolean {
  const hasDecimals = (arg: unknown): boolean =>
    (typeof arg === 'number' || typeof arg === 'string') && (parseDecimal(String(arg))?.scale ?? 0) > 0;
  return (
    hasAny(requirements, /^(isNumber|isDecimal)$/) || requirements.some(({ args }) => args.some(hasDecimals))
  );
}

function canFollow(kind: Kind | undefined, requirements: readonly Requirement[], { domain }: Field): boolean {
  const other = 'step' in domain ? 'time' : domain.kind;
  if (kind === undefined || kind === other) return true;
  // Dates, decimals and large integers travel as strings.
  const isText = hasAny(requirements, /^(isLength|m..Length|matches|isEmail|isUrl|isUuid)$/);
  return kind === 'string' && !isText && (other === 'time' || other === 'number');
}

/** PostgreSQL gives a parameter its column's type, and refuses a value that the type cannot hold. */
function integerTypeAround(domain: NumberDomain): NumberDomain {
  const exact = [15n, 31n, 63n].find((bits) => domain.max === (1n << bits) - 1n);
  const half = 1n << (exact ?? 31n);
  return {
    ...domain,
    min: domain.min < -half ? domain.min : -half,
    max: domain.max > half ? domain.max : half - 1n,
  };
}

/**
 * An input takes a column's type, but not the column's range: a case may well need an amount above any balance.
 * Only what the database could not even compare, such as a uuid that is none, is left out.
 */
export function valuesFor(
  kind: Kind | undefined,
  requirements: readonly Requirement[],
  met: Field | undefined,
): Values {
  if (!met || !canFollow(kind, requirements, met)) {
    const own = kind ?? 'number';
    return { domain: own === 'number' && isFractional(requirements) ? DOUBLES : WIDEST[own] };
  }
  const { domain, oneOf, rules } = met;
  const uuid = rules?.filter(({ name }) => name.startsWith('isUuid'));
  if (domain.kind === 'string' && uuid?.length) return { domain, rules: uuid };
  if (oneOf && !hasAny(requirements, LISTS)) return { domain, oneOf };
  if (domain.kind === 'string') return { domain: { ...domain, minLength: 0, maxLength: ANY_LENGTH } };
  if ('step' in domain) return { domain: { ...TIMESTAMPS, kind: domain.kind, step: domain.step } };
  if (domain.kind !== 'number') return { domain };
  if (domain.scale === 0) return { domain: integerTypeAround(domain) };
  const reach = [INTEGERS.max, domain.max, -domain.min].reduce((a, b) => (a > b ? a : b));
  return { domain: { ...domain, min: -reach, max: reach } };
}

/**
 * The values of an input whose type is known only from its source. What it meets comes first, since a string may
 * hold a number or a date. For the same reason a string starts out as a number: `inferTypes` makes it text.
 */
export function annotatedValues(
  { type, members }: Annotation,
  requirements: readonly Requirement[],
  met: Field | undefined,
): Values {
  const own = type === String && !members ? undefined : BY_DESIGN_TYPE.get(type);
  const values = valuesFor(met ? undefined : own, requirements, met);
  const allowed = type === Boolean && values.domain.kind === 'number' ? [0, 1] : members;
  const listed = allowed?.flatMap((member) => fromPlain(member, values.domain) ?? []);
  const oneOf =
    listed && (values.oneOf?.filter((value) => value !== null && listed.includes(value)) ?? listed);
  return oneOf?.length ? { ...values, oneOf } : values;
}
