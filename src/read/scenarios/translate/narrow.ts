import { isBytes } from '../../../model/bytes';
import type { Input } from '../../../model/case';
import type { Domain, Field, Plain, Rule } from '../../../model/domain';
import { fieldFault } from '../../../model/evaluate/fields';
import { withoutHints } from '../../../model/hints';
import { memo } from '../../../model/memo';
import { formatDecimal, fromPlain } from '../../../model/plain';
import type { Grammar } from '../../../dialects/grammar';
import type { InputProperty, MappedColumn } from '../../entities';
import { withBound } from '../../entities/bounds';
import { ANY_LENGTH, DATES, DOUBLES, INTEGERS, IS_UUID, TIMESTAMPS } from '../../entities/column-types';
import { isDate, storedToPlain } from '../../entities/conversion';
import { attempt } from '../../entities/findings';
import { conversionOf, type Likeness } from '../../entities/transformer';
import { isHashed, Originals } from './hashed';

/** Where a value comes from: a column or, for the clock, counts and constants, only a type. */
export interface Origin {
  readonly field: Field;
  readonly column?: MappedColumn;
}

/** An input, or one item of a list, as what it has met has narrowed it. */
export interface Variable {
  readonly property: InputProperty;
  readonly field: Input;
  readonly toProperty: (plain: Plain) => unknown;
  /** What it takes its type from. */
  readonly origin?: Origin;
  /** If it meets a hashed column: the values that it may take. */
  readonly originals?: Originals;
}

const typed = (domain: Domain): Origin => ({ field: { name: '', domain, nullable: false } });

export const TYPES = {
  integer: typed(INTEGERS),
  number: typed(DOUBLES),
  text: typed({ kind: 'string', minLength: 0, maxLength: ANY_LENGTH, collation: 'binary' }),
  boolean: typed({ kind: 'boolean' }),
  date: typed(DATES),
  timestamp: typed(TIMESTAMPS),
} as const;

export const likenessOf: (mapped: MappedColumn) => Likeness = memo(
  ({ metadata, column }) => conversionOf(metadata, column.domain, false).likeness,
);

/** The column, if its transformer makes its values differ from the entity's. */
export function encodingOf(origin: Origin | undefined): MappedColumn | undefined {
  const column = origin?.column;
  return column && (likenessOf(column) !== 'same' || isHashed(column)) ? column : undefined;
}

export function variableOf(property: InputProperty, name: string, met?: Field): Variable {
  const field = property.input(met, name);
  return { property, field, toProperty: (plain) => property.toProperty(plain, field) };
}

/** What the input's class asks of it, for values that are held as a column holds them. */
function asDeclared(declared: Field, column: MappedColumn): Rule {
  const { domain, oneOf, rules = [] } = declared;
  const parts = [...Object.values(domain), ...(oneOf ?? []), ...rules.map(({ name }) => name)];
  const accepts = (plain: Plain): boolean => {
    const own = attempt(() => storedToPlain(column.toProperty(plain), domain));
    const value = own === undefined ? undefined : fromPlain(own, domain);
    return value !== undefined && fieldFault(declared, value) === undefined;
  };
  const examples = (): Plain[] => new Originals(declared, column).stored();
  return { name: `transformed(${parts.map(String).join(', ')})`, accepts, examples };
}

/** The input is solved as its hash, which must be one that can be turned back. */
function asHash({ property, field }: Variable, column: MappedColumn): Variable {
  const { domain, transformed } = column.column;
  const declared = (!property.typed && transformed?.field) || property.input(TYPES.text.field, field.name);
  const originals = new Originals(declared, column);
  return {
    property,
    originals,
    field: { ...field, domain, oneOf: undefined, ...originals.restriction() },
    toProperty: (plain) => originals.of(plain) ?? plain,
  };
}

/** The input is solved as the column holds it, and reaches the test through the transformer. */
function throughTransformer({ property, field }: Variable, column: MappedColumn): Variable {
  const isNumeric = (column.column.transformed?.field ?? column.column).domain.kind === 'number';
  const declared = property.input(
    isNumeric || property.asFirstRead ? TYPES.number.field : undefined,
    field.name,
  );
  const { domain: own } = declared;
  let { domain } = column.column;
  for (const side of ['min', 'max'] as const) {
    if (own.kind !== 'number' || likenessOf(column) !== 'ordered') break;
    const end = attempt(() => column.toPlain(Number(formatDecimal(own[side], own.scale))));
    domain = withBound(domain, side, Number(Number(end).toPrecision(15))) ?? domain;
  }
  const rules = [...(column.column.rules ?? []), ...(property.typed ? [asDeclared(declared, column)] : [])];
  return {
    property,
    field: { ...field, domain, oneOf: column.column.oneOf, rules },
    toProperty: (plain) => (plain === null ? undefined : column.toProperty(plain)),
  };
}

/** PostgreSQL reads a parameter in the type of its column, and fails if it does not fit. */
function integerBits({ column, field: { domain } }: Origin): bigint | undefined {
  if (!column || domain.kind !== 'number' || domain.scale > 0 || domain.decimal) return undefined;
  const type = String(column.metadata?.type);
  if (/^(smallint|int2)$/.test(type)) return 16n;
  return /^(bigint|int8)$/.test(type) || domain.max >= 2n ** 31n ? 64n : 32n;
}

/** Of the things that an input meets, it follows the one that accepts the fewest values. */
function strictness(origin: Origin | undefined): number {
  if (!origin) return -1;
  const { domain, oneOf, rules } = origin.field;
  const real = origin.column ? 0.5 : 0;
  if (encodingOf(origin)) return 1000;
  if (isBytes(domain)) return origin.column?.metadata?.transformer ? 960 : 950;
  if (oneOf || rules?.some(({ name }) => name.startsWith(IS_UUID.name))) return 900;
  if (domain.kind === 'number')
    return domain.approximate ? 10 + real : 500 - domain.scale + 64 / Number(integerBits(origin) ?? 128n);
  return { opaque: -1, string: 0, boolean: 1, timestamp: 2, date: 3 }[domain.kind] * 2 + real;
}

function following(variable: Variable, origin: Origin, grammar: Grammar): Variable {
  const { property, field } = variable;
  const { column } = origin;
  // Hints speak of the property's values, and not of what a transformer stores.
  const stored = { ...variable, field: withoutHints(field) };
  if (column && isHashed(column)) return asHash(stored, column);
  if (
    column &&
    (encodingOf(origin) ||
      (column.metadata?.transformer && (!property.typed || isBytes(origin.field.domain))))
  )
    return throughTransformer(stored, column);
  const next = variableOf(property, field.name, origin.field);
  const { domain } = next.field;
  // SQLite is sent a Date with its time of day, whatever the column.
  if (domain.kind === 'date' && grammar.storesTimesAsText && isDate(next.toProperty('2000-01-01')))
    return variableOf(property, field.name, TYPES.timestamp.field);
  const bits = grammar.boundsIntegerParameters ? integerBits(origin) : undefined;
  if (bits === undefined) return next;
  const half = 2n ** (bits - 1n);
  const bounded = withBound(withBound(domain, 'min', `${-half}`) ?? domain, 'max', `${half - 1n}`);
  return { ...next, field: { ...next.field, domain: bounded ?? domain } };
}

/** The input, left only with values that can be compared with the origin's. The same object if it has no others. */
export function narrowed(variable: Variable, origin: Origin, grammar: Grammar): Variable {
  if (strictness(origin) <= strictness(variable.origin)) return variable;
  return { ...following(variable, origin, grammar), origin };
}
