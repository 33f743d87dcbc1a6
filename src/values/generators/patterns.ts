import type RandExp from 'randexp';
import type { ValueGenerator } from './generator';
import { LOWER } from './formats';
import type { RuleCall } from './rules';

interface PatternOptions {
  /** The most extra repetitions for an open-ended quantifier such as `+`. */
  readonly repeats: number;
  /** Whether sets may give characters beyond ASCII. */
  readonly wide?: boolean;
}

const OPTIONS_TO_TRY: readonly PatternOptions[] = [
  { repeats: 8 },
  { repeats: 2 },
  { repeats: 40 },
  { repeats: 8, wide: true },
];

const PROPERTIES: Readonly<Record<string, string>> = {
  L: 'a-z',
  Ll: 'a-z',
  Lu: 'A-Z',
  N: '0-9',
  Nd: '0-9',
  P: '.,',
};

/** Randexp does not know `\p{L}`, so a part of each such class stands in for it. */
function withoutProperties(source: string): string {
  const property = /\\p\{(\w+)\}/g;
  const members = (whole: string, name: string): string => PROPERTIES[name] ?? whole;
  return source.replace(/\[(?:\\.|[^\]\\])*\]|\\p\{\w+\}|\\./g, (part) => {
    const replaced = part.replace(property, members);
    return part.startsWith('[') || replaced === part ? replaced : `[${replaced}]`;
  });
}

/** Strings that match. Lookaheads are ignored, so some may not. */
export function matching(
  source: string,
  flags = '',
  { repeats, wide }: PatternOptions = { repeats: 8 },
): ValueGenerator {
  let pattern: RandExp | undefined;
  return (rng) => {
    if (!pattern) {
      const Generator = require('randexp') as typeof RandExp;
      pattern = new Generator(withoutProperties(source), flags);
      pattern.max = repeats;
      if (wide) pattern.defaultRange.add(0xa1, 0xd7ff);
    }
    pattern.randInt = (min, max) => min + rng.below(max - min + 1);
    return pattern.gen();
  };
}

/** The pattern is a regular expression's literal, or its source and then its flags. */
function fromPattern([pattern, modifiers]: RuleCall['args']): ValueGenerator[] {
  if (typeof pattern !== 'string') return [];
  const [, source = pattern, flags = modifiers] = /^\/(.*)\/([a-z]*)$/s.exec(pattern) ?? [];
  return OPTIONS_TO_TRY.map((options) => matching(source, typeof flags === 'string' ? flags : '', options));
}

/** A pattern such as `/@corp\.com$/` constrains only a part of the text, so its matches are also tried joined to other text. */
export function patternGenerators(calls: readonly RuleCall[], other: ValueGenerator): ValueGenerator[] {
  const generators = calls.flatMap(({ name, args }) => (name === 'matches' ? fromPattern(args) : []));
  const [match] = generators;
  if (!match) return [];
  return [
    ...generators,
    (rng, index) => match(rng, index) + other(rng, index),
    (rng, index) => rng.characters(LOWER, 6) + match(rng, index),
  ];
}
