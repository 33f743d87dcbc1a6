import type { ValueGenerator } from './generator';
import { phrase, rowPerson, word } from './words';

export const DIGITS = '0123456789';
export const LOWER = 'abcdefghijklmnopqrstuvwxyz';
export const UPPER = LOWER.toUpperCase();
export const HEX = `${DIGITS}abcdef`;

export function characters(alphabet: string, length: number): ValueGenerator {
  return (rng) => rng.characters(alphabet, length);
}

export function oneOf(...choices: string[]): ValueGenerator {
  return (rng) => choices[rng.below(choices.length)] as string;
}

export function uuid(version = '4'): ValueGenerator {
  return (rng) => {
    const hex = rng.characters(HEX, 30);
    const variant = rng.characters('89ab', 1);
    const middle = `${hex.slice(8, 12)}-${version}${hex.slice(12, 15)}-${variant}${hex.slice(15, 18)}`;
    // MariaDB sorts its UUID type by the last part first. With the same start in both, that is the order of the text.
    return `${hex.slice(0, 8)}-${middle}-${hex.slice(0, 6)}${hex.slice(24)}`;
  };
}

/** A name in lower-case ASCII letters. Empty for one in another script. */
function letters(name: string): string {
  return name
    .normalize('NFD')
    .toLowerCase()
    .replace(/[^a-z]/g, '');
}

/** The row's person as `jane.doe`. */
const handle: ValueGenerator = (rng, index) => {
  const [firstName, lastName] = rowPerson(rng, index);
  const parts = [firstName, lastName].map(letters);
  return parts.includes('')
    ? rng.faker.internet.username({ firstName, lastName }).toLowerCase()
    : parts.join('.');
};

export const username: ValueGenerator = (rng, index) => handle(rng, index).replace(/\W/g, '_');
export const slug: ValueGenerator = (rng, index) => phrase(rng, index).replace(' ', '-');

// Addresses are in ranges that are reserved for examples, so a test that sends something reaches no one.
export const email: ValueGenerator = (rng, index) => `${handle(rng, index)}@example.com`;
export const shortEmail: ValueGenerator = (rng) => `${rng.characters(LOWER, 3)}@example.com`;
export const shortestEmail: ValueGenerator = (rng) => `${rng.characters(LOWER, 2)}@a.test`;
export const host: ValueGenerator = (rng, index) => `${slug(rng, index)}.example.com`;
export const url: ValueGenerator = (rng, index) => `https://example.com/${slug(rng, index)}`;
export const shortUrl: ValueGenerator = (rng) => `https://a.test/${rng.characters(LOWER, 3)}`;
export const ipv4: ValueGenerator = (rng) =>
  `198.${18 + rng.below(2)}.${rng.below(256)}.${1 + rng.below(254)}`;
export const ipv6: ValueGenerator = (rng) => `2001:db8::${(1 + rng.below(0xffff)).toString(16)}`;

export const phone: ValueGenerator = ({ faker }) => faker.phone.number({ style: 'international' });
export const mac: ValueGenerator = ({ faker }) => faker.internet.mac();
export const isoTime: ValueGenerator = ({ faker }) => `${faker.date.past().toISOString().slice(0, 19)}.000Z`;
export const isoDate: ValueGenerator = (rng, index) => isoTime(rng, index).slice(0, 10);
export const timeOfDay: ValueGenerator = (rng, index) => isoTime(rng, index).slice(11, 16);
export const json: ValueGenerator = (rng, index) => JSON.stringify({ note: word(rng, index) });
export const code: ValueGenerator = (rng) => `${rng.characters(UPPER, 4)}${rng.characters(DIGITS, 4)}`;
export const whole: ValueGenerator = (_, index) => String(index + 1);

export const password: ValueGenerator = (rng) =>
  `${rng.characters(UPPER, 2)}${rng.characters(LOWER, 8)}${rng.characters('!#*+', 2)}${rng.characters(DIGITS, 4)}`;

export const base64: ValueGenerator = (rng) => Buffer.from(rng.characters(LOWER, 12)).toString('base64');
