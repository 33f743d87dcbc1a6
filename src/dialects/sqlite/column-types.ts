import { vectorAsText, type ColumnTypes } from '../column-types';
import { DOUBLE_DIGITS, DOUBLES, fixedPoint, INTEGERS, signedIntegers, TIMESTAMPS } from '../type-ranges';

export const columnTypes: ColumnTypes = {
  // SQLite's integers all have 64 bits, but its drivers hand them over as doubles.
  integers: (bits) => (bits >= 32n ? INTEGERS : signedIntegers(bits)),
  // A decimal is stored as a double.
  decimals({ precision, scale }) {
    if (precision === undefined) return DOUBLES;
    if (precision <= DOUBLE_DIGITS) return fixedPoint(precision, scale ?? 0);
    return { ...fixedPoint(DOUBLE_DIGITS, Math.min(scale ?? 0, 8)), approximate: true };
  },
  floats: () => DOUBLES,
  timestamps: () => TIMESTAMPS,
  impliedLengths: new Map(),
  blankPadded: [],
  nativeEnums: false,
  spatial: { names: /^(geometry|geography|geom(etry)?collection)$/, form: 'geometry' },
  bitsAsBytes: false,
  exactNumbersAsText: false,
  nativeBooleans: false,
  vectorParameter: vectorAsText,
};
