import {
  anyCase,
  anyWeights,
  asciiLowerCase,
  astralsAlike,
  everydayBase,
  everydayCase,
  everydayWeights,
  unchanged,
  unicodeFold,
  type Fold,
} from './folding';
import { entry } from './memo';
import type { Mode } from './mode';

/**
 * What a collation makes of texts. No rule here has a database's full tables, so each brackets them: texts with one
 * `surely` key are equal, and texts with two `possibly` keys are not. Strict mode uses the first, and loose mode the second.
 */
interface CollationDefinition {
  readonly surely: Fold;
  readonly possibly: Fold;
  /** How keys are ordered. A language is taken to be English. `either` is by language in strict mode, and by code point in loose mode. */
  readonly order: 'code point' | 'language' | 'either';
  readonly ignoresCase: boolean;
  /** What is done to a text first, except by LIKE. */
  readonly exceptInLike?: Fold;
  /** The texts for which `possibly` can be trusted, if not all. Such a rule is sure of no order. */
  readonly knows?: RegExp;
}

const baseLetters = unicodeFold('base');
const ASCII = /^\p{ASCII}*$/u;

const RULES = {
  binary: { surely: unchanged, possibly: unchanged, order: 'code point', ignoresCase: false },
  /** Only identical texts are equal. */
  locale: { surely: unchanged, possibly: unchanged, order: 'language', ignoresCase: false },
  /** PostgreSQL's citext, which compares what LOWER gives. */
  citext: { surely: everydayCase, possibly: anyCase, order: 'either', ignoresCase: true },
  /** SQLite's NOCASE. */
  nocase: { surely: asciiLowerCase, possibly: asciiLowerCase, order: 'code point', ignoresCase: true },
  /** MySQL's older rule, with one weight a character: ß is s, and all emoji are alike. */
  general_ci: { surely: everydayWeights, possibly: anyWeights, order: 'code point', ignoresCase: true },
  /** The Unicode Collation Algorithm, insensitive (i) or sensitive (s) to accents (a) and case (c). */
  ai_ci: { surely: everydayBase, possibly: baseLetters, order: 'language', ignoresCase: true },
  as_ci: { surely: everydayCase, possibly: unicodeFold('accent'), order: 'language', ignoresCase: true },
  ai_cs: { surely: unchanged, possibly: unicodeFold('case'), order: 'language', ignoresCase: false },
  /** `ai_ci` as of Unicode 4.0. */
  unicode_ci: {
    surely: everydayBase,
    possibly: baseLetters,
    order: 'language',
    ignoresCase: true,
    exceptInLike: astralsAlike,
  },
  /** A language's own rules, by which ü may be u, ue or y. */
  tailored_ci: {
    surely: asciiLowerCase,
    possibly: baseLetters,
    order: 'either',
    ignoresCase: true,
    knows: ASCII,
  },
  /** A language that differs even on ASCII: I is not the capital of i in Turkish, is Y in Lithuanian and J in Latin. */
  tailored_ascii_ci: {
    surely: unchanged,
    possibly: (text) =>
      baseLetters(text)
        .replace(/[jy]/g, 'i')
        .replaceAll('v', 'u')
        .replaceAll('ccs', 'cscs')
        .replaceAll('ch', 'c'),
    order: 'either',
    ignoresCase: true,
    knows: ASCII,
  },
  /** Nothing is sure but that a text equals itself, so no proof leans on a comparison. */
  unknown: { surely: unchanged, possibly: baseLetters, order: 'either', ignoresCase: true, knows: /^$/ },
} as const satisfies Record<string, CollationDefinition>;

export type CollationRule = keyof typeof RULES;

/** How the database compares text. A padded collation ignores trailing spaces, except in LIKE. */
export type Collation = CollationRule | `${CollationRule} padded`;

/** A collation in one mode. */
export interface Collator {
  readonly name: string;
  /** Two texts are equal if their keys are. */
  readonly key: Fold;
  /** LIKE compares each character by this. It keeps trailing spaces. */
  readonly fold: Fold;
  /** Negative, zero or positive. */
  readonly compare: (left: string, right: string) => number;
}

const PADDED = ' padded';

export function isPadded(collation: Collation): boolean {
  return collation.endsWith(PADDED);
}

function ruleOf(collation: Collation): CollationDefinition {
  return RULES[(isPadded(collation) ? collation.slice(0, -PADDED.length) : collation) as CollationRule];
}

export function ignoresCase(collation: Collation): boolean {
  return ruleOf(collation).ignoresCase;
}

/** Whether texts are equal only when they are identical. */
export function isDeterministic(collation: Collation): collation is 'binary' | 'locale' {
  return collation === 'binary' || collation === 'locale';
}

export function hasTwoReadings(collation: Collation): boolean {
  const { surely, possibly, order } = ruleOf(collation);
  return surely !== possibly || order === 'either';
}

function byCodePoint(left: string, right: string): number {
  let at = 0;
  while (at < left.length && left[at] === right[at]) at++;
  return (left.codePointAt(at) ?? -1) - (right.codePointAt(at) ?? -1);
}

let english: Intl.Collator | undefined;

function byLanguage(left: string, right: string): number {
  english ??= new Intl.Collator('en');
  return left === right ? 0 : english.compare(left, right) || byCodePoint(left, right);
}

function withoutPadding(text: string): string {
  let end = text.length;
  while (text[end - 1] === ' ') end--;
  return text.slice(0, end);
}

function newCollator(collation: Collation, mode: Mode): Collator {
  const { surely, possibly, order, exceptInLike = unchanged } = ruleOf(collation);
  const fold = mode === 'loose' ? possibly : surely;
  const trim = isPadded(collation) ? withoutPadding : unchanged;
  const key: Fold = (text) => trim(fold(exceptInLike(text)));
  const byKey = order === 'code point' || (order === 'either' && mode === 'loose') ? byCodePoint : byLanguage;
  return {
    name: `${collation} ${mode}`,
    key,
    fold,
    compare: (left, right) => byKey(key(left), key(right)),
  };
}

const collators = new Map<Collation, Readonly<Record<Mode, Collator>>>();

/** The same object for both modes, if they cannot differ. */
export function collatorOf(collation: Collation, mode: Mode): Collator {
  return entry(collators, collation, () => {
    const strict = newCollator(collation, 'strict');
    return { strict, loose: hasTwoReadings(collation) ? newCollator(collation, 'loose') : strict };
  })[mode];
}

/** What a condition asks of texts. */
export type TextQuestion = 'equality' | 'order' | 'pattern';

/** Whether both modes answer the question alike for any two of the texts, and the database is sure to agree. */
export function isDecided(collation: Collation, question: TextQuestion, texts: readonly string[]): boolean {
  const { order, knows } = ruleOf(collation);
  const [strict, loose] = [collatorOf(collation, 'strict'), collatorOf(collation, 'loose')];
  if (knows && (question === 'order' || !texts.every((text) => knows.test(text)))) return false;
  if (question === 'order') {
    // Languages and their libraries disagree on punctuation and on the place of accented letters.
    const plain =
      order === 'code point' ? /^\P{Cc}*$/u : ignoresCase(collation) ? /^[a-z\d]*$/i : /^[a-z\d]*$/;
    const isSure = (text: string): boolean => plain.test(text) && strict.key(text) === loose.key(text);
    return collation === 'binary' || texts.every(isSure);
  }
  if (strict === loose) return true;
  const units = question === 'pattern' ? [...new Set(texts.join(''))] : texts;
  const count = (collator: Collator): number =>
    new Set(units.map(question === 'pattern' ? collator.fold : collator.key)).size;
  return count(strict) === count(loose);
}
