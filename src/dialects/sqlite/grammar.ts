import type { Collation } from '../../model/collation';
import { columnCollations, type Expr } from '../../model/expression';
import type { Grammar } from '../grammar';

/** The left column decides, or else the right one. What a function gives has no collation. */
function collationBetween(left: Expr, right: Expr): Collation {
  return columnCollations([left, right].filter(({ kind }) => kind === 'column'))[0] ?? 'binary';
}

export const grammar: Grammar = {
  notation: {
    quotes: ["'string'", '"name"', '`name`', '[name]'],
    comments: 'standard',
    joinsStrings: false,
    synonyms: {},
    hasQuestionMarkOperator: false,
    negatesWithBang: false,
    hasInfixIs: true,
    precedence: [
      { operators: 'not', groups: 'prefix' },
      { operators: '= <> != is isnull notnull between in like', groups: 'left' },
      { operators: '< <= > >=', groups: 'left' },
      { operators: '& |', groups: 'left' },
      { operators: '+ -', groups: 'left' },
      { operators: '* / %', groups: 'left' },
      { operators: '|| -> ->>', groups: 'left' },
      { operators: '+ -', groups: 'prefix' },
    ],
  },

  typesEachValue: true,
  refusesMismatches: false,
  hasUntypedLiterals: false,
  boundsIntegerParameters: false,
  comparesEnumsByPosition: false,

  dividesIntegers: true,
  division: undefined,
  storesWholeDecimalsAsIntegers: true,
  hasUnboundedNumeric: false,

  storesTimesAsText: true,
  storesMilliseconds: true,
  addsDaysToDates: false,
  coalescesTimesToText: false,

  collationBetween,
  likeLetterCase: 'ignored',
  likeEscape: () => '',
  lengthUnit: 'characters',
  concatSkipsNulls: true,
  castsKeepCollation: true,

  sortsNullsFirst: true,
  extremesSkipNulls: false,
  hasUnsignedBits: false,
  readsJsonNullAsNull: true,

  hasArrayParameters: false,
  allowsEmptyLists: true,
};
