import type { Field, Value } from '../model/domain';
import { fieldFault } from '../model/evaluate/fields';
import { entry, memo } from '../model/memo';
import { fromPlain } from '../model/plain';
import { InputError } from '../model/problem';
import type { Column } from '../model/schema';
import { Dice, type Maker } from './dice';
import { numberMakers } from './numbers';
import { opaqueMakers } from './opaque';
import { hash } from './random';
import { numbered, takesNumber, textMakers } from './text';
import { timeMakers } from './times';

/** One column's or input's values, by index. */
export interface Stream {
  /** A value that the field can hold, or null if none was found. */
  readonly at: (index: number) => Value;
  /** Why the user's generator gives no value that the column can hold, if that is so. */
  readonly fault?: (index: number) => string | undefined;
}

export type Streams = (owner: string, field: Field) => Stream;

/** Values up to this index are remembered. Later ones are made from them where possible: faker is slow. */
export const REMEMBERED = 500;

const TRIES = { inARow: 3, rounds: 40, generator: 5 };

function makersOf(owner: string, field: Field): Maker<Value>[] {
  const { domain, oneOf } = field;
  if (oneOf) {
    const allowed = oneOf.filter((value) => value !== null && fieldFault(field, value) === undefined);
    return [(_, index) => allowed[index % allowed.length] ?? null];
  }
  switch (domain.kind) {
    case 'boolean':
      return [(_, index) => BigInt(index % 2), (_, index) => BigInt(1 - (index % 2))];
    case 'number':
      return numberMakers(owner, field, domain);
    case 'date':
    case 'timestamp':
      return timeMakers(owner, field, domain);
    case 'string':
      return textMakers(owner, field, domain);
    case 'opaque':
      return opaqueMakers(field, domain);
  }
}

/** Faker throws where a locale has no such data, and randexp on a pattern that it cannot read. */
function attempt(make: Maker<Value>, dice: Dice, index: number): Value {
  try {
    return make(dice, index);
  } catch {
    return null;
  }
}

function invented(owner: string, field: Field, dice: Dice, stream: number): Stream {
  const makers = makersOf(owner, field);
  const fits = (value: Value): boolean => value !== null && fieldFault(field, value) === undefined;
  const fresh = (index: number): Value => {
    dice.random.start(stream, index);
    for (let round = 0; round < TRIES.rounds; round++) {
      for (const make of makers) {
        for (let tries = 0; tries < TRIES.inARow; tries++) {
          const value = attempt(make, dice, index);
          if (fits(value)) return value;
        }
      }
    }
    return null;
  };
  const known = new Map<number, Value>();
  const remembered = (index: number): Value => entry(known, index, () => fresh(index));
  const { domain } = field;
  const numbers = domain.kind === 'string' && !field.oneOf && takesNumber(owner, field);
  return {
    at(index) {
      if (index < REMEMBERED) return remembered(index);
      const earlier = numbers ? remembered(index % REMEMBERED) : null;
      const value = numbers && typeof earlier === 'string' ? numbered(earlier, index, domain) : null;
      return fits(value) ? value : fresh(index);
    },
  };
}

function generated(_owner: string, column: Column, dice: Dice, stream: number): Stream {
  const call = (index: number): { value: Value; fault?: string } => {
    try {
      const plain = column.generate?.({ faker: dice.faker, index }) ?? null;
      const value = fromPlain(plain, column.domain);
      const fault = value === undefined ? `is no ${column.domain.kind}` : fieldFault(column, value);
      if (fault === undefined) return { value: value ?? null };
      return { value: null, fault: `its generator gave ${JSON.stringify(plain)}, which ${fault}` };
    } catch (error) {
      if (error instanceof InputError) throw error;
      return { value: null, fault: `its generator threw ${String(error)}` };
    }
  };
  const outcome = (index: number): ReturnType<typeof call> => {
    dice.random.start(stream, index);
    let result = call(index);
    for (let tries = 1; tries < TRIES.generator && result.fault !== undefined; tries++) result = call(index);
    return result;
  };
  return { at: (index) => outcome(index).value, fault: (index) => outcome(index).fault };
}

/** A stream depends on nothing but the seed, the locale and its field, so a new column changes no other. */
export function createStreams(seed: number, locale: string): Streams {
  const dice = new Dice(locale);
  const byOwner = memo((_field: Field) => new Map<string, Stream>());
  return (owner, field: Column) =>
    entry(byOwner(field), owner, () => {
      const stream = hash(JSON.stringify([seed, owner, field.name]));
      return (field.generate ? generated : invented)(owner, field, dice, stream);
    });
}
