import { compareQuantities, scaled, toFraction, type Quantity } from '../evaluate/quantity';
import { floorTo } from '../plain';
import { WHOLE_NUMBER, type SqlFunction } from './definition';

function extreme(sql: string, sign: number): SqlFunction {
  return {
    sql,
    returns: 'common',
    propagatesNull: true,
    isMonotonic: true,
    evaluate: (args) =>
      (args as readonly Quantity[]).reduce((a, b) => (compareQuantities(b, a) * sign > 0 ? b : a)),
  };
}

function whole(sql: string, sign: bigint, synonyms?: string[]): SqlFunction {
  return {
    sql,
    synonyms,
    parameters: ['number'],
    returns: { kind: 'number', scale: 0, decimal: true },
    propagatesNull: true,
    isMonotonic: true,
    evaluate([number]) {
      const { numerator, denominator } = toFraction(number as Quantity);
      return (sign * floorTo(sign * numerator, denominator)) / denominator;
    },
  };
}

function bitwise(sql: string, apply: (left: bigint, right: bigint) => bigint): SqlFunction {
  return {
    sql,
    returns: WHOLE_NUMBER,
    propagatesNull: true,
    evaluate: ([left, right]) => apply(left as bigint, right as bigint),
    invert: (result, args, at) => [result, args[1 - at] ?? null],
  };
}

export const NUMBER_FUNCTIONS: Readonly<
  Record<'greatest' | 'least' | 'floor' | 'ceil' | 'round' | 'bit_and' | 'bit_or', SqlFunction>
> = {
  greatest: extreme('GREATEST', 1),
  least: extreme('LEAST', -1),
  floor: whole('FLOOR', 1n),
  ceil: whole('CEIL', -1n, ['CEILING']),
  /** A float may round a half either way, so the two modes do. The second argument is a constant. */
  round: {
    sql: 'ROUND',
    returns: ([, digits]) => ({
      kind: 'number',
      scale: digits?.kind === 'constant' ? Number(digits.value) : 0,
      decimal: true,
    }),
    propagatesNull: true,
    isMonotonic: true,
    dependsOnMode: true,
    evaluate([number, digits], { mode }) {
      const { numerator, denominator } = toFraction(number as Quantity);
      const sign = numerator < 0n ? -1n : 1n;
      const doubled = 2n * sign * numerator * 10n ** (digits as bigint);
      const units = (doubled + denominator - BigInt(mode === 'loose')) / (2n * denominator);
      return scaled(sign * units, Number(digits));
    },
  },
  bit_and: bitwise('BITAND', (left, right) => left & right),
  bit_or: bitwise('BITOR', (left, right) => left | right),
};
