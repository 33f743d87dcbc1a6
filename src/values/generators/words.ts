import type { ValueGenerator } from './generator';

// Faker's own words include many that nobody wants to meet in a test's output.

const ADJECTIVES =
  'amber autumn azure bright calm cedar central clear coastal copper coral crisp early eastern even golden grand green hazel high ivory jade level light linen maple misty mossy northern olive open pale quiet round sandy silver southern spring summer western'.split(
    ' ',
  );

const NOUNS =
  'anchor arch atlas basin beacon birch bridge brook canyon circle cliff compass cove crest delta field forest garden grove harbor hill island lake lantern meadow orchard pebble pine plain prairie ridge river shore signal stone summit terrace tower trail valley'.split(
    ' ',
  );

export const word: ValueGenerator = (rng) => NOUNS[rng.below(NOUNS.length)] as string;

/** Two words in lower case. */
export const phrase: ValueGenerator = (rng, index) =>
  `${ADJECTIVES[rng.below(ADJECTIVES.length)]} ${word(rng, index)}`;

/** It has no factor in common with the number of phrases, so steps of this size visit each once. */
const STRIDE = 457;

/** The phrase that a row's name, title and slug are made from. Rows share none until all are used. */
export const rowPhrase: ValueGenerator = (rng, index) => {
  const count = ADJECTIVES.length * NOUNS.length;
  const at = (rng.forRow(0, () => rng.below(count)) + index * STRIDE) % count;
  return `${ADJECTIVES[at % ADJECTIVES.length]} ${NOUNS[Math.floor(at / ADJECTIVES.length)]}`;
};

/** The first and the last name that a row's names, username and email address are made from. */
export const rowPerson: ValueGenerator<readonly [string, string]> = (rng, index) =>
  rng.forRow(index, ({ faker }) => [faker.person.firstName(), faker.person.lastName()]);
