import type { Field, Plain, Value } from '../model/domain';
import { fieldFault } from '../model/evaluate/fields';
import { entry, memo, memoByValue } from '../model/memo';
import { fromPlain, toPlain } from '../model/plain';
import type { Column } from '../model/schema';
import { characters } from '../model/text';
import { flagGenerators } from './generators/flags';
import { DIGITS, LOWER, UPPER } from './generators/formats';
import { hash, Rng, type ValueGenerator } from './generators/generator';
import { numberGenerators } from './generators/numbers';
import { opaqueGenerators } from './generators/opaque';
import { numbered, takesNumber, textGenerators } from './generators/text';
import { word } from './generators/words';
import { timeGenerators } from './generators/times';
import { annotatedGenerators, declaredMembers } from './generators/annotated';
import type { Row } from '../model/state';

/**
 * A believable value that the field can hold, or null if none was found. `owner` is the field's table, or '' for an
 * input. The value depends only on the seed, the locale and these arguments, so a new column changes no other.
 * `row` is for a user's generator to read.
 */
export type Suggest = (owner: string, field: Field, index: number, row?: Row) => Value;

/** Faker is slow, so the values below this index are cached, and later ones are derived from them where possible. */
export const CACHED = 500;

/** Some rules pass only one value in ten, as a check digit does. */
const TRIES = { inARow: 3, rounds: 40 };

const SMALL_NUMBERS = Array.from({ length: 102 }, (_, at) => BigInt(at - 1));
const SHORT_CODES = characters(UPPER + LOWER + DIGITS);

export function fits(field: Field, value: Value): boolean {
  return value !== null && fieldFault(field, value) === undefined;
}

function fromPlainIfFits(plain: Plain, field: Field): Value {
  const value = fromPlain(plain, field.domain) ?? null;
  return fits(field, value) ? value : null;
}

function generatorsOf(owner: string, field: Field): ValueGenerator<Value>[] {
  const { name, domain, oneOf } = field;
  if (oneOf) {
    const allowed = oneOf.filter((value) => fits(field, value));
    return [(_, index) => allowed[index % allowed.length] ?? null];
  }
  switch (domain.kind) {
    case 'boolean':
      return flagGenerators(owner, field);
    case 'number':
      return numberGenerators(owner, field, domain);
    case 'date':
    case 'timestamp':
      return timeGenerators(owner, field, domain);
    case 'string':
      return textGenerators(owner, field, domain);
    case 'opaque': {
      const item = domain.element ? firstThatFits(owner, { ...domain.element, name }) : word;
      return opaqueGenerators(field, domain, item).map(
        (make) => (rng, index) => fromPlain(make(rng, index), domain) ?? null,
      );
    }
  }
}

/** A rule that refuses every believable value often accepts a few codes, as a transformer's look-up table does. */
const codesFor = memo((field: Field): Value[] => {
  const { domain, rules = [] } = field;
  const examples = rules
    .flatMap((rule) => rule.examples?.() ?? [])
    .flatMap((plain) => fromPlainIfFits(plain, field) ?? []);
  if (examples.length > 0 || rules.length === 0) return examples;
  if (domain.kind === 'string') return SHORT_CODES.filter((code) => fits(field, code));
  if (domain.kind !== 'number') return [];
  return SMALL_NUMBERS.map((code) => code * 10n ** BigInt(domain.scale)).filter((code) => fits(field, code));
});

/** Faker throws where a locale has no such data, and randexp on a pattern that it cannot read. */
function attempt(make: ValueGenerator<Value>, rng: Rng, index: number): Value {
  try {
    return make(rng, index);
  } catch {
    return null;
  }
}

function firstThatFits(owner: string, field: Field): ValueGenerator<Value> {
  const annotated = field.oneOf ? [] : annotatedGenerators(field, (part) => firstThatFits(owner, part));
  const generators = [...annotated, ...generatorsOf(owner, field)];
  return (rng, index) => {
    for (let round = 0; round < TRIES.rounds; round++) {
      for (const make of generators) {
        for (let tries = 0; tries < TRIES.inARow; tries++) {
          const value = attempt(make, rng, index);
          if (fits(field, value)) return value;
        }
      }
    }
    const codes = codesFor(field);
    return codes[index % codes.length] ?? null;
  };
}

function builtIn(owner: string, field: Field, stream: number): ValueGenerator<Value> {
  const make = firstThatFits(owner, field);
  const cache = new Map<number, Value>();
  const cached: ValueGenerator<Value> = (rng, index) =>
    entry(cache, index, () => make(rng.start(stream, index), index));
  const { domain } = field;
  const isNumbered =
    domain.kind === 'string' &&
    !field.oneOf &&
    takesNumber(owner, field) &&
    declaredMembers(field).length === 0;
  return (rng, index) => {
    // Failing takes hundreds of tries, so a field that fails twice is not tried for every index.
    if ((cached(rng, 0) ?? cached(rng, 1)) === null) return null;
    if (index < CACHED) return cached(rng, index);
    const earlier = isNumbered ? cached(rng, index % CACHED) : null;
    const value = isNumbered && typeof earlier === 'string' ? numbered(earlier, index, domain) : null;
    return fits(field, value) ? value : make(rng.start(stream, index), index);
  };
}

/** It starts `rng` itself, and gives only values that the field can hold, or null. */
function generatorFor(
  owner: string,
  field: Column,
  stream: number,
): (rng: Rng, index: number, row?: Row) => Value {
  const { generate, transformed } = field;
  if (generate)
    return (rng, index, row) =>
      fromPlainIfFits(generate({ faker: rng.start(stream, index).faker, index, row }), field);
  const direct = builtIn(owner, field, stream);
  if (!transformed) return direct;
  const property = builtIn(owner, transformed.field, stream);
  return (rng, index) =>
    fromPlainIfFits(transformed.store(toPlain(property(rng, index), transformed.field.domain)), field) ??
    direct(rng, index);
}

/** Throws an `InputError` for a locale that Faker lacks. */
export function createSuggest(seed: number, locale: string): Suggest {
  const rng = new Rng(locale);
  const byOwner = memo((_field: Field) => new Map<string, ReturnType<typeof generatorFor>>());
  const streamOf = memoByValue((owner: string) => hash(JSON.stringify([seed, owner])));
  return (owner, field, index, row) => {
    const make = entry(byOwner(field), owner, () =>
      generatorFor(owner, field, hash(JSON.stringify([seed, owner, field.name]))),
    );
    rng.rowStream = streamOf(owner);
    return make(rng, index, row);
  };
}
