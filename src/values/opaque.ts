import type { Field, OpaqueDomain, Plain, Value } from '../model/domain';
import { TEXT } from '../model/expression';
import { fromPlain, toPlain } from '../model/plain';
import type { Dice, Maker } from './dice';
import * as formats from './formats';
import { geoJson, wellKnownText } from './geometry';
import { byName, having, type NameTable } from './names';
import { word } from './text-by-name';

type Text = Maker<string>;

/** Makes a value that the field can hold, or null. */
type ItemMaker = (field: Field) => Maker<Value>;

const small = ({ random }: Dice): number => 1 + random.below(80);
const pair: Text = (dice) => `(${small(dice)},${small(dice)})`;
const three: Text = (dice) => `(0,0),(${small(dice)},0),(0,${small(dice)})`;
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
    money: (dice) => `${small(dice)}`,
    oid: formats.whole,
    inet: formats.ipv4,
    inet4: formats.ipv4,
    inet6: formats.ipv6,
    cidr: (dice, index) => `${formats.ipv4(dice, index)}/32`,
    macaddr: formats.mac,
    macaddr8: (dice, index) => `${formats.mac(dice, index)}:00:01`,
    xml: (dice, index) => `<note>${formats.slug(dice, index)}</note>`,
    jsonpath: (_, index) => `$[${index}]`,
    tsvector: formats.characters(formats.LOWER, 8),
    tsquery: formats.characters(formats.LOWER, 8),
    ltree: (dice, index) => formats.slug(dice, index).replaceAll('-', '.'),
    point: pair,
    line: (dice) => `{${small(dice)},${small(dice)},0}`,
    lseg: (dice, index) => `[(0,0),${pair(dice, index)}]`,
    box: (dice, index) => `${pair(dice, index)},(0,0)`,
    path: (dice, index) => `[${three(dice, index)}]`,
    polygon: (dice, index) => `(${three(dice, index)})`,
    circle: (dice, index) => `<${pair(dice, index)},${small(dice)}>`,
  } satisfies Record<string, Text>),
  ...Object.entries(RANGES).flatMap(([name, range]): [string, Text][] => [
    [`${name}range`, range],
    [`${name}multirange`, (dice, index) => `{${range(dice, index)}}`],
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

function arrayMakers(field: Field, domain: OpaqueDomain, itemsOf: ItemMaker): Maker<Plain>[] {
  const { element } = domain;
  const item = element ? itemsOf({ ...element, name: field.name }) : word;
  return [1, 2, 0, 5].map((usual) => (dice, index) => {
    const length = lengthNear(usual, domain);
    const items = Array.from({ length }, (_, at) => item(dice, index * length + at));
    return items.includes(null) ? null : items.map((each) => toPlain(each, element?.domain ?? TEXT));
  });
}

/** The sizes of a UUID, of integers, of an ObjectId and of common hashes. */
const BYTE_LENGTHS = [16, 8, 4, 12, 20, 32];

/** MySQL's `UUID_TO_BIN(uuid, 1)` puts the third part first. */
const UUID_LAYOUTS = ['$1$2$3$4$5', '$3$2$1$4$5'];

/** Sixteen bytes mostly hold a UUID, and a transformer or a validator may insist on that, or on text. */
function bytesMakers(length: number): Text[] {
  const uuids = UUID_LAYOUTS.flatMap((layout) =>
    ['4', '1', '7'].map((version): Text => {
      const make = formats.uuid(version);
      return (dice, index) => make(dice, index).replace(/^(.+)-(.+)-(.+)-(.+)-(.+)$/, layout);
    }),
  );
  const letters: Text = ({ random }) => Buffer.from(random.characters(formats.LOWER, length)).toString('hex');
  return [...(length === 16 ? uuids : []), formats.characters(formats.HEX, 2 * length), letters];
}

function plainMakers(field: Field, domain: OpaqueDomain, itemsOf: ItemMaker): Maker<Plain>[] {
  const note: Maker<Plain> = (dice, index) => ({ note: formats.slug(dice, index) });
  switch (domain.type) {
    case 'json':
      // We cannot know what the items of a JSON array look like, so it has none unless a rule wants some.
      if (domain.shape !== 'array') return [note, () => ({})];
      return [...(domain.minLength ? [] : [(): Plain => []]), ...arrayMakers(field, domain, itemsOf)];
    case 'time':
      return timesOfDay(field, '');
    case 'timetz':
      return timesOfDay(field, '+00');
    case 'hstore':
      return [note];
    case 'array':
      return arrayMakers(field, domain, itemsOf);
    case 'binary':
      return [...new Set(BYTE_LENGTHS.map((usual) => lengthNear(usual, domain)))].flatMap(bytesMakers);
    case 'bit':
    case 'varbit':
      return [formats.characters('01', lengthNear(8, domain))];
    case 'vector':
    case 'cube':
      return [(dice) => Array.from({ length: lengthNear(3, domain) }, () => small(dice) / 128)];
    case 'geometry':
      return [geoJson(domain.shape)];
    case 'wkt':
      return [wellKnownText(domain.shape)];
    default:
      return [AS_TEXT.get(domain.type) ?? []].flat();
  }
}

/** Best first, and none for a type that we know nothing of. */
export function opaqueMakers(field: Field, domain: OpaqueDomain, itemsOf: ItemMaker): Maker<Value>[] {
  return plainMakers(field, domain, itemsOf).map(
    (make) => (dice, index) => fromPlain(make(dice, index), domain) ?? null,
  );
}
