import type { Collation } from '../../model/collation';
import { columnCollations, loosest, type Division, type Expr } from '../../model/expression';
import type { Grammar } from '../grammar';

/** Columns decide, through functions too, and a binary collation wins over any other. */
function collationBetween(left: Expr, right: Expr): Collation | undefined {
  const collations = columnCollations([left, right]);
  return collations.find((each) => each === 'binary' || each === 'binary padded') ?? loosest(collations);
}

/** The default of `div_precision_increment`. */
const EXTRA_DECIMALS = 4;

/** Decimals are computed in words of nine digits. */
const inWords = (decimals: number): number => 9 * Math.ceil(decimals / 9);

/** The first reading is MySQL's, to which `1/3*3 = 1` is false. The second is MariaDB's, to which it is true. */
const division: Division = (dividend, divisor, second) => ({
  held: Math.max(
    inWords(dividend.held) + inWords(divisor.held),
    inWords(dividend.held + divisor.held + EXTRA_DECIMALS),
  ),
  shown: dividend.shown + EXTRA_DECIMALS,
  cut: 'truncated',
  comparesShown: second,
});

export const grammar: Grammar = {
  notation: {
    quotes: ["'string' with backslash escapes", '"string" with backslash escapes', '`name`'],
    comments: 'hash',
    joinsStrings: true,
    synonyms: { '||': 'OR', '&&': 'AND' },
    hasQuestionMarkOperator: false,
    negatesWithBang: true,
    hasInfixIs: false,
    // As the servers' parsers have it. The manual's table puts IN and LIKE beside `=`, and BETWEEN below it.
    precedence: [
      { operators: 'not', groups: 'prefix' },
      { operators: '= <> != < <= > >= <=> is', groups: 'left' },
      { operators: 'between', groups: 'right' },
      { operators: 'in like', groups: 'left' },
      // Only MariaDB takes `a LIKE b NOT IN (c)`.
      { operators: 'not_between not_in not_like', groups: 'left' },
      { operators: '+ -', groups: 'left' },
      { operators: '* / %', groups: 'left' },
      { operators: '+ - !', groups: 'prefix' },
    ],
  },

  typesEachValue: false,
  refusesMismatches: false,
  hasUntypedLiterals: false,
  boundsIntegerParameters: false,
  comparesEnumsByPosition: true,

  dividesIntegers: false,
  division,
  storesWholeDecimalsAsIntegers: false,
  hasUnboundedNumeric: false,

  storesTimesAsText: false,
  storesMilliseconds: false,
  addsDaysToDates: false,
  coalescesTimesToText: true,

  collationBetween,
  likeLetterCase: 'by collation',
  likeEscape: () => '\\',
  lengthUnit: 'bytes',
  concatSkipsNulls: false,
  castsKeepCollation: false,

  hasArrayParameters: false,
  allowsEmptyLists: false,
};
