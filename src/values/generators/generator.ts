import { readdirSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { Faker, Randomizer } from '@faker-js/faker';
import { InputError } from '../../model/problem';

/**
 * Makes a value for the row with this index. Everything that invents values has this type.
 *
 * `rng` is the only source of chance, and is started anew for each cell, so a value does not depend on those made
 * before it. A generator need not respect a field's range or rules, and may throw: `suggest.ts` tests each value,
 * and tries again or goes on to the next generator. A list of generators has the most believable first.
 */
export type ValueGenerator<Made = string> = (rng: Rng, index: number) => Made;

const LOCALES = '@faker-js/faker/locale';

/** What Faker takes for the present, in place of the real clock. */
const PRESENT = '2025-01-01T00:00:00Z';

const GOLDEN_RATIO = 0x9e3779b9;

function scramble(input: number): number {
  const first = Math.imul(input ^ (input >>> 16), 0x85ebca6b);
  const second = Math.imul(first ^ (first >>> 13), 0xc2b2ae35);
  return (second ^ (second >>> 16)) >>> 0;
}

/** A 32-bit hash. */
export function hash(text: string): number {
  let result = GOLDEN_RATIO;
  for (let at = 0; at < text.length; at++) result = scramble(result + text.charCodeAt(at));
  return result;
}

function findLocale(wanted: string): string {
  const known = readdirSync(dirname(require.resolve(`${LOCALES}/en`)))
    .filter((file) => file.endsWith('.cjs') && file !== 'base.cjs')
    .map((file) => basename(file, '.cjs'));
  const normalized = wanted.trim().toLowerCase().replaceAll('-', '_');
  const named = (name: string | undefined): string | undefined =>
    known.find((each) => each.toLowerCase() === name);
  const found = named(normalized) ?? named(normalized.split('_')[0]);
  if (found !== undefined) return found;
  throw new InputError([
    { cause: `There is no locale ${JSON.stringify(wanted)}.`, fix: `Use one of ${known.join(', ')}.` },
  ]);
}

/** Random numbers, and a Faker that draws from them. Faker's own Mersenne Twister is too slow to seed for each cell. */
export class Rng implements Randomizer {
  /** What the columns of a table have in common: see `forRow`. */
  rowStream = 0;
  private stream = 0;
  private position = 0;
  private readonly locale: string;
  private loaded?: Faker;

  constructor(locale: string) {
    this.locale = findLocale(locale);
  }

  /** Loaded on first use. The package's main module would load every locale. */
  get faker(): Faker {
    if (this.loaded) return this.loaded;
    const { faker } = require(`${LOCALES}/${this.locale}`) as { faker: Faker };
    const Instance = faker.constructor as typeof Faker;
    this.loaded = new Instance({ locale: faker.rawDefinitions, randomizer: this });
    this.loaded.setDefaultRefDate(PRESENT);
    return this.loaded;
  }

  /** The numbers that follow depend only on these two. */
  start(stream: number, index: number): this {
    this.stream = scramble(stream + index);
    this.position = scramble(index ^ scramble(stream));
    return this;
  }

  /** Makes something that is the same in every column of the row, such as a person's name. */
  forRow<Made>(index: number, make: ValueGenerator<Made>): Made {
    const { stream, position } = this;
    try {
      return make(this.start(this.rowStream, index), index);
    } finally {
      [this.stream, this.position] = [stream, position];
    }
  }

  seed(seed: number | number[]): void {
    this.start(hash(String(seed)), 0);
  }

  /** From 0 up to, but not including, 1. */
  next(): number {
    this.position = (this.position + GOLDEN_RATIO) >>> 0;
    return scramble(scramble(this.position) ^ this.stream) / 2 ** 32;
  }

  below(count: number): number {
    return Math.floor(this.next() * count);
  }

  /** `length` characters of an ASCII alphabet. They go through a buffer, since `+=` makes strings that take more memory. */
  characters(alphabet: string, length: number): string {
    const codes: number[] = [];
    while (codes.length < length) codes.push(alphabet.charCodeAt(this.below(alphabet.length)));
    return Buffer.from(codes).toString('latin1');
  }
}
