import { DAY } from '../../model/domain';
import type { ColumnTypes } from '../column-types';
import { DOUBLE_DIGITS, DOUBLES, fixedPoint, FLOAT_PRECISION, FLOATS } from '../type-ranges';
import { signedIntegers, timestampsWith } from '../type-ranges';

/** A day inside the ends of `timestamp`, which move with the session's time zone. */
const TIMESTAMP_ENDS = { min: DAY, max: BigInt(Date.parse('2038-01-18')) };

export const columnTypes: ColumnTypes = {
  integers: (bits, { unsigned }) =>
    unsigned ? { ...signedIntegers(bits + 1n), min: 0n } : signedIntegers(bits),
  decimals: ({ precision = 10, scale }) => ({ ...fixedPoint(precision, scale ?? 0), decimal: true }),
  floats({ name, precision, scale }) {
    if (precision !== undefined && scale !== undefined)
      return { ...fixedPoint(Math.min(precision, DOUBLE_DIGITS), scale), approximate: true };
    return name === 'float' && (precision ?? 0) <= FLOAT_PRECISION ? FLOATS : DOUBLES;
  },
  timestamps: ({ name, precision = 0 }) => ({
    ...timestampsWith(precision),
    ...(name === 'timestamp' && TIMESTAMP_ENDS),
  }),
  impliedLengths: new Map(
    Object.entries({ char: 1, character: 1, tinytext: 255, text: 65_535, mediumtext: 16_777_215 }),
  ),
  blankPadded: [],
  nativeEnums: true,
  spatial: {
    names: /^(geometry|geography|geom(etry)?collection|(multi)?(point|linestring|polygon))$/,
    form: 'wkt',
  },
  bitsAsBytes: true,
  exactNumbersAsText: true,
  nativeBooleans: false,
  vectorParameter: (vector) => Buffer.from(Float32Array.from(vector as number[]).buffer),
};
