import { DAY, type NumberDomain, type TimeDomain } from '../model/domain';

const SAFE = BigInt(Number.MAX_SAFE_INTEGER);
const FIRST_DAY = BigInt(Date.parse('1000-01-02'));
const LAST_DAY = BigInt(Date.parse('9999-12-31'));

/** The decimal digits that a double always keeps. */
export const DOUBLE_DIGITS = 15;
/** The greatest `p` for which `float(p)` has 32 bits. */
export const FLOAT_PRECISION = 24;

export const INTEGERS: NumberDomain = { kind: 'number', scale: 0, min: -SAFE, max: SAFE };
export const DOUBLES: NumberDomain = { ...fixedPoint(DOUBLE_DIGITS, 4), approximate: true };
/** Up to 2^17, a 32-bit float still tells hundredths apart. */
export const FLOATS: NumberDomain = { ...DOUBLES, scale: 2, min: -13_107_199n, max: 13_107_199n };
export const DATES: TimeDomain = { kind: 'date', min: FIRST_DAY, max: LAST_DAY, step: DAY };
export const TIMESTAMPS = { kind: 'timestamp', min: FIRST_DAY, max: LAST_DAY, step: 1n } as const;

export function fixedPoint(precision: number, scale: number): NumberDomain {
  const max = 10n ** BigInt(precision) - 1n;
  return { kind: 'number', scale, min: -max, max };
}

export function signedIntegers(bits: bigint): NumberDomain {
  const half = 1n << (bits - 1n);
  return { ...INTEGERS, min: -half, max: half - 1n };
}

/** Timestamps whose seconds have this many decimals. JavaScript keeps at most three. */
export function timestampsWith(decimals: number): TimeDomain {
  return { ...TIMESTAMPS, step: 10n ** BigInt(Math.max(0, 3 - decimals)) };
}
