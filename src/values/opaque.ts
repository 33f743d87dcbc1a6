import type { Field, OpaqueDomain, Plain, Value } from '../model/domain';
import { TEXT } from '../model/expression';
import { fromPlain, toPlain } from '../model/plain';
import type { Rng, ValueGenerator } from './rng';
import * as formats from './formats';
import { geoJson, wellKnownText } from './geometry';
import { byName, having, type NameTable } from './names';
import { word } from './text-by-name';

type Text = ValueGenerator<string>;

/** Makes a value that the field can hold, or null. */
type ItemGenerator = (field: Field) => ValueGenerator<Value>;

const small = ({ random }: Rng): number => 1 + random.below(80);
const pair: Text = (rng) => `(${small(rng)},${small(rng)})`;
const three: Text = (rng) => `(0,0),(${small(rng)},0),(0,${small(rng)})`;
const numbers: Text = (_, index) => `[${index * 10},${index * 10 + 5})`;

/** Ranges of different rows never overlap, as an exclusion constraint may demand. */
const days: Text = (_, index) => {
  const day = (offset: number): string => new Date(Date.UTC(2024, 0, 1 + offset)).toISOString().slice(0, 10);
  return `[${day(index)},${day(index + 1)})`;
};

const RANGES = { int4: numbers, int8: numbers, num: numbers, date: days, ts: days, tstz: days };

/** Types whose plain form is the database's text. */
const AS_TEXT = new Map<string, Text>([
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
  } satisfies Record<string, Text>),
  ...Object.entries(RANGES).flatMap(([name, range]): [string, Text][] => [
    [`${name}range`, range],
    [`${name}multirange`, (rng, index) => `{${range(rng, index)}}`],
  ]),
]);

/** Whatever starts does so in the morning, and ends in the afternoon. */
const HOURS: NameTable<readonly [first: number, count: number]> = [
  [having('start|begin|open|from\\b|earliest'), [6, 6]],
  [having('ends?\\b|finish|clos|until|to\\b|latest'), [13, 9]],
];

function timesOfDay({ name }: Field, zone: string): Text[] {
  const [first, count] = byName(HOURS, '', name) ?? [6, 16];
  const every =
    (seconds: number): Text =>
    ({ random }) => {
      const time = first * 3600 + seconds * random.below((count * 3600) / seconds);
      return new Date(time * 1000).toISOString().slice(11, 19) + zone;
    };
  return [every(60), every(1)];
}

function lengthNear(usual: number, { minLength = 0, maxLength = Infinity }: OpaqueDomain): number {
  return Math.max(minLength, Math.min(usual, maxLength));
}

function arrayGenerators(
  field: Field,
  domain: OpaqueDomain,
  itemsOf: ItemGenerator,
): ValueGenerator<Plain>[] {
  const { element } = domain;
  const item = element ? itemsOf({ ...element, name: field.name }) : word;
  return [1, 2, 0, 5].map((usual) => (rng, index) => {
    const length = lengthNear(usual, domain);
    const items = Array.from({ length }, (_, at) => item(rng, index * length + at));
    return items.includes(null) ? null : items.map((each) => toPlain(each, element?.domain ?? TEXT));
  });
}

/** The sizes of a UUID, of integers, of an ObjectId and of common hashes. */
const BYTE_LENGTHS = [16, 8, 4, 12, 20, 32];

/** MySQL's `UUID_TO_BIN(uuid, 1)` puts the third part first. */
const UUID_LAYOUTS = ['$1$2$3$4$5', '$3$2$1$4$5'];

/** Sixteen bytes mostly hold a UUID, and a transformer or a validator may insist on that, or on text. */
function bytesGenerators(length: number): Text[] {
  const uuids = UUID_LAYOUTS.flatMap((layout) =>
    ['4', '1', '7'].map((version): Text => {
      const make = formats.uuid(version);
      return (rng, index) => make(rng, index).replace(/^(.+)-(.+)-(.+)-(.+)-(.+)$/, layout);
    }),
  );
  const letters: Text = ({ random }) => Buffer.from(random.characters(formats.LOWER, length)).toString('hex');
  return [...(length === 16 ? uuids : []), formats.characters(formats.HEX, 2 * length), letters];
}

function plainGenerators(
  field: Field,
  domain: OpaqueDomain,
  itemsOf: ItemGenerator,
): ValueGenerator<Plain>[] {
  const note: ValueGenerator<Plain> = (rng, index) => ({ note: formats.slug(rng, index) });
  switch (domain.type) {
    case 'json':
      // We cannot know what the items of a JSON array look like, so it has none unless a rule wants some.
      if (domain.shape !== 'array') return [note, () => ({})];
      return [...(domain.minLength ? [] : [(): Plain => []]), ...arrayGenerators(field, domain, itemsOf)];
    case 'time':
      return timesOfDay(field, '');
    case 'timetz':
      return timesOfDay(field, '+00');
    case 'hstore':
      return [note];
    case 'array':
      return arrayGenerators(field, domain, itemsOf);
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

/** Best first, and none for a type that we know nothing of. */
export function opaqueGenerators(
  field: Field,
  domain: OpaqueDomain,
  itemsOf: ItemGenerator,
): ValueGenerator<Value>[] {
  return plainGenerators(field, domain, itemsOf).map(
    (make) => (rng, index) => fromPlain(make(rng, index), domain) ?? null,
  );
}
