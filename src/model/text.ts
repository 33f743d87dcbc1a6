import { collatorOf, type Collation } from './collation';
import { asciiLowerCase } from './folding';
import { semanticsOf, type Semantics } from './semantics';

/** Strings with different keys differ under the collation. Those with the same key are equal, or may be. */
export function collationKey(text: string, collation: Collation): string {
  return collatorOf(collation, 'loose').key(text);
}

/** Negative, zero or positive, in strict mode. */
export function compareText(left: string, right: string, collation: Collation = 'binary'): number {
  return collatorOf(collation, 'strict').compare(left, right);
}

/** LOWER or UPPER. SQLite changes only ASCII letters, and model files follow it. */
export function changeCase(text: string, to: 'lower' | 'upper', dialect: Semantics | undefined): string {
  if (!semanticsOf(dialect).hasAsciiCaseOnly) return to === 'lower' ? text.toLowerCase() : text.toUpperCase();
  return to === 'lower' ? asciiLowerCase(text) : text.replace(/[a-z]+/g, (run) => run.toUpperCase());
}

/** Line endings and indentation carry no meaning in SQL or in code. */
export function collapseWhitespace(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

export function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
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
