import type { SqlType } from '../../dialects/description';
import { DAY, type Domain, type Field, type NumberDomain, type Rule } from '../../model/domain';
import type { Dialect } from '../../dialects/dialect';

/** What a column or an input may hold, apart from NULL. */
export type Values = Pick<Field, 'domain' | 'oneOf' | 'rules'>;

/** The length of text that has no declared length: what PostgreSQL and SQLite hold at most. */
export const ANY_LENGTH = 1_000_000_000;

const SAFE = BigInt(Number.MAX_SAFE_INTEGER);
const DOUBLE_DIGITS = 15;
const FIRST_DAY = BigInt(Date.parse('1000-01-02'));
const LAST_DAY = BigInt(Date.parse('9999-12-31'));

export const INTEGERS: NumberDomain = { kind: 'number', scale: 0, min: -SAFE, max: SAFE };
export const DOUBLES: NumberDomain = { ...decimals(DOUBLE_DIGITS, 4), approximate: true };
/** Up to 2^17, a 32-bit float still tells hundredths apart. */
const FLOATS: NumberDomain = { ...DOUBLES, scale: 2, min: -13_107_199n, max: 13_107_199n };
export const DATES: Domain = { kind: 'date', min: FIRST_DAY, max: LAST_DAY, step: DAY };
export const TIMESTAMPS = { kind: 'timestamp', min: FIRST_DAY, max: LAST_DAY, step: 1n } as const;

export const IS_UUID: Rule = {
  name: 'isUuid',
  accepts: (value) => typeof value === 'string' && /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/.test(value),
};

const INTEGER_BITS = new Map(
  Object.entries({ tinyint: 8, smallint: 16, int2: 16, mediumint: 24, int: 32, integer: 32, int4: 32 }),
);
const BIG_INTEGER = /^(bigint|int8|(unsigned )?big int)$/;
const TEXT = /char|text|clob|^enum$|^name$|^string$/;
const MYSQL_TEXT_LENGTHS = new Map(Object.entries({ tinytext: 255, text: 65_535, mediumtext: 16_777_215 }));
const GEOMETRY = /^(geometry|geography|geom(etry)?collection|(multi)?(point|linestring|polygon))$/;
const OPAQUE_NAMES = new Map(
  Object.entries({
    jsonb: 'json',
    halfvec: 'vector',
    'time without time zone': 'time',
    'time with time zone': 'timetz',
    'bit varying': 'bit',
  }),
);

function decimals(precision: number, scale: number): NumberDomain {
  const max = 10n ** BigInt(precision) - 1n;
  return { kind: 'number', scale, min: -max, max };
}

function integers({ name, unsigned }: SqlType, dialect: Dialect): NumberDomain {
  const bits = BigInt(INTEGER_BITS.get(name) ?? 64);
  // SQLite's integers all have 64 bits, but its drivers hand them over as doubles.
  if (dialect.name === 'sqlite' && bits >= 32n) return INTEGERS;
  const half = 1n << (bits - 1n);
  return { ...INTEGERS, min: -half, max: (unsigned && dialect.name === 'mysql' ? 2n * half : half) - 1n };
}

function numbers(type: SqlType, dialect: Dialect): NumberDomain | undefined {
  const { name, precision, scale } = type;
  if (INTEGER_BITS.has(name) || BIG_INTEGER.test(name)) return integers(type, dialect);
  if (name === 'year') return { ...INTEGERS, min: 1901n, max: 2155n };
  if (name === 'numeric' || name === 'decimal') {
    if (precision === undefined && dialect.name !== 'mysql') return DOUBLES;
    const digits = precision ?? 10;
    if (dialect.name !== 'sqlite') return { ...decimals(digits, scale ?? 0), decimal: true };
    if (digits <= DOUBLE_DIGITS) return decimals(digits, scale ?? 0);
    return { ...decimals(DOUBLE_DIGITS, Math.min(scale ?? 0, 8)), approximate: true };
  }
  if (!/^(real|float|double|double precision)$/.test(name)) return undefined;
  if (dialect.name === 'mysql' && precision !== undefined && scale !== undefined) {
    return { ...decimals(Math.min(precision, DOUBLE_DIGITS), scale), approximate: true };
  }
  const single = dialect.name === 'postgres' ? name === 'real' : dialect.name === 'mysql' && name === 'float';
  return single && (precision ?? 0) <= 24 ? FLOATS : DOUBLES;
}

