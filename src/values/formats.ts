import type { ValueGenerator } from './rng';

export const DIGITS = '0123456789';
export const LOWER = 'abcdefghijklmnopqrstuvwxyz';
export const UPPER = LOWER.toUpperCase();
export const HEX = `${DIGITS}abcdef`;

type Text = ValueGenerator<string>;

export function characters(alphabet: string, length: number): Text {
  return ({ random }) => random.characters(alphabet, length);
}

export function oneOf(...choices: string[]): Text {
  return ({ random }) => choices[random.below(choices.length)] ?? '';
}

export function uuid(version = '4'): Text {
  return ({ random }) => {
    const hex = random.characters(HEX, 30);
    const variant = random.characters('89ab', 1);
    const middle = `${hex.slice(8, 12)}-${version}${hex.slice(12, 15)}-${variant}${hex.slice(15, 18)}`;
    return `${hex.slice(0, 8)}-${middle}-${hex.slice(18)}`;
  };
}

export const username: Text = ({ faker }) => faker.internet.username().toLowerCase().replace(/\W/g, '_');

/** In ASCII, whatever the locale. */
export const slug: Text = (rng, index) =>
  rng.faker.helpers
    .slugify(rng.faker.word.words(2))
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '-')
    .replace(/^-|-$/g, '') || username(rng, index).replace(/_+/g, '-');

// Addresses are in ranges that are reserved for examples, so a test that sends something reaches no one.
export const email: Text = ({ faker }) => faker.internet.exampleEmail().toLowerCase();
export const shortEmail: Text = ({ random }) => `${random.characters(LOWER, 3)}@example.com`;
export const shortestEmail: Text = ({ random }) => `${random.characters(LOWER, 2)}@a.test`;
export const host: Text = (rng, index) => `${slug(rng, index)}.example.com`;
export const url: Text = (rng, index) => `https://example.com/${slug(rng, index)}`;
export const shortUrl: Text = ({ random }) => `https://a.test/${random.characters(LOWER, 3)}`;
export const ipv4: Text = ({ random }) =>
  `198.${18 + random.below(2)}.${random.below(256)}.${1 + random.below(254)}`;
export const ipv6: Text = ({ random }) => `2001:db8::${(1 + random.below(0xffff)).toString(16)}`;

export const phone: Text = ({ faker }) => faker.phone.number({ style: 'international' });
export const mac: Text = ({ faker }) => faker.internet.mac();
export const isoTime: Text = ({ faker }) => `${faker.date.past().toISOString().slice(0, 19)}.000Z`;
export const isoDate: Text = (rng, index) => isoTime(rng, index).slice(0, 10);
export const timeOfDay: Text = (rng, index) => isoTime(rng, index).slice(11, 16);
export const json: Text = ({ faker }) => JSON.stringify({ note: faker.word.noun() });
export const code: Text = ({ random }) => `${random.characters(UPPER, 4)}${random.characters(DIGITS, 4)}`;
export const whole: Text = (_, index) => String(index + 1);

export const password: Text = ({ random }) =>
  `${random.characters(UPPER, 2)}${random.characters(LOWER, 8)}${random.characters('!#*+', 2)}${random.characters(DIGITS, 4)}`;

export const base64: Text = ({ random }) => Buffer.from(random.characters(LOWER, 12)).toString('base64');
