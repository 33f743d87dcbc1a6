import type { Field, OpaqueDomain, Plain, Value } from '../../model/domain';
import { TEXT } from '../../model/expression';
import { toPlain } from '../../model/plain';
import type { Rng, ValueGenerator } from './generator';
import * as formats from './formats';
import { geoJson, wellKnownText } from './geometry';
import { byName, having } from './names';

const small = (rng: Rng): number => 1 + rng.below(80);
const pair: ValueGenerator = (rng) => `(${small(rng)},${small(rng)})`;
const three: ValueGenerator = (rng) => `(0,0),(${small(rng)},0),(0,${small(rng)})`;
const numbers: ValueGenerator = (_, index) => `[${index * 10},${index * 10 + 5})`;

/** Ranges of different rows never overlap, as an exclusion constraint may demand. */
const days: ValueGenerator = (_, index) => {
  const day = (offset: number): string => new Date(Date.UTC(2024, 0, 1 + offset)).toISOString().slice(0, 10);
  return `[${day(index)},${day(index + 1)})`;
};

const RANGES = { int4: numbers, int8: numbers, num: numbers, date: days, ts: days, tstz: days };

/** Types whose plain form is the database's text. */
const AS_TEXT = new Map<string, ValueGenerator>([
  ...Object.entries({
    interval: (_, index) => `${index + 1} days`,
    money: (rng) => `${small(rng)}`,
    oid: formats.whole,
    inet: formats.ipv4,
    inet4: formats.ipv4,
    inet6: formats.ipv6,
    cidr: (rng, index) => `${formats.ipv4(rng, index)}/32`,
    macaddr: formats.mac,
    macaddr8: (rng, index) => `${formats.mac(rng, index)}:00:01`,
    xml: (rng, index) => `<note>${formats.slug(rng, index)}</note>`,
    jsonpath: (_, index) => `$[${index}]`,
    tsvector: formats.characters(formats.LOWER, 8),
    tsquery: formats.characters(formats.LOWER, 8),
    ltree: (rng, index) => formats.slug(rng, index).replaceAll('-', '.'),
    point: pair,
    line: (rng) => `{${small(rng)},${small(rng)},0}`,
    lseg: (rng, index) => `[(0,0),${pair(rng, index)}]`,
    box: (rng, index) => `${pair(rng, index)},(0,0)`,
    path: (rng, index) => `[${three(rng, index)}]`,
    polygon: (rng, index) => `(${three(rng, index)})`,
    circle: (rng, index) => `<${pair(rng, index)},${small(rng)}>`,
  } satisfies Record<string, ValueGenerator>),
  ...Object.entries(RANGES).flatMap(([name, range]): [string, ValueGenerator][] => [
    [`${name}range`, range],
    [`${name}multirange`, (rng, index) => `{${range(rng, index)}}`],
  ]),
]);

/** Start times lie in the morning and end times in the afternoon, so that they are in order. */
const usualHours = byName<readonly [first: number, count: number]>([
  [having('start|begin|open|from\\b|earliest'), [6, 6]],
  [having('ends?\\b|finish|clos|until|to\\b|latest'), [13, 9]],
]);

function timesOfDay({ name }: Field, zone: string): ValueGenerator[] {
  const [first, count] = usualHours('', name) ?? [6, 16];
  const every =
    (seconds: number): ValueGenerator =>
    (rng) => {
      const time = first * 3600 + seconds * rng.below((count * 3600) / seconds);
      return new Date(time * 1000).toISOString().slice(11, 19) + zone;
    };
  return [every(60), every(1)];
}

function lengthNear(usual: number, { minLength = 0, maxLength = Infinity }: OpaqueDomain): number {
  return Math.max(minLength, Math.min(usual, maxLength));
}

function arrayGenerators(domain: OpaqueDomain, item: ValueGenerator<Value>): ValueGenerator<Plain>[] {
  return [1, 2, 0, 5].map((usual) => (rng, index) => {
    const length = lengthNear(usual, domain);
    const items = Array.from({ length }, (_, at) => item(rng, index * length + at));
    return items.includes(null) ? null : items.map((each) => toPlain(each, domain.element?.domain ?? TEXT));
  });
}

/** The sizes of a UUID, of integers, of an ObjectId and of common hashes. */
const BYTE_LENGTHS = [16, 8, 4, 12, 20, 32];

/** MySQL's `UUID_TO_BIN(uuid, 1)` puts the third part first. */
const UUID_LAYOUTS = ['$1$2$3$4$5', '$3$2$1$4$5'];

/** Sixteen bytes mostly hold a UUID, and a transformer or a validator may insist on that, or on text. */
function bytesGenerators(length: number): ValueGenerator[] {
  const uuids = UUID_LAYOUTS.flatMap((layout) =>
    ['4', '1', '7'].map((version): ValueGenerator => {
      const make = formats.uuid(version);
      return (rng, index) => make(rng, index).replace(/^(.+)-(.+)-(.+)-(.+)-(.+)$/, layout);
    }),
  );
  const letters: ValueGenerator = (rng) => Buffer.from(rng.characters(formats.LOWER, length)).toString('hex');
  return [...(length === 16 ? uuids : []), formats.characters(formats.HEX, 2 * length), letters];
}

/** `item` makes the items of an array. There are no generators for a type that we do not know. */
export function opaqueGenerators(
  field: Field,
  domain: OpaqueDomain,
  item: ValueGenerator<Value>,
): ValueGenerator<Plain>[] {
  const note: ValueGenerator<Plain> = (rng, index) => ({ note: formats.slug(rng, index) });
  switch (domain.type) {
    case 'json':
      // We cannot know what the items of a JSON array look like, so it has none unless a rule wants some.
      if (domain.shape !== 'array') return [note, () => ({})];
      return [...(domain.minLength ? [] : [(): Plain => []]), ...arrayGenerators(domain, item)];
    case 'time':
      return timesOfDay(field, '');
    case 'timetz':
      return timesOfDay(field, '+00');
    case 'hstore':
      return [note];
    case 'array':
      return arrayGenerators(domain, item);
    case 'binary':
      return [...new Set(BYTE_LENGTHS.map((usual) => lengthNear(usual, domain)))].flatMap(bytesGenerators);
    case 'bit':
    case 'varbit':
      return [formats.characters('01', lengthNear(8, domain))];
    case 'vector':
    case 'cube':
      return [(rng) => Array.from({ length: lengthNear(3, domain) }, () => small(rng) / 128)];
    case 'geometry':
      return [geoJson(domain.shape)];
    case 'wkt':
      return [wellKnownText(domain.shape)];
    default:
      return [AS_TEXT.get(domain.type) ?? []].flat();
  }
}
