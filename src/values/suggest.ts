import type { Field, Plain, Value } from '../model/domain';
import { fieldFault } from '../model/evaluate/fields';
import { entry, memo } from '../model/memo';
import { fromPlain, toPlain } from '../model/plain';
import type { Column } from '../model/schema';
import { characters } from '../model/text';
import { Rng, type ValueGenerator } from './rng';
import { flagGenerators } from './flags';
import { DIGITS, LOWER, UPPER } from './formats';
import { numberGenerators } from './numbers';
import { opaqueGenerators } from './opaque';
import { hash } from './random';
import { numbered, takesNumber, textGenerators } from './text';
import { timeGenerators } from './times';

/** One column's or input's values, by index: null where none was found that the field can hold. */
export type Stream = (index: number) => Value;

export type Streams = (owner: string, field: Field) => Stream;

/** Values up to this index are remembered. Later ones are made from them where possible: faker is slow. */
export const REMEMBERED = 500;

const TRIES = { inARow: 3, rounds: 40 };

function generatorsOf(owner: string, field: Field): ValueGenerator<Value>[] {
  const { domain, oneOf } = field;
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
    case 'opaque':
      return opaqueGenerators(field, domain, (item) => firstFit(owner, item));
  }
}

/** Faker throws where a locale has no such data, and randexp on a pattern that it cannot read. */
function attempt(make: ValueGenerator<Value>, rng: Rng, index: number): Value {
  try {
    return make(rng, index);
  } catch {
    return null;
  }
}

function fits(field: Field, value: Value): boolean {
  return value !== null && fieldFault(field, value) === undefined;
}

const SMALL_NUMBERS = Array.from({ length: 102 }, (_, at) => BigInt(at - 1));
const SHORT_CODES = characters(UPPER + LOWER + DIGITS);

const codesFor = memo((field: Field): Value[] => {
  const { domain, rules = [] } = field;
  const examples = rules
    .flatMap((rule) => rule.examples?.() ?? [])
    .map((plain) => fromPlain(plain, domain) ?? null)
    .filter((value) => fits(field, value));
  if (examples.length > 0) return examples;
  if (domain.kind === 'string') return SHORT_CODES.filter((code) => fits(field, code));
  if (domain.kind !== 'number') return [];
  return SMALL_NUMBERS.map((code) => code * 10n ** BigInt(domain.scale)).filter((code) => fits(field, code));
});

/** A rule that refuses every believable value often takes a few codes, as a transformer's look-up table does. */
function lastResort(field: Field, index: number): Value {
  const codes = field.rules?.length ? codesFor(field) : [];
  return codes[index % codes.length] ?? null;
}

/** The first value that the field can hold, from the best maker that comes up with one. */
function firstFit(owner: string, field: Field): ValueGenerator<Value> {
  const generators = generatorsOf(owner, field);
  return (rng, index) => {
    for (let round = 0; round < TRIES.rounds; round++) {
      for (const make of generators) {
        for (let tries = 0; tries < TRIES.inARow; tries++) {
          const value = attempt(make, rng, index);
          if (fits(field, value)) return value;
        }
      }
    }
    return lastResort(field, index);
  };
}

function invented(owner: string, field: Field, rng: Rng, stream: number): Stream {
  const make = firstFit(owner, field);
  const fresh = (index: number): Value => {
    rng.random.start(stream, index);
    return make(rng, index);
  };
  const known = new Map<number, Value>();
  const remembered = (index: number): Value => entry(known, index, () => fresh(index));
  const { domain } = field;
  const numbers = domain.kind === 'string' && !field.oneOf && takesNumber(owner, field);
  return (index) => {
    // Looking in vain is slow, so it is not done for every index.
    if ((remembered(0) ?? remembered(1)) === null) return null;
    if (index < REMEMBERED) return remembered(index);
    const earlier = numbers ? remembered(index % REMEMBERED) : null;
    const value = numbers && typeof earlier === 'string' ? numbered(earlier, index, domain) : null;
    return fits(field, value) ? value : fresh(index);
  };
}

function streamOf(owner: string, field: Column, rng: Rng, stream: number): Stream {
  const { generate, transformed } = field;
  const held = (plain: Plain): Value => {
    const value = fromPlain(plain, field.domain) ?? null;
    return fits(field, value) ? value : null;
  };
  if (generate) {
    return (index) => {
      rng.random.start(stream, index);
      return held(generate({ faker: rng.faker, index }));
    };
  }
  const direct = invented(owner, field, rng, stream);
  if (!transformed) return direct;
  const property = invented(owner, transformed.field, rng, stream);
  return (index) =>
    held(transformed.store(toPlain(property(index), transformed.field.domain))) ?? direct(index);
}

/** A stream depends on nothing but the seed, the locale and its field, so a new column changes no other. */
export function createStreams(seed: number, locale: string): Streams {
  const rng = new Rng(locale);
  const byOwner = memo((_field: Field) => new Map<string, Stream>());
  return (owner, field: Column) =>
    entry(byOwner(field), owner, () => {
      const stream = hash(JSON.stringify([seed, owner, field.name]));
      return streamOf(owner, field, rng, stream);
    });
}
