import { DAY, HOUR, SECOND, type Domain, type Value, type ValueType } from '../model/domain';
import { ceilTo, floorTo } from '../model/plain';
import { ANY_ONE, ANY_RUN, characters, type PatternToken } from '../model/text';
import { greatest, least, stepOf, type Interval, type NonNull, type ValueSet } from './value-set';

/** Where times go that no condition ties to a date. */
export const ORDINARY_TIME = BigInt(Date.UTC(2024, 0, 15));

/** How far to look in one direction for a value that passes a set's tests. */
const TRIES = 200;
/** If this many seeds in a row give no value of a set, its tests most likely contradict each other. */
const FRUITLESS_SEEDS = 2;
const MOST_VARIATIONS = 12;

/** Units to space values by, the roundest first. The last is `step`. */
export function unitsFor(type: ValueType, step: bigint): bigint[] {
  const round =
    type.kind === 'number'
      ? [10n ** BigInt(type.scale), 10n ** BigInt(Math.max(0, type.scale - 2))]
      : [DAY, HOUR, 60n * SECOND, SECOND];
  return [...round.filter((unit) => unit > step && unit % step === 0n), step];
}

/** Multiples of `unit` in the interval: upward from `start`, then downward. */
export function* outward(
  { min, max }: Interval,
  start: bigint,
  unit: bigint,
  most = Infinity,
): Generator<bigint> {
  const first = ceilTo(greatest([min, least([start, max + 1n])]), unit);
  for (let [value, left] = [first, most]; value <= max && left-- > 0; value += unit) yield value;
  const below = floorTo(least([first - 1n, max]), unit);
  for (let [value, left] = [below, most]; value >= min && left-- > 0; value -= unit) yield value;
}

/** Texts that match a LIKE pattern, with the text or its first word where the outer `%` stand. */
export function spliced(tokens: readonly PatternToken[], text: string): string[] {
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

/** Texts that sort just above a bound and just below it, each also with these endings. */
export function around(bound: string, endings: readonly string[]): string[] {
  const letters = characters(bound);
  const [stem, last] = [letters.slice(0, -1).join(''), letters.at(-1)?.codePointAt(0) ?? 0];
  const neighbours = [last - 1, last + 1]
    .filter((code) => code > 32 && (code < 0xd800 || (code > 0xffff && code <= 0x10ffff)))
    .map((code) => stem + String.fromCodePoint(code));
  const near = [bound, ...neighbours, `${bound}!`, stem].flatMap((start) => [
    start,
    ...endings.map((ending) => start + ending),
  ]);
  // These are for a field that is shorter than the bound, and for a text that UPPER would take below it.
  return [...near, letters[0] ?? '', '~'];
}

/** A time starts from an end of the interval that a condition set, and a number from the smallest positive one. */
function startOf({ min, max }: Interval, domain: Domain): bigint {
  if (!('step' in domain)) return 1n;
  if (min >= domain.min + DAY) return min;
  return max <= domain.max - DAY ? max : ORDINARY_TIME;
}

/** A time stays a whole unit clear of the interval's ends if it can, since clocks and zones differ. */
function* roundValues({ domain, intervals = [] }: ValueSet): Generator<bigint> {
  const step = stepOf(domain);
  const positiveFirst = intervals.toSorted((a, b) => Number(b.max > 0n) - Number(a.max > 0n));
  for (const unit of unitsFor(domain, step)) {
    const margin = 'step' in domain && unit > step ? unit : 0n;
    for (const each of positiveFirst)
      yield* outward({ min: each.min + margin, max: each.max - margin }, startOf(each, domain), unit, TRIES);
  }
}

/** Values of the set that its tests make from a seed, each test working on what the earlier ones made. */
function variationsOf(seed: NonNull, set: ValueSet): NonNull[] {
  let found = [seed];
  for (const { accepts, examples } of set.tests) {
    if (!examples) continue;
    const next = new Set<NonNull>();
    let misses = 0;
    for (const value of found) {
      const isKept = accepts(value);
      if (!isKept && (misses >= FRUITLESS_SEEDS || next.size >= MOST_VARIATIONS)) continue;
      const made = isKept ? [value] : examples(value).filter(accepts);
      misses = made.length > 0 ? 0 : misses + 1;
      for (const each of made) next.add(each);
    }
    found = [...next].slice(0, MOST_VARIATIONS);
  }
  return found.filter((value) => set.has(value));
}

function* candidates(set: ValueSet, natural: (attempt: number) => Value): Generator<Value> {
  const { domain, listed, intervals } = set;
  if (set.only !== undefined) return yield set.only;
  // A time that a condition bounds stays near that bound, so that it can be stored relative to the clock.
  const [first] = intervals ?? [];
  if (!('step' in domain) || (first && startOf(first, domain) === ORDINARY_TIME)) yield natural(0);
  if (listed) return yield* listed;
  if (first && set.tests.some((test) => test.examples)) yield* variationsOf(startOf(first, domain), set);
  yield* roundValues(set);
  if (intervals && set.tests.length === 0) return;
  // Believable texts come first. Short ones are for where those are too long, or all in use.
  const short = (attempt: number): Value => (domain.kind === 'string' ? (attempt + 10).toString(36) : null);
  for (const seedAt of [natural, short]) {
    for (let [attempt, misses] = [0, 0]; attempt < TRIES && misses < FRUITLESS_SEEDS; attempt++) {
      const seed = seedAt(attempt);
      const found = seed === null ? [] : variationsOf(seed, set);
      misses = found.length > 0 ? 0 : misses + 1;
      yield* found;
    }
  }
  if (domain.kind === 'string') yield '';
}

const searchedInVain = new WeakSet<ValueSet>();

/**
 * Some of the set's values besides NULL, the most believable first. `natural` gives believable values that may not
 * be in the set. If the set has tests, there may be values that this does not find.
 */
export function* samples(set: ValueSet, natural: (attempt: number) => Value): Generator<NonNull, void> {
  if (searchedInVain.has(set)) return;
  const found = new Set<NonNull>();
  for (const value of candidates(set, natural)) {
    if (value === null || found.has(value) || !set.has(value)) continue;
    found.add(value);
    yield value;
  }
  if (found.size === 0) searchedInVain.add(set);
}
