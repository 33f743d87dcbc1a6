import type { Grammar } from '../grammar';

export const grammar: Grammar = {
  notation: {
    quotes: [
      "'string' continued on the next line",
      "E'string'",
      '$$string$$',
      '"name"',
      'U&"name"',
      '`name`',
    ],
    comments: 'nested',
    joinsStrings: false,
    synonyms: {},
    hasQuestionMarkOperator: true,
    negatesWithBang: false,
    hasInfixIs: false,
    precedence: [
      { operators: 'not', groups: 'prefix' },
      { operators: 'is isnull notnull', groups: 'none' },
      { operators: '= <> != < <= > >=', groups: 'none' },
      { operators: 'between in like ilike', groups: 'none' },
      // These two are one level: that of every operator without a level of its own.
      { operators: '!', groups: 'prefix' },
      { operators: '|| <=>', groups: 'left' },
      { operators: '+ -', groups: 'left' },
      { operators: '* / %', groups: 'left' },
      { operators: '+ -', groups: 'prefix' },
    ],
  },

  typesEachValue: false,
  refusesMismatches: 'PostgreSQL',
  hasUntypedLiterals: true,
  boundsIntegerParameters: true,
  comparesEnumsByPosition: false,

  dividesIntegers: true,
  storesWholeDecimalsAsIntegers: false,
  hasUnboundedNumeric: true,

  storesTimesAsText: false,
  storesMilliseconds: false,
  addsDaysToDates: true,
  coalescesTimesToText: false,

  likeLetterCase: 'by collation',
  likeEscape: () => '\\',
  lengthUnit: 'characters',
  concatSkipsNulls: true,
  castsKeepCollation: true,

  hasArrayParameters: true,
  allowsEmptyLists: false,
};
