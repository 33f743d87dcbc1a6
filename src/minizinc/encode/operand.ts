import type { Collator } from '../../model/collation';
import type { Value, ValueType } from '../../model/domain';
import type { Fraction } from '../../model/evaluate/quantity';
import { scaleOf } from '../../model/expression';
import type { Bool, Int } from '../terms/terms';
import type { Wide } from '../terms/wide';

/** A number, a boolean and a time are all fractions. */
export type Literal = Fraction | string | null;

export interface Options {
  readonly values: readonly Literal[];
  /** NULL comes first and the rest strictly ascend, so that comparing indexes compares values. */
  readonly ranked: boolean;
  /** For strings: the order in which they ascend. They differ under every other that they are compared in. */
  readonly collator?: Collator;
}

/** One of a list of known values. */
export interface Pick {
  readonly kind: 'pick';
  readonly index: Int;
  readonly options: Options;
  /** Set for the key of a slot's copies, which equals only itself. */
  readonly copiesOf?: symbol;
}

/** A fraction that the solver computes. `denominator` is positive. */
export interface Exact {
  readonly kind: 'exact';
  readonly numerator: Wide;
  readonly denominator: Wide;
}

export interface Alternative {
  readonly when: Bool;
  readonly value: Pick | Exact;
}

/** The value of the one branch whose condition holds, and NULL if none does. */
export type Operand = readonly Alternative[];

export const NULL: Operand = [];

export function literalOf(value: Value, type: ValueType): Literal {
  return typeof value === 'bigint' ? { numerator: value, denominator: 10n ** BigInt(scaleOf(type)) } : value;
}

export function always(value: Pick | Exact): Operand {
  return [{ when: true, value }];
}

export function fixed(literal: Literal): Operand {
  return literal === null
    ? NULL
    : always({ kind: 'pick', index: 0, options: { values: [literal], ranked: false } });
}

export function whole(numerator: bigint): Operand {
  return fixed({ numerator, denominator: 1n });
}

/** Undefined if the solver decides it. */
export function knownValue(value: Pick | Exact): Literal | undefined {
  if (value.kind === 'pick')
    return typeof value.index === 'number' ? value.options.values[value.index] : undefined;
  const { numerator, denominator } = value;
  return numerator.min === numerator.max && denominator.min === denominator.max
    ? { numerator: numerator.min, denominator: denominator.min }
    : undefined;
}

export function literalKey(literal: Literal): string {
  return typeof literal === 'string' ? `'${literal}` : `${literal?.numerator}/${literal?.denominator}`;
}
