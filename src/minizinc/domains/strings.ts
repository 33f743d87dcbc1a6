import type { Collation } from '../../model/domain';
import { commonType, nodes, typeOf, type Compare, type Expr, type Like } from '../../model/expression';
import { entry } from '../../model/memo';
import { ANY_ONE, ANY_RUN, collationKey, compareText } from '../../model/text';
import { FOLDER, patternOf } from '../encode/conditions';
import { fixed } from '../encode/operand';
import { referencesIn, type Member } from './classes';
import {
  allows,
  closedValue,
  isClosed,
  isEquality,
  isLinked,
  isReference,
  pairsOf,
  valuesPerKind,
} from './palette';
import type { Listed, PaletteRequest, Spare } from './palette';
import { witnesses, type Pattern } from './patterns';

/** What the conditions on a class of strings ask about. */
interface Questions {
  readonly named: Set<string>;
  /** Constants that strings are ordered against. */
  readonly bounds: Set<string>;
  /** By condition: the automaton for each way that a pattern is read. */
  readonly patterns: Map<string, Pattern[]>;
  readonly lengths: Set<number>;
  /** Atoms on one string, other than plain equality with a constant. */
  readonly tests: Map<string, Compare | Like>;
  bothCases: boolean;
  /** Whether variables are ordered among themselves. */
  ordered: boolean;
  /** Whether some condition is of a kind for which no list of values is known to be enough. */
  open: boolean;
}

const PATTERNS_AT_ONCE = 8;
const LENGTHS_TO_VARY = [1, 2, 3, 5, 8, 13, 21];

function askAbout(
  atom: Compare | Like,
  pair: [Expr, Expr],
  request: PaletteRequest,
  questions: Questions,
): void {
  const reading = { ...request.context.setting, second: false };
  const [closed, open] = [pair.find(isClosed), pair.find((side) => !isClosed(side))];
  const value = closed ? closedValue(closed, reading) : null;
  if (typeof value === 'string' && atom.kind === 'compare') questions.named.add(value);
  if (!open) return;
  if (pair.some((side) => nodes(side).some(({ kind }) => kind === 'lower' || kind === 'upper')))
    questions.bothCases = true;
  const measured = open.kind === 'length' && !open.bytes && isReference(open.operand);
  if (!closed || !(measured || isReference(open)) || (atom.kind === 'like' && open !== pair[0])) {
    const plain = atom.kind === 'compare' && pair.every(isReference);
    questions.ordered ||= plain && !isEquality(atom);
    questions.open ||= !plain;
    if (!plain && typeOf(open).kind === 'number')
      for (const length of LENGTHS_TO_VARY) questions.lengths.add(length);
  }
  if (value === null) return;
  if (typeof value !== 'string') {
    const length = Number(value.top / value.bottom);
    if (length >= 0) questions.lengths.add(length).add(length + 1);
  } else if (atom.kind === 'like' && open === pair[0]) {
    const ways = { exact: [false], ignored: [true], either: [false, true] }[atom.letterCase];
    questions.patterns.set(
      `${atom.letterCase}${value}`,
      ways.map((ignoreCase) => patternOf(atom, value, ignoreCase, reading.dialect)),
    );
    questions.bothCases ||= atom.letterCase === 'ignored' && request.world.reach === 'full';
  } else if (!isEquality(atom)) questions.bounds.add(value);
  if (referencesIn(atom).length === 1 && !(isEquality(atom) && isReference(open))) {
    const shape = JSON.stringify(atom, (key, each: unknown) =>
      key === 'alias' ? '' : typeof each === 'bigint' ? String(each) : each,
    );
    questions.tests.set(shape, atom);
  }
}

function questionsOf(request: PaletteRequest): Questions {
  const questions: Questions = {
    named: new Set(),
    bounds: new Set(),
    patterns: new Map(),
    lengths: new Set(),
    tests: new Map(),
    bothCases: false,
    ordered: false,
    open: false,
  };
  for (const atom of request.atoms)
    for (const pair of pairsOf(atom)) askAbout(atom, pair, request, questions);
  return questions;
}

