import { readdirSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { Faker } from '@faker-js/faker';
import { InputError } from '../model/problem';
import { Random } from './random';

const LOCALES = '@faker-js/faker/locale';

/** What faker takes for the present, in place of the real clock. */
const PRESENT = '2025-01-01T00:00:00Z';

function findLocale(wanted: string): string {
  const known = readdirSync(dirname(require.resolve(`${LOCALES}/en`)))
    .filter((file) => file.endsWith('.cjs') && file !== 'base.cjs')
    .map((file) => basename(file, '.cjs'));
  const spelled = wanted.trim().toLowerCase().replaceAll('-', '_');
  const named = (name: string | undefined): string | undefined =>
    known.find((each) => each.toLowerCase() === name);
  const found = named(spelled) ?? named(spelled.split('_')[0]);
  if (found !== undefined) return found;
  throw new InputError([
    { cause: `There is no locale ${JSON.stringify(wanted)}.`, fix: `Use one of ${known.join(', ')}.` },
  ]);
}

/** The sources of chance. `faker` draws from `random`, so starting that starts both. */
export class Rng {
  readonly random = new Random();
  private readonly locale: string;
  private loaded?: Faker;

  constructor(locale: string) {
    this.locale = findLocale(locale);
  }

  /** Our own instance, loaded on first use. The package's main module would load every locale. */
  get faker(): Faker {
    if (this.loaded) return this.loaded;
    const { faker } = require(`${LOCALES}/${this.locale}`) as { faker: Faker };
    const Instance = faker.constructor as typeof Faker;
    this.loaded = new Instance({ locale: faker.rawDefinitions, randomizer: this.random });
    this.loaded.setDefaultRefDate(PRESENT);
    return this.loaded;
  }
}

/** Makes a value for the row with this index. The dice are already started for that row. */
export type ValueGenerator<Made> = (rng: Rng, index: number) => Made;
