import { entry } from './memo';

/** Maps a text to one that is the same for all the texts that count as equal to it. */
export type Fold = (text: string) => string;

type Sensitivity = 'base' | 'accent' | 'case';

const PRINTABLE_ASCII = /^[ -~]*$/;
const ALPHANUMERICS = Array.from('abcdefghijklmnopqrstuvwxyz0123456789');
const ASTRAL = /[\u{10000}-\u{10ffff}]/gu;
/** The everyday Latin, Greek and Cyrillic letters, on whose case and accents the databases' tables agree. */
const EVERYDAY_LETTER = /[A-Za-zÀ-ÖØ-öø-įĴ-ķĹ-ľŁ-ňŊ-žƠơƯưȘ-țẠ-ỹΆΈ-ώЁА-яё]/gu;

export const unchanged: Fold = (text) => text;

export const asciiLowerCase: Fold = (text) =>
  PRINTABLE_ASCII.test(text) ? text.toLowerCase() : text.replace(/[A-Z]+/g, (run) => run.toLowerCase());

/** Й is a letter of its own, and not an И with an accent. */
function withoutAccents(character: string): string {
  return /й/i.test(character) ? character : character.normalize('NFD').replace(/(?<=.)\p{M}+/u, '');
}

function inOneCase(character: string): string {
  const upper = character.toUpperCase();
  return (upper.length === character.length ? upper : character).toLowerCase();
}

/** A fold that leaves printable ASCII to `ascii`, which is far quicker. */
function fastOnAscii(fold: Fold, ascii: Fold = (text) => text.toLowerCase()): Fold {
  return (text) => (PRINTABLE_ASCII.test(text) ? ascii(text) : fold(text));
}

/** Only everyday letters lose their case. Whether σ and ς are one letter depends on the library. */
export const everydayCase: Fold = fastOnAscii((text) =>
  text.replace(EVERYDAY_LETTER, (letter) => (letter === 'Σ' ? letter : letter.toLowerCase())),
);

/** İ in lower case is i with or without a second dot, by the library. */
export const anyCase: Fold = fastOnAscii((text) =>
  text.toLowerCase().replaceAll('\u0307', '').replace(/./gsu, inOneCase),
);

/** Everyday letters lose their case and accents, and ß is ss. */
export const everydayBase: Fold = fastOnAscii((text) =>
  text.replace(EVERYDAY_LETTER, (letter) => (letter === 'ß' ? 'ss' : inOneCase(withoutAccents(letter)))),
);

/** Old collations have one weight for all characters beyond the Basic Multilingual Plane, such as emoji. */
export const astralsAlike: Fold = (text) => text.replace(ASTRAL, '\ufffd');

/** One weight for each of these characters: its capital without accents. So ß is S. */
function simpleWeights(characters: RegExp): Fold {
  const weigh = (character: string): string => {
    const [capital = character, more] = withoutAccents(character).toLowerCase().toUpperCase();
    return more === undefined || character === 'ß' ? capital : character;
  };
  return fastOnAscii(
    (text) => astralsAlike(text).replace(characters, weigh),
    (text) => text.toUpperCase(),
  );
}

export const everydayWeights: Fold = simpleWeights(EVERYDAY_LETTER);
export const anyWeights: Fold = simpleWeights(/[^\p{Script=Hangul}]/gu);

/**
 * The Unicode Collation Algorithm at one strength, as Node's ICU has it. ICU gives no sort keys, so each character
 * becomes the first one met that ICU finds equal to it, or a pair of letters as æ does.
 */
export function unicodeFold(sensitivity: Sensitivity): Fold {
  const letters = [...ALPHANUMERICS, ...ALPHANUMERICS.map((letter) => letter.toUpperCase())];
  const known = new Map<string, string>();
  let collator: Intl.Collator | undefined;
  let met: string[] | undefined;
  const foldCharacter = (character: string): string => {
    const parts = character.normalize('NFKD');
    if (/\p{Unified_Ideograph}|[가-힣]/u.test(parts.normalize())) return parts.normalize();
    const { compare } = (collator ??= new Intl.Collator('en', { sensitivity }));
    met ??= [
      '',
      ...letters,
      ...'ss ae oe SS AE OE'.split(' '),
      ...Array.from(' !"#$%&\'()*+,-./:;<=>?@[\\]^_`{|}~'),
    ];
    const same = met.find((other) => compare(character, other) === 0);
    if (same !== undefined) return same;
    if (/^(\P{M}\p{M}*){2,}$/u.test(parts)) return fold(parts);
    met.push(character);
    return character;
  };
  const fold: Fold = fastOnAscii(
    (text) => Array.from(text.normalize(), (each) => entry(known, each, () => foldCharacter(each))).join(''),
    sensitivity === 'case' ? unchanged : undefined,
  );
  return fold;
}