/** The pattern with a believable text, or its first word, where its outer `%` stand. */
function spliced({ tokens }: Pattern, text: string): string[] {
  const fills = ['', /^[\p{L}\d]*/u.exec(text)?.[0] ?? '', text];
  const [first, last] = [tokens.indexOf(ANY_RUN), tokens.lastIndexOf(ANY_RUN)];
  const spell = (head: string, tail: string): string =>
    tokens
      .map((token, at) =>
        token === ANY_ONE ? 'x' : token !== ANY_RUN ? token : at === last ? tail : at === first ? head : '',
      )
      .join('');
  return fills.flatMap((head) => fills.map((tail) => spell(head, tail))).reverse();
}

/** Texts just above a bound and just below it. */
function around(bound: string, endings: readonly string[]): string[] {
  const [stem, last] = [bound.slice(0, -1), bound.charCodeAt(bound.length - 1)];
  const neighbours = [last - 1, last + 1]
    .filter((code) => code > 32 && code < 0xd800)
    .map((code) => stem + String.fromCharCode(code));
  return [bound, ...neighbours, `${bound}!`, stem].flatMap((start) => [
    start,
    ...endings.map((ending) => start + ending),
  ]);
}

const knownWitnesses = new WeakMap<object, Map<string, ReturnType<typeof witnesses>>>();

/** Texts made to meet every combination of the patterns and lengths. */
function madeTexts(
  request: PaletteRequest,
  questions: Questions,
  each: number,
): ReturnType<typeof witnesses> {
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
  const known = knownWitnesses.get(request.context) ?? new Map<string, ReturnType<typeof witnesses>>();
  knownWitnesses.set(request.context, known);
  const found = (names.length <= PATTERNS_AT_ONCE ? [names] : pairs).map((chosen) => {
    const { bothCases } = questions;
    const patterns = chosen.flatMap((name) => questions.patterns.get(name) ?? []);
    return entry(known, JSON.stringify([chosen, lengths, maxLength, each, bothCases]), () =>
      witnesses({ patterns, lengths, maxLength, each, bothCases }),
    );
  });
  return {
    texts: found.flatMap(({ texts }) => texts),
    complete: found.length === 1 && found.every(({ complete }) => complete),
  };
}

