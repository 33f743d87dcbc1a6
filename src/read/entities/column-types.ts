import type { SqlType } from '../../dialects/description';
import type { Dialect } from '../../dialects/dialect';
import { DATES, INTEGERS } from '../../dialects/type-ranges';
import { asBitField } from '../../model/bytes';
import type { Domain, Field, NumberDomain, Rule } from '../../model/domain';

export { DATES, DOUBLES, INTEGERS, TIMESTAMPS } from '../../dialects/type-ranges';

/** What a column or an input may hold, apart from NULL. */
export type Values = Pick<Field, 'domain' | 'oneOf' | 'rules'>;

/** The length of text that has no declared length: what PostgreSQL and SQLite hold at most. */
export const ANY_LENGTH = 1_000_000_000;

export const IS_UUID: Rule = {
  name: 'isUuid',
  accepts: (value) => typeof value === 'string' && /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/.test(value),
};

const INTEGER_BITS = new Map(
  Object.entries({ tinyint: 8, smallint: 16, int2: 16, mediumint: 24, int: 32, integer: 32, int4: 32 }),
);
const BIG_INTEGER = /^(bigint|int8|(unsigned )?big int)$/;
const TEXT = /char|text|clob|^enum$|^name$|^string$/;
const OPAQUE_NAMES = new Map(
  Object.entries({
    jsonb: 'json',
    halfvec: 'vector',
    'time without time zone': 'time',
    'time with time zone': 'timetz',
    'bit varying': 'bit',
  }),
);

function numbers(type: SqlType, { columnTypes }: Dialect): NumberDomain | undefined {
  const { name } = type;
  if (INTEGER_BITS.has(name) || BIG_INTEGER.test(name))
    return columnTypes.integers(BigInt(INTEGER_BITS.get(name) ?? 64), type);
  if (name === 'year') return { ...INTEGERS, min: 1901n, max: 2155n };
  if (name === 'numeric' || name === 'decimal') return columnTypes.decimals(type);
  return /^(real|float|double|double precision)$/.test(name) ? columnTypes.floats(type) : undefined;
}

function strings({ name, length, collation }: SqlType, { columnTypes }: Dialect): Domain {
  return {
    kind: 'string',
    minLength: 0,
    maxLength: length ?? columnTypes.impliedLengths.get(name) ?? ANY_LENGTH,
    collation: name === 'citext' ? 'citext' : collation,
    ...(name === 'enum' && columnTypes.nativeEnums && { enumerated: true }),
    ...(columnTypes.blankPadded.includes(name) && { blankPadded: true }),
  };
}

function opaque(
  { name, length, shape }: SqlType,
  { columnTypes: { spatial, bitsAsBytes } }: Dialect,
): Domain {
  if (spatial.names.test(name)) return { kind: 'opaque', type: spatial.form, shape: shapeOf(shape ?? name) };
  const isBinary = /blob|binary|bytea/.test(name) || (name === 'bit' && bitsAsBytes);
  const type = isBinary ? 'binary' : (OPAQUE_NAMES.get(name) ?? name.replace(/^interval .*/, 'interval'));
  if (name === 'bit' && isBinary)
    return asBitField({ kind: 'opaque', type, maxLength: Math.floor((length ?? 1) / 8) });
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
  if (/^(timestamp|datetime)/.test(name)) return dialect.columnTypes.timestamps(type);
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
