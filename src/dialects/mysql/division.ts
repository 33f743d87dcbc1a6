import type { Division } from '../../model/expression';

/** Decimals are computed in words of nine digits. */
const inWords = (decimals: number): number => 9 * Math.ceil(decimals / 9);

/**
 * `extraDecimals` is the server's `div_precision_increment`. MariaDB rounds a number to the decimals shown before
 * it compares it, so that `1/3*3 = 1` is true there. MySQL does not.
 */
export function divisionWith(extraDecimals: number, comparesShown: boolean): Division {
  return (dividend, divisor) => ({
    held: Math.max(
      inWords(dividend.held) + inWords(divisor.held),
      inWords(dividend.held + divisor.held + extraDecimals),
    ),
    shown: dividend.shown + extraDecimals,
    cut: 'truncated',
    comparesShown,
  });
}
