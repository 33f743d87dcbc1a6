import { expect } from 'chai';
import fc from 'fast-check';
import { DAY, type Plain } from '../../src/model/domain';
import { fieldFault } from '../../src/model/evaluate/fields';
import { toPlain } from '../../src/model/plain';
import { InputError } from '../../src/model/problem';
import { createValues } from '../../src/values/values';
import { bool, field, int, text, timestamp, type Spec } from './build';

function sample(
  name: string,
  spec: Spec,
  { owner = 'customer', count = 30, from = 0, ...options }: Options = {},
): Plain[] {
  const [values, column] = [createValues(options), field(name, spec)];
  return Array.from({ length: count }, (_, at) =>
    toPlain(values.suggest(owner, column, from + at), spec.domain),
  );
}

interface Options {
  owner?: string;
  count?: number;
  from?: number;
  seed?: number;
  locale?: string;
}

describe('suggest', () => {
  const TEXTS = {
    email: /^[\w.-]+@example\.(com|net|org)$/,
    CONTACT_EMAIL: /@example\./,
    'emails[2]': /@example\./,
    avatarURL: /^https:\/\/example\.com\/[a-z\d-]+$/,
    firstName: /^[A-Z][A-Za-z'-]+$/,
    name: /^[A-Z]\S+ [A-Z]\S+$/,
    external_id: /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/,
    phone_number: /^\+\d+$/,
    ip_address: /^198\.1[89]\.\d+\.\d+$/,
    currency_code: /^[A-Z]{3}$/,
    addressCountrycode: /^[A-Z]{2}$/,
    gender: /^(fe)?male$/,
    payment_method: /^(card|transfer|cash)$/,
    cardLast4: /^\d{4}$/,
    mimeType: /^\w+\/./,
    password_hash: /^[\da-f]{32}$/,
    description: /^[A-Z].* .*\.$/,
  };
  for (const [name, pattern] of Object.entries(TEXTS)) {
    it(`knows what ${name} looks like`, () => {
      for (const value of sample(name, text())) expect(value).to.match(pattern);
    });
  }

  it('keeps an email address whole in a short column', () => {
    for (const value of sample('email', text(18))) expect(value).to.match(/^.+@example\.(com|net|org)$/);
  });

  it('gives a short country column a code', () => {
    for (const value of sample('country', text(2))) expect(value).to.match(/^[A-Z]{2}$/);
  });

  it('gives numbers that suit their names, as near as their range allows', () => {
    for (const age of sample('age', int())) expect(age).to.be.within(18, 80);
    for (const age of sample('age', int(0, 12))) expect(age).to.be.within(0, 12);
    for (const price of sample('unit_price', int(10_000, 2 ** 30)))
      expect(price).to.be.within(10_000, 10_500);
  });

  it('gives flags what a row in good standing has, and alternates the others', () => {
    const flags = (name: string) => sample(name, bool, { count: 2 });
    expect(flags('isActive')).to.deep.equal([true, true]);
    expect(flags('is_deleted')).to.deep.equal([false, false]);
    expect(flags('inactive')).to.deep.equal([false, false]);
    expect(flags('notVerified')).to.deep.equal([false, true]);
    expect(flags('vip')).to.deep.equal([false, true]);
  });

  it('keeps a least price below a greatest, and a check-in before a check-out', () => {
    const numbers = (name: string) => sample(name, int()).map(Number);
    const times = (name: string) => sample(name, timestamp).map((time) => Date.parse(time as string));
    expect(Math.max(...numbers('minPrice'))).to.be.below(Math.min(...numbers('maxPrice')));
    expect(Math.max(...times('checkIn'))).to.be.below(Math.min(...times('checkOut')));
  });

  it('counts ids up from 1, or from their minimum', () => {
    expect(sample('id', int(), { count: 3 })).to.deep.equal([1, 2, 3]);
    expect(sample('order_id', int(100, 999), { count: 3 })).to.deep.equal([100, 101, 102]);
    expect(sample('id', int(-1, 2), { count: 4 })).to.deep.equal([1, 2, -1, 0]);
  });

  it('gives floats values that 32 bits hold exactly', () => {
    const float = (min: bigint, max: bigint): Spec => ({
      domain: { kind: 'number', scale: 4, min, max, approximate: true },
    });
    const values = ['price', 'latitude', 'rate', 'other'].flatMap((name) => [
      ...sample(name, float(-(10n ** 12n), 10n ** 12n)),
      ...sample(name, float(1000n, 4000n)),
    ]);
    for (const value of values.map(Number)) expect(Math.fround(value)).to.equal(value);
  });

  it('puts birth before creation before update before expiry, in whole seconds', () => {
    const times = ['birthDate', 'created_at', 'updatedAt', 'expires_at'].map((name) =>
      sample(name, timestamp).map(String).sort(),
    );
    expect(times.flat()).to.deep.equal(times.flat().sort());
    expect(times[3]![0]).to.match(/^203[67]/);
    for (const time of times.flat()) expect(time).to.match(/\.000Z$/);
  });

  it('puts a time of day that starts before one that ends', () => {
    const hours = (name: string) => sample(name, { domain: { kind: 'opaque', type: 'time' } }) as string[];
    const starts = [...hours('opensAt'), ...hours('start_time')];
    const ends = [...hours('closesAt'), ...hours('end_time')];
    expect(starts.filter((start) => ends.some((end) => end <= start))).to.deep.equal([]);
  });

  it('depends on the seed, the owner and the index, and not on what was asked before', () => {
    const [values, column] = [createValues({ seed: 1 }), field('email', text())];
    const backwards = [700, 2, 1, 0].map((index) => {
      values.suggest('customer', field('other', text()), index);
      return values.suggest('customer', column, index);
    });
    const first = sample('email', text(), { seed: 1, count: 701 });
    expect(backwards).to.deep.equal([first[700], first[2], first[1], first[0]]);
    expect(sample('email', text(), { seed: 2, count: 3 })).to.not.deep.equal(first.slice(0, 3));
    expect(sample('email', text(), { seed: 1, count: 3, owner: 'user' })).to.not.deep.equal(
      first.slice(0, 3),
    );
  });

  it('mostly gives different values for different indexes', () => {
    for (const name of ['email', 'name', 'uuid', 'title', 'sku']) {
      expect(new Set(sample(name, text(), { count: 3000 })).size, name).to.be.above(2950);
    }
  });

  it('gives UUIDs that sort alike by their first part and, as MariaDB does, by their last', () => {
    const uuids = sample('uuid', text(), { count: 100 }).map(String);
    expect(uuids.toSorted((a, b) => (a.slice(24) < b.slice(24) ? -1 : 1))).to.deep.equal(uuids.toSorted());
  });

  it('follows the locale, however it is spelled', () => {
    expect(sample('lastName', text(), { locale: 'ru' }).map(String).join('')).to.match(
      /^\p{Script=Cyrillic}+$/u,
    );
    expect(sample('city', text(), { locale: 'DE-at' })).to.deep.equal(
      sample('city', text(), { locale: 'de_AT' }),
    );
    expect(sample('city', text(), { locale: 'de-DE' })).to.deep.equal(
      sample('city', text(), { locale: 'de' }),
    );
    expect(() => createValues({ locale: '../index' })).to.throw(
      InputError,
      /no locale "..\/index".*\n.*en_GB/,
    );
  });

  it('fills every name in locales that lack some data or use another script', () => {
    for (const locale of ['az', 'cs_CZ', 'ja', 'ar']) {
      for (const name of [...Object.keys(TEXTS), 'region', 'zip', 'slug', 'title']) {
        expect(sample(name, text(), { locale, count: 3 }), `${locale} ${name}`).to.not.include(null);
      }
    }
  });

  it("prefers the user's generator, and seeds its faker", () => {
    const generate = ({ faker, index }: { faker: unknown; index: number }) =>
      `${index} ${(faker as { date: { recent(): Date } }).date.recent().toISOString()}`;
    const made = sample('email', { ...text(), generate }, { count: 2 });
    expect(made[1]).to.match(/^1 2024-12-31T/);
    expect(sample('email', { ...text(), generate }, { count: 1, from: 1 })).to.deep.equal([made[1]]);
  });

  it('gives null when it finds nothing', () => {
    const never = { name: 'isOurs', accepts: () => false };
    expect(sample('a', { ...text(), rules: [never] }, { count: 1 })).to.deep.equal([null]);
    expect(sample('a', { ...text(3), generate: () => 'too long' }, { count: 1 })).to.deep.equal([null]);
    expect(sample('a', { domain: { kind: 'opaque', type: 'unheard of' } }, { count: 1 })).to.deep.equal([
      null,
    ]);
  });

  it('finds a safe value in any domain that has one', () => {
    const ends = (unit: fc.Arbitrary<bigint>) =>
      fc.tuple(unit, fc.oneof(fc.bigInt(0n, 3n), fc.bigInt(0n, 10n ** 5n)));
    const specs = fc.oneof(
      fc.tuple(fc.nat(300), fc.nat(20)).map(([least, more]) => text(least + more, least)),
      fc.tuple(fc.nat(5), fc.nat(30)).map(([least, more]) => text(least + more, least)),
      fc
        .tuple(ends(fc.bigInt(-(10n ** 20n), 10n ** 20n)), fc.nat(6), fc.boolean())
        .map(([[min, more], scale, approximate]): Spec => ({
          domain: { kind: 'number', scale, min, max: min + more, approximate },
        })),
      fc
        .tuple(ends(fc.bigInt(-100_000n, 100_000n)), fc.constantFrom(1n, 1000n, DAY))
        .map(([[min, more], step]): Spec => ({
          domain: { kind: 'timestamp', min: min * step, max: (min + more) * step, step },
        })),
    );
    const names = fc.constantFrom('id', 'email', 'price', 'created_at', 'url', 'body', 'phone', 'x');
    const values = createValues({ locale: 'ja' });
    fc.assert(
      fc.property(specs, names, fc.nat(2000), (spec, name, index) => {
        const value = values.suggest('t', field(name, spec), index);
        expect(fieldFault(field(name, spec), value)).to.equal(undefined);
        expect(String(value)).to.not.match(/[\p{Cc}\p{Cs}\u{10000}-\u{10FFFF}]|^\s|\s$/u);
      }),
      { seed: 1, numRuns: 1500 },
    );
  });
});
