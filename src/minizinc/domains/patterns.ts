import { entry } from '../../model/memo';
import { ANY_ONE, ANY_RUN, type PatternToken } from '../../model/text';

/** A LIKE pattern as an automaton, whose state is the ascending positions that it may have reached. */
export interface Pattern {
  readonly tokens: readonly PatternToken[];
  readonly fold: (character: string) => string;
}

type Positions = readonly number[];

function closure({ tokens }: Pattern, reached: readonly number[]): Positions {
  const positions = new Set(reached);
  for (const at of positions) if (tokens[at] === ANY_RUN) positions.add(at + 1);
  // Whatever an earlier position can still match, the last `%` reached can too.
  const lastRun = Math.max(-1, ...[...positions].filter((at) => tokens[at] === ANY_RUN));
  return [...positions].filter((at) => at >= lastRun).sort((a, b) => a - b);
}

function advance(pattern: Pattern, positions: Positions, character: string): Positions {
  const reached = positions.flatMap((at) => {
    const token = pattern.tokens[at];
    if (token === ANY_RUN) return [at];
    return token === ANY_ONE || (token !== undefined && pattern.fold(token) === pattern.fold(character))
      ? [at + 1]
      : [];
  });
  return closure(pattern, reached);
}

/** Letters and digits that no pattern tells apart. */
function fillers(patterns: readonly Pattern[], count: number): string[] {
  const used = new Set(patterns.flatMap(({ tokens }) => tokens).map((token) => String(token).toLowerCase()));
  const found = 'xyzwqkjvabcdefghilmnoprstu0123456789'.split('').filter((letter) => !used.has(letter));
  for (let code = 0x4e00; found.length < count; code++) {
    if (!used.has(String.fromCodePoint(code))) found.push(String.fromCodePoint(code));
  }
  return found.slice(0, count);
}

interface Node {
  readonly positions: readonly Positions[];
  /** Which patterns match here. */
  readonly outcome: string;
  readonly next: Map<string, Node>;
}

export interface TextRequest {
  readonly patterns: readonly Pattern[];
  /** Lengths at which some condition or rule changes. */
  readonly lengths: readonly number[];
  readonly maxLength: number;
  readonly each: number;
  /** Whether to try the other letter case too. */
  readonly bothCases: boolean;
}

const NODE_LIMIT = 3000;

/**
 * For each combination of patterns that some string matches, and each interval of lengths, the `each`
 * shortest strings. `complete` is false if the patterns were too many to follow all at once.
 */
export function matchingTexts({ patterns, lengths, maxLength, each, bothCases }: TextRequest): {
  texts: string[];
  complete: boolean;
} {
  const nodes = new Map<string, Node>();
  const nodeAt = (positions: readonly Positions[]): Node =>
    entry(nodes, positions.join('|'), () => ({
      positions,
      outcome: patterns.map(({ tokens }, at) => Number(positions[at]?.includes(tokens.length))).join(''),
      next: new Map(),
    }));
  const follow = (node: Node, character: string): Node =>
    entry(node.next, character, () =>
      nodeAt(patterns.map((pattern, at) => advance(pattern, node.positions[at] ?? [], character))),
    );

  const written = patterns.flatMap(({ tokens }) => tokens).filter((token) => typeof token === 'string');
  const cased = bothCases
    ? written.flatMap((letter) => [letter, letter.toLowerCase(), letter.toUpperCase()])
    : written;
  const alphabet = [...fillers(patterns, each), ...new Set(cased)];
  const longest = Math.max(1, ...lengths) + patterns.reduce((sum, { tokens }) => sum + tokens.length, 1);
  const found = new Map<string, string[]>();
  const keep = (list: string[], texts: readonly string[], suffix: string): void => {
    for (const text of texts) if (list.length < each) list.push(text + suffix);
  };

  let layer = new Map([[nodeAt(patterns.map((pattern) => closure(pattern, [0]))), ['']]]);
  for (let length = 0; length <= Math.min(longest, maxLength) && nodes.size <= NODE_LIMIT; length++) {
    const interval = lengths.filter((bound) => bound <= length).length;
    const following = new Map<Node, string[]>();
    for (const [node, texts] of layer) {
      keep(
        entry(found, `${node.outcome}:${interval}`, () => []),
        texts,
        '',
      );
      for (const character of alphabet)
        keep(
          entry(following, follow(node, character), () => []),
          texts,
          character,
        );
    }
    layer = following;
  }
  return { texts: [...found.values()].flat(), complete: nodes.size <= NODE_LIMIT };
}
