import type { Collation } from '../../model/collation';
import { columnCollations, loosest, type Expr } from '../../model/expression';
import type { Grammar } from '../grammar';
import { divisionWith } from './division';

/** Columns decide, through functions too, and a binary collation wins over any other. */
function collationBetween(left: Expr, right: Expr): Collation | undefined {
  const collations = columnCollations([left, right]);
  return collations.find((each) => each === 'binary' || each === 'binary padded') ?? loosest(collations);
}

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
      { operators: '|', groups: 'left' },
      { operators: '&', groups: 'left' },
      { operators: '+ -', groups: 'left' },
      { operators: '* / %', groups: 'left' },
      { operators: '+ - !', groups: 'prefix' },
      { operators: '-> ->>', groups: 'left' },
    ],
  },

  typesEachValue: false,
  refusesMismatches: false,
  hasUntypedLiterals: false,
  boundsIntegerParameters: false,
  comparesEnumsByPosition: true,

  dividesIntegers: false,
  division: divisionWith(4, false),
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

  sortsNullsFirst: true,
  extremesSkipNulls: false,
  hasUnsignedBits: true,
  readsJsonNullAsNull: false,

  hasArrayParameters: false,
  allowsEmptyLists: false,
};
