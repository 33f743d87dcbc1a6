import type { FindOperator } from 'typeorm';

declare const STANDS_FOR: unique symbol;

/** Anything that stands for a `T` that the solver has yet to choose. */
export interface StandIn<T> {
  readonly [STANDS_FOR]: T;
}

/** A value, or a symbol for one. */
export type Operand<T> = T | StandIn<T | null | undefined>;

/** A value to equal, or one of TypeORM's find operators. */
export type Test<T> = Operand<T> | FindOperator<Operand<T>>;

/** Whole numbers. A day is 24 hours. */
export interface Duration {
  readonly weeks?: Operand<number>;
  readonly days?: Operand<number>;
  readonly hours?: Operand<number>;
  readonly minutes?: Operand<number>;
  readonly seconds?: Operand<number>;
}

/** TypeORM gives decimals and big integers as strings. */
type Numeric = number | bigint | string;
type Maybe<T> = StandIn<T | null | undefined>;
type Widened<T> = T extends number ? number : T extends Date ? T : T extends string ? string : T;

/**
 * An input, a field of a found row, or something computed from them. It has no value while the
 * scenario runs, so JavaScript's operators do not work on it: use `guard`, `when` and these methods.
 */
export interface Symbolic<T> extends StandIn<T> {
  /** Makes the compiler reject `if (symbol)`. Write `if (when(symbol, true))`. */
  (useWhenOrGuard: never): never;
  plus(this: Maybe<Date | string>, duration: Duration): Symbolic<Widened<T>>;
  plus(this: Maybe<Numeric>, other: Operand<Numeric>): Symbolic<Widened<T>>;
  minus(this: Maybe<Date | string>, duration: Duration): Symbolic<Widened<T>>;
  minus(this: Maybe<Numeric>, other: Operand<Numeric>): Symbolic<Widened<T>>;
  times(this: Maybe<Numeric>, other: Operand<Numeric>): Symbolic<Widened<T>>;
  /** Exact, as in JavaScript: 7 divided by 2 is 3.5. */
  dividedBy(this: Maybe<Numeric>, other: Operand<Numeric>): Symbolic<Widened<T>>;
  /** The remainder of whole numbers, as `%` gives it. */
  modulo(this: Maybe<Numeric>, other: Operand<Numeric>): Symbolic<Widened<T>>;
  lower(this: Maybe<string>): Symbolic<string>;
  upper(this: Maybe<string>): Symbolic<string>;
  /** The characters of a text, or the items of an array. */
  length(this: Maybe<string | readonly unknown[]>): Symbolic<number>;
  /** `fallback` where this is NULL, as `??` gives it. */
  orElse<Self>(this: Maybe<Self>, fallback: Operand<NoInfer<Self>>): Symbolic<Self>;
}

export type Scalar = string | number | bigint | boolean | Date | Uint8Array;

type DataKey<T> = { [K in keyof T]-?: T[K] extends (...args: never[]) => unknown ? never : K }[keyof T];

type FieldOf<T> = [NonNullable<T>] extends [Scalar | readonly unknown[]] ? Symbolic<T> : Row<NonNullable<T>>;

/** A found row. Its columns are symbols; its embeddeds, JSON objects and to-one relations are rows in turn. */
export type Row<Entity> = StandIn<Entity> & {
  readonly [K in DataKey<Entity>]: FieldOf<Awaited<Entity[K]>>;
};

/** A scenario's inputs as symbols. A list is an array of them. */
export type Symbols<Input> = {
  readonly [K in DataKey<Input>]: NonNullable<Input[K]> extends readonly (infer Item)[]
    ? readonly Symbolic<Item>[]
    : Symbolic<Input[K]>;
};

/** `T` with real entities and values in place of rows and symbols. */
export type Solved<T> =
  T extends StandIn<infer Value> ? Value : T extends Scalar ? T : { -readonly [K in keyof T]: Solved<T[K]> };
