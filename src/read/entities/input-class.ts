import { notesOf } from '../../../decorators/properties';
import type { Input } from '../../model/case';
import type { Domain, Field, NumberDomain, Plain } from '../../model/domain';
import type { Expr } from '../../model/expression';
import { entry } from '../../model/memo';
import { InputError, type Problem } from '../../model/problem';
import { inputRef } from '../typing';
import { clockConditions } from './clock-bounds';
import { ANY_LENGTH, DOUBLES, INTEGERS, TIMESTAMPS, type Values } from './column-types';
import { plainToStored } from './conversion';
import { declarationOf, type Declaration } from './declaration';
import { fieldOf } from './field';
import { noFindings } from './findings';
import { enumMembers } from './narrowings';
import { locate } from './places';
import type { Requirement } from './requirement';
import { DIRECT } from './transformer';
import { unjudgedWarnings, validatedProperties } from './validators';

/** A property of an input class. For a list, all but `list` speaks of one item. */
export interface InputProperty {
  readonly name: string;
  /** For an array: how many items it may have. */
  readonly list?: { readonly min: number; readonly max: number };
  /** It has `@IsOptional`. */
  readonly optional: boolean;
  /** Its decorators or its TypeScript type say what kind of value it holds. */
  readonly typed: boolean;
  /** Names the validators that cannot be applied. */
  readonly warnings: readonly Problem[];
  /**
   * The input, named `name` by default. `met` is the column that it is compared with: the input takes its type
   * from it where the class leaves that open. Throws `InputError` if the property's decorators contradict each other.
   */
  input(met?: Field, name?: string): Input;
  /** What the input must also satisfy: bounds that move with the clock. */
  conditions(input: Input): { condition: Expr; text: string }[];
  /** The value as the application takes it. */
  toProperty(plain: Plain, input: Input): unknown;
}

export interface InputClass {
  /** Those with a decorator. TypeScript leaves no trace of the others. */
  readonly properties: readonly InputProperty[];
  /** Any property, with or without decorators. */
  property(name: string): InputProperty;
}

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

function membersOf({ name, args }: Requirement): readonly unknown[] {
  return name === 'isIn' || name === 'isEnum'
    ? enumMembers(args[0])
    : name === 'equals' || name === 'range'
      ? args
      : [];
}

function kindOf(requirements: readonly Requirement[], designType: unknown): Kind | undefined {
  const members = requirements.flatMap(membersOf).filter((member) => member !== undefined && member !== null);
  const types = new Set(members.map((member) => (member as object).constructor));
  return (
    BY_VALIDATOR.find(([names]) => requirements.some(({ name }) => names.test(name)))?.[1] ??
    BY_DESIGN_TYPE.get(designType) ??
    (types.has(String) ? 'string' : BY_DESIGN_TYPE.get([...types][0]))
  );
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
function valuesFor(
  kind: Kind | undefined,
  requirements: readonly Requirement[],
  met: Field | undefined,
): Values {
  const metKind =
    met && (met.domain.kind === 'date' || met.domain.kind === 'timestamp' ? 'time' : met.domain.kind);
  const textOnly = requirements.some(({ name }) =>
    /^(isLength|m..Length|matches|isEmail|isUrl|isUuid)$/.test(name),
  );
  // Dates, decimals and large integers travel as strings.
  const follows =
    kind === undefined ||
    kind === metKind ||
    (kind === 'string' && !textOnly && (metKind === 'time' || metKind === 'number'));
  const fractional = requirements.some(
    ({ name, args }) =>
      name === 'isNumber' ||
      name === 'isDecimal' ||
      args.some((arg) => typeof arg === 'number' && arg % 1 !== 0),
  );
  if (!met || !follows)
    return { domain: kind === 'number' && fractional ? DOUBLES : WIDEST[kind ?? 'number'] };
  const { domain, oneOf, rules } = met;
  const listed = requirements.some(({ name }) => name === 'isIn' || name === 'isEnum' || name === 'equals');
  const uuid = rules?.filter(({ name }) => name.startsWith('isUuid'));
  if (domain.kind === 'string' && uuid?.length) return { domain, rules: uuid };
  if (oneOf && !listed) return { domain, oneOf };
  if (domain.kind === 'string') return { domain: { ...domain, minLength: 0, maxLength: ANY_LENGTH } };
  if ('step' in domain) return { domain: { ...TIMESTAMPS, kind: domain.kind, step: domain.step } };
  if (domain.kind !== 'number') return { domain };
  if (domain.scale === 0) return { domain: integerTypeAround(domain) };
  const reach = [INTEGERS.max, domain.max, -domain.min].reduce((a, b) => (a > b ? a : b));
  return { domain: { ...domain, min: -reach, max: reach } };
}

function listOf({ requirements, designType }: Declaration): InputProperty['list'] {
  if (designType !== Array && !requirements.some(({ name, each }) => each || /^(isArray|array)/.test(name)))
    return undefined;
  const sizes = (wanted: string): number[] =>
    requirements.filter(({ name }) => name === wanted).map(({ args }) => Number(args[0] ?? 1));
  return {
    min: Math.max(0, ...sizes('arrayMinSize'), ...sizes('arrayNotEmpty')),
    max: Math.min(Infinity, ...sizes('arrayMaxSize')),
  };
}

function readProperty(target: Function, property: string, place: Input['place']): InputProperty {
  const declaration = declarationOf(target, property);
  const { designType, optional } = declaration;
  const list = listOf(declaration);
  const requirements = declaration.requirements
    .filter(({ each, passes }) => !list || each || !passes)
    .map((each) => ({ ...each, each: false }));
  const kind = kindOf(requirements, designType);
  const has = (names: RegExp): boolean => requirements.some(({ name }) => names.test(name));
  const asText = designType === String || has(/^(isString|isDateString|isIso8601|isNumberString|isDecimal)$/);
  return {
    name: property,
    list,
    optional,
    typed: kind !== undefined,
    warnings: unjudgedWarnings(declaration, place),
    input(met, name = property) {
      const findings = noFindings();
      const subject = {
        name,
        values: valuesFor(kind, requirements, met),
        nullable: optional && !list,
        conversion: DIRECT,
        place,
      };
      const input = fieldOf(subject, requirements, findings);
      if (findings.mistakes.length > 0) throw new InputError(findings.mistakes);
      return input;
    },
    conditions: (input) => clockConditions(requirements, inputRef(input)),
    toProperty(plain, { domain }) {
      if (plain === null) return undefined;
      if (typeof plain === 'object') return plain;
      if (asText) return String(plain);
      if (designType === BigInt) return BigInt(plain);
      // A day as a Date is local midnight, which TypeORM reads as that day in any time zone.
      if (domain.kind === 'date' && kind === 'time') return new Date(`${plain}T00:00`);
      const exact = domain.kind === 'number' && Math.abs(Number(plain)) > Number.MAX_SAFE_INTEGER;
      return plainToStored(plain, domain, exact);
    },
  };
}

/** Reads a DTO: its properties' TypeScript types, class-validator's decorators and ours. */
export function readInputClass(target: Function): InputClass {
  const known = new Map<string, InputProperty>();
  const property = (name: string): InputProperty =>
    entry(known, name, () =>
      readProperty(target, name, locate(target, `${target.name}.${name}`, { property: name })),
    );
  const names = new Set([...validatedProperties(target), ...notesOf(target).map((note) => note.property)]);
  return { properties: [...names].map(property), property };
}
