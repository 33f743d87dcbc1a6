import type { Collation } from './domain';
import { semanticsOf, type Semantics } from './semantics';

let collator: Intl.Collator | undefined;

/** Two strings are equal under a collation if their keys are. */
export function collationKey(text: string, collation: Collation): string {
  if (collation !== 'caseless') return text;
  return text.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase().trimEnd();
}

function byCodePoint(left: string, right: string): number {
  let at = 0;
  while (at < left.length && left[at] === right[at]) at++;
  return (left.codePointAt(at) ?? -1) - (right.codePointAt(at) ?? -1);
}

/** Negative, zero or positive. A language's order is taken to be English; the database has the last word. */
export function compareText(left: string, right: string, collation: Collation = 'binary'): number {
  if (collation === 'binary') return byCodePoint(left, right);
  const [a, b] = [collationKey(left, collation), collationKey(right, collation)];
  collator ??= new Intl.Collator('en');
  return a === b ? 0 : collator.compare(a, b) || byCodePoint(a, b);
}

/** LOWER or UPPER. SQLite changes only ASCII letters, and model files follow it. */
export function changeCase(text: string, to: 'lower' | 'upper', dialect: Semantics | undefined): string {
  const change = (part: string): string => (to === 'lower' ? part.toLowerCase() : part.toUpperCase());
  return semanticsOf(dialect).hasAsciiCaseOnly ? text.replace(/[a-z]+/gi, change) : change(text);
}

export function characters(text: string): string[] {
  return Array.from(text);
}

export const ANY_RUN = Symbol('%');
export const ANY_ONE = Symbol('_');

export type PatternToken = string | typeof ANY_RUN | typeof ANY_ONE;

/** A LIKE pattern as characters and wildcards. */
export function patternTokens(pattern: string, escape: string | undefined): PatternToken[] {
  const tokens: PatternToken[] = [];
  let escaped = false;
  for (const character of pattern) {
    if (escaped) tokens.push(character);
    else if (character === '%') tokens.push(ANY_RUN);
    else if (character === '_') tokens.push(ANY_ONE);
    else if (character !== escape) tokens.push(character);
    escaped = !escaped && character === escape;
  }
  return tokens;
}
