import type { Fold } from '../folding';
import { ANY_ONE, ANY_RUN, characters, patternTokens } from '../text';

/** Backs up only to the last `%`, so the time is at most the product of the two lengths. */
export function isLike(text: string, pattern: string, escape: string | undefined, fold: Fold): boolean {
  const letters = characters(text).map(fold);
  const tokens = patternTokens(pattern, escape).map((token) =>
    typeof token === 'string' ? fold(token) : token,
  );
  let [letter, token, lastRun, resume] = [0, 0, -1, 0];
  while (letter < letters.length) {
    if (tokens[token] === ANY_RUN) [lastRun, resume, token] = [token, letter, token + 1];
    else if (tokens[token] === ANY_ONE || tokens[token] === letters[letter])
      [letter, token] = [letter + 1, token + 1];
    else if (lastRun < 0) return false;
    else [token, letter] = [lastRun + 1, ++resume];
  }
  return tokens.slice(token).every((rest) => rest === ANY_RUN);
}
