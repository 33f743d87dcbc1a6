import type { NumberDomain, Plain, TimeDomain } from '../model/domain';
import type { SqlType } from './description';
import type { Parameter } from './syntax';

/** What a database's column types hold, and how their values are written, where databases differ. */
export interface ColumnTypes {
  /** What an integer type of this many bits holds. */
  readonly integers: (bits: bigint, type: SqlType) => NumberDomain;
  /** What `decimal` and `numeric` hold. */
  readonly decimals: (type: SqlType) => NumberDomain;
  /** What `real`, `float` and `double` hold. */
  readonly floats: (type: SqlType) => NumberDomain;
  readonly timestamps: (type: SqlType) => TimeDomain;
  /** By name: the most characters in a type that is declared with no length. Other types have no limit. */
  readonly impliedLengths: ReadonlyMap<string, number>;
  /** The types that ignore trailing spaces in comparisons, whatever their collation. */
  readonly blankPadded: readonly string[];
  /** Enums are types of their own, whose members are ordered by position. */
  readonly nativeEnums: boolean;
  /** The names of the spatial types, and the opaque type that TypeORM gives their values as. */
  readonly spatial: { readonly names: RegExp; readonly form: 'geometry' | 'wkt' };
  /** The driver gives a `bit` column as bytes, and not as a string of digits. */
  readonly bitsAsBytes: boolean;
  /** The driver gives `bigint` and `decimal` values as strings. */
  readonly exactNumbersAsText: boolean;
  /** A `boolean` column takes TRUE and FALSE, and not 1 and 0. */
  readonly nativeBooleans: boolean;
  readonly vectorParameter: (vector: Plain) => Parameter;
}

/** For a database whose vectors are written as `[1,2,3]`. */
export function vectorAsText(vector: Plain): Parameter {
  return typeof vector === 'string' ? vector : JSON.stringify(vector);
}
