import type { Grammar } from '../grammar';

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
  storesWholeDecimalsAsIntegers: false,
  hasUnboundedNumeric: false,

  storesTimesAsText: false,
  storesMilliseconds: false,
  addsDaysToDates: false,
  coalescesTimesToText: true,

  likeLetterCase: 'by collation',
  likeEscape: () => '\\',
  lengthUnit: 'bytes',
  concatSkipsNulls: false,
  castsKeepCollation: false,

  hasArrayParameters: false,
  allowsEmptyLists: false,
};
