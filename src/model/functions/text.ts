import type { Result } from '../evaluate/expression';
import type { Reading } from '../reading';
import { changeCase, characters } from '../text';
import { WHOLE_NUMBER, type SqlFunction } from './definition';

/** The part of an entry that is the same for every function of one text. */
function ofText(compute: (text: string, reading: Reading) => Result): Omit<SqlFunction, 'sql'> {
  return {
    parameters: ['text'],
    returns: 'common',
    propagatesNull: true,
    evaluate: ([text], reading) => compute(text as string, reading),
  };
}

function trimming(sql: string, ends: 'both' | 'start' | 'end', synonyms?: string[]): SqlFunction {
  const trim = (text: string): string => {
    let [start, end] = [0, text.length];
    if (ends !== 'end') while (text[start] === ' ') start++;
    if (ends !== 'start') while (end > start && text[end - 1] === ' ') end--;
    return text.slice(start, end);
  };
  const padded = (text: string): string[] => [text, ` ${text}`, `${text} `];
  return { sql, synonyms, ...ofText(trim), invert: (text) => (typeof text === 'string' ? padded(text) : []) };
}

/** The text repeated or cut to this length. */
export function ofLength(text: string, length: number): string {
  const letters = characters(text || 'x');
  return Array.from({ length }, (_, at) => letters[at % letters.length]).join('');
}

/** No longer text is made up to meet a condition on its length. */
export const LONGEST_MADE = 10_000n;

const textIn = (value: Result | undefined): string => (typeof value === 'string' ? value : '');

export const TEXT_FUNCTIONS: Readonly<
  Record<
    | 'lower'
    | 'upper'
    | 'length'
    | 'octet_length'
    | 'concat'
    | 'trim'
    | 'ltrim'
    | 'rtrim'
    | 'substr'
    | 'right'
    | 'replace',
    SqlFunction
  >
> = {
  lower: {
    sql: 'LOWER',
    synonyms: ['LCASE'],
    worthVarying: 'letter case',
    ...ofText((text, { dialect }) => changeCase(text, 'lower', dialect)),
  },
  upper: {
    sql: 'UPPER',
    synonyms: ['UCASE'],
    worthVarying: 'letter case',
    ...ofText((text, { dialect }) => changeCase(text, 'upper', dialect)),
  },
  length: {
    sql: 'LENGTH',
    synonyms: ['CHAR_LENGTH', 'CHARACTER_LENGTH'],
    worthVarying: 'length',
    ...ofText((text) => BigInt(characters(text).length)),
    returns: WHOLE_NUMBER,
    invert: (length, [text]) =>
      typeof length === 'bigint' && length <= LONGEST_MADE ? [ofLength(textIn(text), Number(length))] : [],
  },
  octet_length: {
    sql: 'OCTET_LENGTH',
    ...ofText((text) => BigInt(Buffer.byteLength(text))),
    returns: WHOLE_NUMBER,
  },
  concat: {
    sql: 'CONCAT',
    returns: 'common',
    propagatesNull: true,
    evaluate: (texts) => (texts as readonly string[]).join(''),
    invert(whole, parts, at) {
      const [head, tail] = [parts.slice(0, at), parts.slice(at + 1)].map((some) => some.map(textIn).join(''));
      return [textIn(whole).slice(head?.length, textIn(whole).length - (tail?.length ?? 0))];
    },
  },
  trim: trimming('TRIM', 'both', ['BTRIM']),
  ltrim: trimming('LTRIM', 'start'),
  rtrim: trimming('RTRIM', 'end'),
  /** From a position of 1 or more, and with or without a length. */
  substr: {
    sql: 'SUBSTR',
    returns: 'common',
    propagatesNull: true,
    evaluate([text, position, length = Infinity]) {
      const start = Number(position) - 1;
      return characters(text as string)
        .slice(start, start + Number(length))
        .join('');
    },
    invert(part, [text, position, length = Infinity]) {
      const start = Number(position) - 1;
      if (typeof part !== 'string' || start > LONGEST_MADE) return [];
      const head = ofLength(textIn(text), start) + part;
      const tail = characters(textIn(text)).slice(start + Number(length));
      return [head + tail.join(''), head];
    },
  },
  right: {
    sql: 'RIGHT',
    returns: 'common',
    propagatesNull: true,
    evaluate([text, length]) {
      const letters = characters(text as string);
      return letters.slice(Math.max(0, letters.length - Number(length))).join('');
    },
    invert: (end, [text]) => (typeof end === 'string' ? [textIn(text) + end, end] : []),
  },
  replace: {
    sql: 'REPLACE',
    parameters: ['text', 'text', 'text'],
    returns: 'common',
    propagatesNull: true,
    evaluate: ([text, old, replacement]) =>
      old === '' ? textIn(text) : textIn(text).split(textIn(old)).join(textIn(replacement)),
  },
};