function timestamps({ name, precision }: SqlType, dialect: Dialect): Domain {
  const digits = dialect.name === 'sqlite' ? 3 : (precision ?? (dialect.name === 'mysql' ? 0 : 3));
  const step = 10n ** BigInt(Math.max(0, 3 - digits));
  if (dialect.name !== 'mysql' || name !== 'timestamp') return { ...TIMESTAMPS, step };
  // A day inside the type's own ends, which move with the session's time zone.
  return { kind: 'timestamp', min: DAY, max: BigInt(Date.parse('2038-01-18')), step };
}

function strings({ name, length, collation }: SqlType, dialect: Dialect): Domain {
  const byName = dialect.name === 'mysql' ? MYSQL_TEXT_LENGTHS.get(name) : undefined;
  const fixed = dialect.name !== 'sqlite' && (name === 'char' || name === 'character');
  return {
    kind: 'string',
    minLength: 0,
    maxLength: length ?? byName ?? (fixed ? 1 : ANY_LENGTH),
    collation: name === 'citext' ? 'caseless' : collation,
    ...(name === 'enum' && dialect.name !== 'sqlite' && { enumerated: true }),
  };
}

function opaque({ name, length, shape }: SqlType, dialect: Dialect): Domain {
  if (GEOMETRY.test(name) && (dialect.name === 'mysql' || name.startsWith('geo'))) {
    return {
      kind: 'opaque',
      type: dialect.name === 'mysql' ? 'wkt' : 'geometry',
      shape: shapeOf(shape ?? name),
    };
  }
  const isBinary = /blob|binary|bytea/.test(name) || (name === 'bit' && dialect.name === 'mysql');
  const type = isBinary ? 'binary' : (OPAQUE_NAMES.get(name) ?? name.replace(/^interval .*/, 'interval'));
  if (name === 'bit' && isBinary) return { kind: 'opaque', type, maxLength: Math.floor((length ?? 1) / 8) };
  const exact = name === 'bit' || name === 'binary' ? (length ?? 1) : type === 'vector' ? length : undefined;
  const maxLength = exact ?? length;
  return { kind: 'opaque', type, ...(exact && { minLength: exact }), ...(maxLength && { maxLength }) };
}

function shapeOf(name: string): string {
  const shapes = ['MultiPoint', 'MultiLineString', 'MultiPolygon', 'LineString', 'Polygon'];
  if (/collection/i.test(name)) return 'GeometryCollection';
  return shapes.find((shape) => name.toLowerCase().startsWith(shape.toLowerCase())) ?? 'Point';
}

function domainOf(type: SqlType, dialect: Dialect): Domain {
  const { name } = type;
  const number = numbers(type, dialect);
  if (number) return type.unsigned ? { ...number, min: 0n } : number;
  if (name === 'boolean' || name === 'bool') return { kind: 'boolean' };
  if (name === 'date') return DATES;
  if (/^(timestamp|datetime)/.test(name)) return timestamps(type, dialect);
  return TEXT.test(name) || name === '' ? strings(type, dialect) : opaque(type, dialect);
}

export function arrayOf(element: Values): Values {
  return {
    domain: { kind: 'opaque', type: 'array', element: { name: 'item', nullable: false, ...element } },
  };
}

/** An enum of numbers is a number, though the database holds its members as text. */
export function valuesOfType(type: SqlType, dialect: Dialect): Values {
  const { name, members } = type;
  if (name === 'set' || name === 'simple-array') {
    return arrayOf(
      valuesOfType({ ...type, name: 'longtext', array: false, members: members?.map(String) }, dialect),
    );
  }
  if (type.array) return arrayOf(valuesOfType({ ...type, array: false }, dialect));
  if (type.uuid || name === 'uuid') {
    const collation = name === 'uuid' ? 'binary' : type.collation;
    return { domain: { kind: 'string', minLength: 36, maxLength: 36, collation }, rules: [IS_UUID] };
  }
  const domain = domainOf(type, dialect);
  if (!members?.length) return { domain };
  if (members.every(Number.isInteger)) return { domain: INTEGERS, oneOf: members.map(BigInt) };
  return domain.kind === 'string' ? { domain, oneOf: members.map(String) } : { domain };
}
