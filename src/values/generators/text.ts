import type { Field, StringDomain } from '../../model/domain';
import { characters } from '../../model/text';
import type { Rng, ValueGenerator } from './generator';
import * as formats from './formats';
import { matching, patternGenerators } from './patterns';
import { callsOf, type RuleCall } from './rules';
import { isCode, textByName } from './text-by-name';
import { word } from './words';
import { formatGenerators } from './text-by-rule';

type Edit = (text: string) => string;

/** Control characters, and those that MySQL's three-byte UTF-8 cannot store. */
const UNSAFE = /[\p{Cc}\u{10000}-\u{10FFFF}]/gu;

const EDITS = new Map<string, (argument: string) => Edit>([
  ['islowercase', () => (text) => text.toLowerCase()],
  ['isuppercase', () => (text) => text.toUpperCase()],
  ['isalpha', () => (text) => text.replace(/[^a-z]/gi, '')],
  ['isalphanumeric', () => (text) => text.replace(/[^a-z\d]/gi, '')],
  ['isascii', () => (text) => text.normalize('NFD').replace(/[^ -~]/g, '')],
  ['contains', (part) => (text) => (text.includes(part) ? text : part + text)],
  ['notcontains', (part) => (text) => text.replaceAll(part, '')],
]);

const LAST_RESORTS = [formats.LOWER, formats.UPPER, formats.DIGITS].map((each) =>
  formats.characters(each, 8),
);

/** For `isAlpha` in a language that has no Latin letters. */
const OTHER_SCRIPTS = ['а-п', 'α-ρ', 'ب-غ', 'א-ת', 'あ-ん', '가-갛', 'क-ह', 'ก-ฮ'].map((letters) =>
  matching(`[${letters}]{3,12}`, '', { repeats: 0, wide: true }),
);

function editsFor(calls: readonly RuleCall[]): Edit[] {
  return calls.flatMap(
    ({ name, args: [part] }) => EDITS.get(name)?.(typeof part === 'string' ? part : '') ?? [],
  );
}

/** Cuts between words where that leaves enough. */
function shorten(text: string, { minLength, maxLength }: StringDomain): string {
  if (text.length <= maxLength) return text;
  const space = text.lastIndexOf(' ', maxLength);
  return characters(text)
    .slice(0, space >= Math.max(minLength, 3) ? space : maxLength)
    .join('')
    .trimEnd();
}

/** An email address grows before its `@`, and other text at its end. */
function extend(text: string, extra: string, maxLength: number): string {
  const at = text.includes('@') ? text.lastIndexOf('@') : text.length;
  const space = maxLength - extra.length - (text.length - at);
  return text.slice(0, Math.max(0, Math.min(at, space))) + extra + text.slice(at);
}

function lengthen(text: string, { minLength, maxLength }: StringDomain, rng: Rng): string {
  if (text.length >= minLength) return text;
  const alphabet = /[a-z]/.test(text) ? formats.LOWER : /[A-Z]/.test(text) ? formats.UPPER : formats.DIGITS;
  return extend(text, rng.characters(alphabet, minLength - text.length), maxLength);
}

/** The text with a number in it, to tell it from others like it. */
export function numbered(text: string, number: number, { maxLength }: StringDomain): string {
  return extend(text, `${text.includes(' ') ? ' ' : ''}${number}`, maxLength).trimStart();
}

/** Whether the field's text may be `numbered`, as a name may and a phone number may not. */
export function takesNumber(owner: string, field: Field): boolean {
  const calls = callsOf(field);
  if (calls.some(({ name }) => name === 'isemail' || name === 'isurl')) return true;
  return formatGenerators(calls).length === 0 && !isCode(owner, field.name);
}

/** A pattern comes after the name, since a real name that matches beats one made to match. */
export function textGenerators(owner: string, field: Field, domain: StringDomain): ValueGenerator[] {
  const calls = callsOf(field);
  const edits = editsFor(calls);
  const named = textByName(owner, field.name, domain.maxLength);
  const edited =
    (make: ValueGenerator): ValueGenerator =>
    (rng, index) =>
      edits.reduce((text, edit) => edit(text), make(rng, index));
  const padded =
    (make: ValueGenerator): ValueGenerator =>
    (rng, index) =>
      lengthen(make(rng, index), domain, rng);
  const fitted = (make: ValueGenerator): ValueGenerator =>
    padded((rng, index) => shorten(edited(make)(rng, index).replace(UNSAFE, '').trim(), domain));
  const formatted = formatGenerators(calls).map((make) => padded(edited(make)));
  const shorter = named === formats.email ? [formats.email, formats.shortEmail].map(edited).map(padded) : [];
  return [
    ...formatted,
    ...shorter,
    fitted(named),
    ...patternGenerators(calls, formatted[0] ?? named).map(edited),
    ...[word, formats.code, formats.password, ...LAST_RESORTS].map(fitted),
    ...OTHER_SCRIPTS,
  ];
}
