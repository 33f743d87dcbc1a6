import type { Grammar } from '../grammar';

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
      { operators: '+ -', groups: 'left' },
      { operators: '* / %', groups: 'left' },
      { operators: '||', groups: 'left' },
      { operators: '+ -', groups: 'prefix' },
    ],
  },

  typesEachValue: true,
  refusesMismatches: false,
  hasUntypedLiterals: false,
  boundsIntegerParameters: false,
  comparesEnumsByPosition: false,

  dividesIntegers: true,
  storesWholeDecimalsAsIntegers: true,
  hasUnboundedNumeric: false,

  storesTimesAsText: true,
  storesMilliseconds: true,
  addsDaysToDates: false,
  coalescesTimesToText: false,

  likeLetterCase: 'ignored',
  likeEscape: () => '',
  lengthUnit: 'characters',
  concatSkipsNulls: true,
  castsKeepCollation: true,

  hasArrayParameters: false,
  allowsEmptyLists: true,
};
