import { isDeterministic, type Collation } from '../../model/collation';
import { columnCollations, loosest, nodes, typeOf, type Division, type Expr } from '../../model/expression';
import type { Grammar } from '../grammar';

/** Whether the node is a function whose result has the type `text`. COALESCE keeps the type of its arguments. */
function givesText(node: Expr): boolean {
  return node.kind === 'call' && node.name !== 'coalesce' && typeOf(node).kind === 'string';
}

/** Planned texts never end in a space unless a constant does, so only then does the padding of `char(n)` matter. */
function ignoresPadding(column: Expr, constant: Expr): boolean {
  const isPadded =
    column.kind === 'column' && column.type.kind === 'string' && column.type.blankPadded === true;
  return isPadded && constant.kind === 'constant' && String(constant.value).endsWith(' ');
}

/**
 * Columns decide, through functions too. But citext is a type, which is lost in a function and beside text.
 * Only LIKE takes citext on its left with text on its right.
 */
function collationBetween(left: Expr, right: Expr, by: 'compare' | 'like'): Collation {
  const sides = by === 'like' && columnCollations([left]).includes('citext') ? [left] : [left, right];
  const ofText = loosest(columnCollations(sides).filter((each) => each !== 'citext'));
  const isComputed = sides.flatMap((side) => nodes(side)).some(givesText);
  const isPadded = by === 'compare' && (ignoresPadding(left, right) || ignoresPadding(right, left));
  if (isPadded && ofText && isDeterministic(ofText)) return `${ofText} padded`;
  return ofText ?? (isComputed ? 'locale' : 'citext');
}

/** A quotient keeps at least 16 significant digits: 20 decimals up to about 1, and 16 up to 10,000. */
const division: Division = (dividend, divisor, mode) => {
  const held = Math.max(mode === 'loose' ? 16 : 20, dividend.held, divisor.held);
  return { held, shown: held, cut: 'rounded', comparesShown: false };
};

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
      { operators: '|| <=> & | -> ->> #> #>> @> <@ && ? ?| ?&', groups: 'left' },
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
  division,
  storesWholeDecimalsAsIntegers: false,
  hasUnboundedNumeric: true,

  storesTimesAsText: false,
  storesMilliseconds: false,
  addsDaysToDates: true,
  coalescesTimesToText: false,

  collationBetween,
  likeLetterCase: 'by collation',
  likeEscape: () => '\\',
  lengthUnit: 'characters',
  concatSkipsNulls: true,
  castsKeepCollation: true,

  sortsNullsFirst: false,
  extremesSkipNulls: true,
  hasUnsignedBits: false,
  readsJsonNullAsNull: true,

  hasArrayParameters: true,
  allowsEmptyLists: false,
};
