import { unsupported, type Unsupported } from '../typing/errors';

/** What is not supported, by the names of its functions, operators and keywords. */
const WAYS_ROUND: readonly (readonly [RegExp, string, string])[] = [
  [
    /^(regexp?(_\w+)?|rlike|glob|similar to|!?~\*?)$/,
    'A regular expression',
    'Use LIKE with a pattern that only matching texts fit, or give the row a value with set.',
  ],
  [
    /ts(query|vector|_rank\w*)$|^(@@|match)$/,
    'Full-text search',
    'Leave the condition out, and give the row a matching text with set.',
  ],
];

/** Refuses what is written so, with the way round it if there is one. `what` names it otherwise. */
export function refusal(written: string, what: string): Unsupported {
  const [, construct, fix] = WAYS_ROUND.find(([pattern]) => pattern.test(written.toLowerCase())) ?? [];
  return unsupported(construct ? `${construct} (${written.toUpperCase()})` : what, fix);
}
