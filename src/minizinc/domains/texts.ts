import { entry, memo } from '../../model/memo';
import { characters, compareText } from '../../model/text';
import type { ProblemContext } from '../state-problem';
import type { Member } from './classes';
import type { DomainRequest } from './candidates';
import { matchingTexts } from './patterns';
import type { Questions } from './questions';

const PATTERNS_AT_ONCE = 8;

/** The text in lower case, in upper case, and in up to `mixed` spellings with some capitals. */
export function inOtherCases(text: string, mixed: number): string[] {
  const spell = (capitals: number): string => {
    let letter = 0;
    return text
      .toLowerCase()
      .replace(/\p{Ll}/gu, (each) => (Math.floor(capitals / 2 ** letter++) % 2 ? each.toUpperCase() : each));
  };
  return [text.toUpperCase(), ...Array.from({ length: mixed + 1 }, (_, capitals) => spell(capitals))];
}

/** Texts of one length for a field with rules, which made texts would hardly pass. */
export function ofLength(
  { owner, field }: Member,
  length: number,
  count: number,
  context: ProblemContext,
): string[] {
  const { domain, rules } = field;
  if (domain.kind !== 'string' || !rules?.length || length < domain.minLength || length > domain.maxLength)
    return [];
  const narrowed = { ...field, domain: { ...domain, minLength: length, maxLength: length } };
  return Array.from({ length: count }, (_, index) => context.suggest(owner, narrowed, index)).filter(
    (text) => typeof text === 'string',
  );
}

const knownTexts = memo((_context: ProblemContext) => new Map<string, ReturnType<typeof matchingTexts>>());

/** Texts made to meet every combination of the patterns and lengths. */
export function madeTexts(
  request: DomainRequest,
  questions: Questions,
  each: number,
): ReturnType<typeof matchingTexts> {
  const domains = request.members.flatMap(({ field }) =>
    field.domain.kind === 'string' ? [field.domain] : [],
  );
  const maxLength = Math.max(...domains.map((domain) => domain.maxLength));
  const lengths = [
    ...new Set([1, ...questions.lengths, ...domains.map(({ minLength }) => minLength)]),
  ].filter((length) => length <= maxLength);
  const names = [...questions.patterns.keys()].sort();
  const pairs = names.flatMap((name, at) =>
    names.slice(at, at + PATTERNS_AT_ONCE).map((other) => [...new Set([name, other])]),
  );
  const known = knownTexts(request.context);
  const found = (names.length <= PATTERNS_AT_ONCE ? [names] : pairs).map((chosen) => {
    const { bothCases } = questions;
    const patterns = chosen.flatMap((name) => questions.patterns.get(name) ?? []);
    return entry(known, JSON.stringify([chosen, lengths, maxLength, each, bothCases]), () =>
      matchingTexts({ patterns, lengths, maxLength, each, bothCases }),
    );
  });
  return {
    texts: found.flatMap(({ texts }) => texts),
    complete: found.length === 1 && found.every(({ complete }) => complete),
  };
}

/** Whether each gap between the bounds has enough texts that every member may hold. */
export function fillsGaps(texts: readonly string[], bounds: readonly string[], each: number): boolean {
  const edges = bounds.toSorted((a, b) => compareText(a, b));
  return [undefined, ...edges].every((low, at) => {
    const high = edges[at];
    const inside = texts.filter(
      (text) =>
        (low === undefined || compareText(low, text) < 0) &&
        (high === undefined || compareText(text, high) < 0),
    );
    return high === '' || inside.length >= each;
  });
}

/** Endless, or nearly: believable texts while they serve, then the example with a counter put into it. */
export function* variantsOf(
  example: string,
  suggest: (index: number) => unknown,
  fits: (text: string) => boolean,
): Generator<string, void> {
  const patience = 200;
  for (let [index, misses] = [1000, 0]; misses < patience; index++) {
    const text = suggest(index);
    misses = typeof text === 'string' && fits(text) ? 0 : misses + 1;
    if (misses === 0) yield text as string;
  }
  const letters = characters(example);
  for (const replaced of [0, 1, 2, 3, 4]) {
    for (let at = letters.length - replaced; at >= 0; at--) {
      for (let [counter, misses] = [0, 0]; misses < patience; counter++) {
        const text = letters.toSpliced(at, replaced, counter.toString(36).padStart(replaced, '0')).join('');
        misses = fits(text) ? 0 : misses + 1;
        if (misses === 0) yield text;
      }
    }
  }
}
