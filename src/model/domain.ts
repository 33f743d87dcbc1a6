import type { Collation } from './collation';
import type { Place } from './problem';

/**
 * A value as the evaluator and the solver hold it; its `ValueType` says how to read it. A number is
 * a bigint in units of 10^-scale, a date or timestamp is milliseconds since 1970 in UTC, a boolean
 * is 0n or 1n, and an opaque value is JSON text.
 */
export type Value = bigint | string | null;

/** A value as plans, results and users hold it. `plain.ts` converts between the two. */
export type Plain = null | boolean | number | string | readonly Plain[] | { readonly [key: string]: Plain };

export type { Collation };

export type ValueType =
  | Pick<NumberDomain, 'kind' | 'scale' | 'approximate' | 'decimal'>
  | Pick<StringDomain, 'kind' | 'collation' | 'enumerated' | 'blankPadded'>
  | {
      readonly kind: 'boolean' | 'date' | 'timestamp' | 'opaque';
      /** The column's type, where a condition means something else for it than for others of its kind. */
      readonly storedAs?: 'simple-array' | 'simple-json' | 'timestamptz';
    };

/** Bounds are inclusive, in the units of `Value`. */
export interface NumberDomain {
  readonly kind: 'number';
  readonly scale: number;
  readonly min: bigint;
  readonly max: bigint;
  /** A float: it also holds values between our steps, so their absence proves nothing. */
  readonly approximate?: boolean;
  /** Declared as a decimal: even at scale 0, dividing it is no integer division. */
  readonly decimal?: boolean;
}

/** Holds the multiples of `step` milliseconds from `min` to `max`. A date's step is `DAY`. */
export interface TimeDomain {
  readonly kind: 'date' | 'timestamp';
  readonly min: bigint;
  readonly max: bigint;
  readonly step: bigint;
}

/** Lengths count code points. */
export interface StringDomain {
  readonly kind: 'string';
  readonly minLength: number;
  readonly maxLength: number;
  readonly collation: Collation;
  /** The database's own enum type, which it orders by position and not as text. */
  readonly enumerated?: boolean;
  /** The type ignores trailing spaces in comparisons, whatever its collation. */
  readonly blankPadded?: boolean;
}

export interface BooleanDomain {
  readonly kind: 'boolean';
}

/** A type with no order. JSON and arrays have functions of their own, binary has equality, and the rest only IS NULL. */
export interface OpaqueDomain {
  readonly kind: 'opaque';
  /**
   * The type's name, for messages and for choosing a value. It also gives the `Plain` form:
   * - `json` (jsonb and simple-json too): the JSON value itself
   * - `array` (simple-array and set too): an array of `element`'s plain values
   * - `binary`: lower-case hex digits, two a byte
   * - `vector`, `cube`: an array of numbers
   * - `hstore`: an object of strings
   * - `geometry`: a GeoJSON object; `wkt`: a geometry as well-known text, such as `POINT(1 2)`
   * - any other is the database's own name (`time`, `timetz`, `interval`, `inet`, `bit`, `point`,
   *   `int4range`...): the database's text for the value, such as `12:30:00`
   */
  readonly type: string;
  /** For an array: what each of its items may be. */
  readonly element?: Field;
  /** Bounds on the items of an array or a vector, the bytes of a binary, or the digits of a bit string. */
  readonly minLength?: number;
  readonly maxLength?: number;
  /** For a geometry: its GeoJSON type, such as `Polygon`. For JSON: `array`, if the property is one. */
  readonly shape?: string;
}

export type Domain = NumberDomain | TimeDomain | StringDomain | BooleanDomain | OpaqueDomain;

/** A restriction that can be tested but not reasoned about, such as `isEmail`. It is never given NULL. */
export interface Rule {
  /** Names the rule and its arguments; it stands for the rule in fingerprints. */
  readonly name: string;
  readonly accepts: (value: Plain) => boolean;
  /** Values to try when it accepts none of those that we invent. */
  readonly examples?: () => readonly Plain[];
  /** An input of a stored plan may break it, if no cell of the state has the input's value. */
  readonly onlyIfMatched?: boolean;
}

/** What a column and an input have in common. */
export interface Field {
  readonly name: string;
  readonly domain: Domain;
  readonly nullable: boolean;
  /** The only values allowed besides NULL: an enum, or `@IsIn`. */
  readonly oneOf?: readonly Value[];
  readonly rules?: readonly Rule[];
  readonly place?: Place;
}

export const SECOND = 1000n;
export const HOUR = 3600n * SECOND;
export const DAY = 24n * HOUR;

export function isTime({ kind }: ValueType): boolean {
  return kind === 'date' || kind === 'timestamp';
}
