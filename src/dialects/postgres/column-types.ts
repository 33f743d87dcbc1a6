import { vectorAsText, type ColumnTypes } from '../column-types';
import { DOUBLES, fixedPoint, FLOAT_PRECISION, FLOATS, signedIntegers, timestampsWith } from '../type-ranges';

export const columnTypes: ColumnTypes = {
  integers: signedIntegers,
  decimals: ({ precision, scale }) =>
    precision === undefined ? DOUBLES : { ...fixedPoint(precision, scale ?? 0), decimal: true },
  floats: ({ name, precision = 0 }) => (name === 'real' && precision <= FLOAT_PRECISION ? FLOATS : DOUBLES),
  timestamps: ({ precision = 6 }) => timestampsWith(precision),
  impliedLengths: new Map(Object.entries({ char: 1, character: 1 })),
  blankPadded: ['char', 'character', 'bpchar'],
  nativeEnums: true,
  // PostGIS's types. `point` and `polygon` are PostgreSQL's own, and are written as text.
  spatial: { names: /^(geometry|geography|geom(etry)?collection)$/, form: 'geometry' },
  bitsAsBytes: false,
  exactNumbersAsText: true,
  nativeBooleans: true,
  vectorParameter: vectorAsText,
};
