import RandExp from 'randexp';
import type { ValueGenerator } from './rng';
import { LOWER } from './formats';
import type { Call } from './rules';

type Text = ValueGenerator<string>;

interface Manner {
  /** How many more times than its least an open-ended repeat such as `+` may go round. */
  readonly repeats: number;
  /** Whether sets may give characters beyond ASCII. */
  readonly wide?: boolean;
}

const MANNERS: readonly Manner[] = [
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
export function matching(source: string, flags = '', { repeats, wide }: Manner = { repeats: 8 }): Text {
  let pattern: RandExp | undefined;
  return ({ random }) => {
    if (!pattern) {
      pattern = new RandExp(withoutProperties(source), flags);
      pattern.max = repeats;
      if (wide) pattern.defaultRange.add(0xa1, 0xd7ff);
    }
    pattern.randInt = (min, max) => min + random.below(max - min + 1);
    return pattern.gen();
  };
}

/** The pattern is a regular expression's literal, or its source and then its flags. */
function fromPattern([pattern, modifiers]: Call['args']): Text[] {
  if (typeof pattern !== 'string') return [];
  const [, source = pattern, flags = modifiers] = /^\/(.*)\/([a-z]*)$/s.exec(pattern) ?? [];
  return MANNERS.map((manner) => matching(source, typeof flags === 'string' ? flags : '', manner));
}

/** A pattern such as `/@corp\.com$/` speaks of a part only, so its matches are also tried beside other text. */
export function patternGenerators(calls: readonly Call[], other: Text): Text[] {
  const generators = calls.flatMap(({ name, args }) => (name === 'matches' ? fromPattern(args) : []));
  const [match] = generators;
  if (!match) return [];
  return [
    ...generators,
    (rng, index) => match(rng, index) + other(rng, index),
    (rng, index) => rng.random.characters(LOWER, 6) + match(rng, index),
  ];
}