/** Whether each gap between the bounds has enough texts that every member may hold. */
function fillsGaps(texts: readonly string[], bounds: readonly string[], each: number): boolean {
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
function* variantsOf(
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
  for (const replaced of [0, 1, 2, 3, 4]) {
    for (let at = example.length - replaced; at >= 0; at--) {
      for (let [counter, misses] = [0, 0]; misses < patience; counter++) {
        const text =
          example.slice(0, at) + counter.toString(36).padStart(replaced, '0') + example.slice(at + replaced);
        misses = fits(text) ? 0 : misses + 1;
        if (misses === 0) yield text;
      }
    }
  }
}

/** The values for a class of strings: those that conditions name, and a few of each kind that they tell apart. */
export function stringPalette(request: PaletteRequest): Listed {
  const { members, context, world } = request;
  const type = commonType(members.map(({ field }) => field.domain));
  const collation: Collation = type.kind === 'string' ? type.collation : 'binary';
  const questions = questionsOf(request);
  const given = members.flatMap(({ field, given: own }) => [
    ...(field.oneOf ?? []),
    ...(isLinked(request) ? own : []),
  ]);
  const cased = questions.bothCases
    ? [...questions.named].flatMap((text) => [text.toLowerCase(), text.toUpperCase()])
    : [];
  const named = new Set([
    ...questions.named,
    ...cased,
    ...given.filter((value) => typeof value === 'string'),
  ]);
  const takers = members.filter(({ cells, field }) => cells > 0 && !field.oneOf);
  const each = valuesPerKind(request);
  const full = world.reach === 'full';

  const kindOf = (text: string): string => {
    const outcomes = [...questions.tests.values()].flatMap((test) =>
      [false, true].map((second) =>
        FOLDER.is(true, test, { read: () => fixed(text), reading: { ...context.setting, second } }),
      ),
    );
    return outcomes.map(Number).join('');
  };
  const accepts = ({ field }: Member, text: string): boolean =>
    allows(field, text, world.relaxation !== undefined);
  const taken = new Set([...named].map((text) => collationKey(text, collation)));
  const chosen: string[] = [];
  const counts = new Map<string, number[]>();
  const offer = (texts: readonly string[]): void => {
    const rated = [...new Set(texts)].map((text) => ({
      text,
      takes: takers.map((member) => accepts(member, text)),
    }));
    for (const { text, takes } of rated.sort(
      (a, b) => b.takes.filter(Boolean).length - a.takes.filter(Boolean).length,
    )) {
      if (taken.has(collationKey(text, collation)) || !takes.includes(true)) continue;
      const have = entry(counts, kindOf(text) + (full ? takes.join() : ''), () => takers.map(() => 0));
      if (!takes.some((can, at) => can && (have[at] ?? 0) < each)) continue;
      takes.forEach((can, at) => (have[at] = (have[at] ?? 0) + Number(can)));
      taken.add(collationKey(text, collation));
      chosen.push(text);
    }
  };

  const voices = takers
    .toSorted(
      (a, b) =>
        (b.field.rules?.length ?? 0) - (a.field.rules?.length ?? 0) || Number(b.isKey) - Number(a.isKey),
    )
    .slice(0, 3);
  const believable = voices
    .flatMap(({ owner, field }) =>
      Array.from({ length: each + 2 }, (_, index) => context.suggest(owner, field, index)),
    )
    .filter((text) => typeof text === 'string');
  const patterns = [...questions.patterns.values()].flatMap((ways) => ways.slice(0, 1));
  const bounds = [...questions.bounds, ...(questions.ordered ? named : [])];
  const endings = Array.from({ length: each }, (_, at) => at.toString(36));
  offer(believable);
  offer(
    believable.slice(0, each + 2).flatMap((text) => patterns.flatMap((pattern) => spliced(pattern, text))),
  );
  offer(bounds.flatMap((bound) => around(bound, endings)));
  const served = [...counts.values()].some((have) => have.every((count) => count >= each));
  const needsMore =
    takers.length > 0 && (full || !served || questions.tests.size > 0 || questions.lengths.size > 0);
  const made = needsMore
    ? madeTexts(request, questions, each + (full ? named.size : 1))
    : { texts: [], complete: true };
  offer(made.texts.filter((text) => text !== ''));
  if (full || questions.tests.size > 0) offer(['']);
  const values = [...chosen, ...named];
  if (questions.open && questions.bothCases)
    values.push(...chosen.flatMap((text) => [text.toLowerCase(), text.toUpperCase()]));

  const spares = (member: Member): Spare[] => {
    const examples = new Map(
      chosen
        .filter((text) => accepts(member, text))
        .map((text) => [kindOf(text), text])
        .reverse() as [string, string][],
    );
    return [...examples].flatMap(([kind, example]) => {
      const more = (): Generator<string, void> => {
        const used = new Set(taken);
        const fits = (text: string): boolean => {
          const key = collationKey(text, collation);
          return (
            !used.has(key) && accepts(member, text) && kindOf(text) === kind && used.add(key) !== undefined
          );
        };
        return variantsOf(example, (index) => context.suggest(member.owner, member.field, index), fits);
      };
      const { value } = more().next();
      return value === undefined ? [] : [{ value, more }];
    });
  };
  const common = chosen.filter((text) => takers.every((member) => accepts(member, text)));
  const ordersAlone = questions.patterns.size === 0 && questions.lengths.size === 0 && collation === 'binary';
  const ordersWell =
    (bounds.length === 0 && !questions.ordered) ||
    takers.length === 0 ||
    (ordersAlone && fillsGaps(common, bounds, each));
  const complete =
    takers.length === 0 ||
    (made.complete &&
      !questions.open &&
      ordersWell &&
      (collation !== 'caseless' || questions.tests.size === 0));
  return {
    kind: 'listed',
    type,
    values: [...new Set(values)],
    standIns: world.relaxation && new Set(chosen),
    spares,
    complete,
  };
}
