import {
  DAY,
  HOUR,
  SECOND,
  type NumberDomain,
  type OpaqueDomain,
  type Plain,
  type TimeDomain,
  type Value,
} from '../../model/domain';
import { floorTo, fromPlain, parseDecimal, parseTime, toPlain } from '../../model/plain';
import type { Column } from '../../model/schema';
import type { Row } from '../../model/state';
import * as formats from '../../values/generators/formats';
import { hash, Rng, type ValueGenerator } from '../../values/generators/generator';
import { matching } from '../../values/generators/patterns';
import { createSuggest } from '../../values/suggest';

// Values to try in a cell that the database rejected, the likeliest first. They come from the cell's own value and
// from the literals in the rule, and depend on nothing else but the row and its position.

/** The cell that a value is wanted for. */
export interface Cell {
  readonly value: Value;
  readonly row: Row;
  readonly index: number;
}

/** Undefined if it has nothing to offer for this cell. */
export type Alternative = (cell: Cell) => Value | undefined;

/** The literals in a rule's SQL. */
export interface Literals {
  readonly strings: readonly string[];
  readonly numbers: readonly string[];
  /** The rule reads a value as JSON, which a text column may hold too. */
  readonly json: boolean;
}

/** What is known of a column while its alternatives are listed. */
export interface Subject {
  readonly table: string;
  readonly column: Column;
  readonly literals: Literals;
  /** The rule's other columns of the same type. */
  readonly peers: readonly string[];
  readonly now: bigint;
  /** How far ahead of UTC the rule sees a timestamp of the column. */
  readonly lead: (time: number) => number;
}

const MOST_LITERALS = 12;
const LONGEST = 10_000;
const FRESH_VALUES = 20;
/** Each row draws its fresh values from its own stretch of the column's stream. */
const STRIDE = 7919;

const rng = new Rng('en');
const suggest = createSuggest(0, 'en');

export function literalsIn(sql: string): Literals {
  const quoted = /'((?:[^']|'')*)'/g;
  const strings = Array.from(sql.matchAll(quoted), ([, text = '']) => text.replaceAll("''", "'"))
    // A string may be an array or a JSON path, whose items are wanted too. MySQL doubles a backslash.
    .flatMap((text) => [
      text,
      text.replaceAll('\\\\', '\\'),
      ...(/^[{$]/.test(text) ? (text.match(/[\p{L}\d_-]+/gu) ?? []) : []),
    ]);
  const numbers = sql.replace(/"[^"]*"|`[^`]*`/g, '').match(/(?<![\w.])-?\d+(?:\.\d+)?/g) ?? [];
  return {
    strings: [...new Set(strings)].slice(0, 2 * MOST_LITERALS),
    numbers: [...new Set(numbers)].slice(0, MOST_LITERALS),
    json: /\bjson|::json/i.test(sql),
  };
}

/** The rule's whole numbers as lengths, and those next to them. */
function lengthsIn({ numbers }: Literals): number[] {
  const lengths = [0, 1, -1].flatMap((more) => numbers.map((number) => Number(number) + more));
  return [...new Set(lengths)].filter(
    (length) => Number.isInteger(length) && length > 0 && length <= LONGEST,
  );
}

/** A generator that throws has nothing to offer, as when a literal is no regular expression. */
function drawn({ table, column }: Subject, make: ValueGenerator): (cell: Cell) => string | undefined {
  return ({ index }) => {
    rng.start(hash(`${table}.${column.name}`), index);
    try {
      return make(rng, index);
    } catch {
      return undefined;
    }
  };
}

const POSIX_CLASSES: Readonly<Record<string, string>> = {
  digit: '0-9',
  upper: 'A-Z',
  space: ' ',
  xdigit: '0-9',
};

/** The literal as the source of a regular expression, if it is one, and if it is a pattern for LIKE or GLOB. */
function patternsIn(literal: string): string[] {
  if (!/[[\\^$*+?%_{|]/.test(literal)) return [];
  const regular = literal.replace(/\[:(\w+):\]/g, (_, name: string) => POSIX_CLASSES[name] ?? 'a-z');
  const wildcards = regular.replace(/\[[^\]]*\]|[^]/g, (part) => {
    if (part === '%' || part === '*') return '[a-z]{3}';
    return part === '_' || part === '?' ? '[a-z]' : part.length > 1 ? part : part.replace(/[^\w\s]/, '\\$&');
  });
  return /%/.test(literal) ? [wildcards, regular] : [regular, wildcards];
}

function texts(subject: Subject): Alternative[] {
  const { literals } = subject;
  const edited =
    (edit: (text: string, index: number) => string): Alternative =>
    ({ value, index }) =>
      typeof value === 'string' ? edit(value, index) : undefined;
  const words = literals.strings.filter((text) => text !== '');
  const alphabets = [formats.LOWER, formats.DIGITS, formats.UPPER];
  const generators = [
    ...literals.strings.flatMap(patternsIn).map((source) => matching(source)),
    ...lengthsIn(literals).flatMap((length) =>
      alphabets.map((alphabet) => formats.characters(alphabet, length)),
    ),
    ...[8, 3, 1].flatMap((length) => alphabets.map((alphabet) => formats.characters(alphabet, length))),
    formats.email,
    formats.url,
    formats.json,
    formats.whole,
    formats.uuid(),
    formats.isoDate,
    formats.isoTime,
    formats.timeOfDay,
    formats.phone,
    formats.ipv4,
    formats.password,
    formats.characters(formats.HEX, 32),
  ];
  const documents = literals.json ? jsonValues(subject).map((value) => JSON.stringify(value)) : [];
  const alternatives: Alternative[] = [
    ...documents.map(
      (text): Alternative =>
        () =>
          text,
    ),
    edited((text) => text.trim().toLowerCase()),
    edited((text) => text.trim().toUpperCase()),
    edited((text) => text.replace(/[^a-z\d]/gi, '')),
    ...words.map(
      (word): Alternative =>
        () =>
          word,
    ),
    ...words.flatMap((word) => [
      edited((text) => word + text),
      edited((text) => text + word),
      edited((text) => `${text}${word}${text}`),
    ]),
    ...generators.map((make) => drawn(subject, make)),
    edited((text, index) => `${index.toString(36)}${text}`),
    ...lengthsIn(literals).flatMap((length) =>
      words.map(
        (word): Alternative =>
          ({ index }) =>
            word + String(index).padStart(length - word.length, '0'),
      ),
    ),
    ...['[]', '{}', ''].map(
      (text): Alternative =>
        () =>
          text,
    ),
  ];
  // For a rule that asks for a letter case as well as a form.
  const recased = [(text: string) => text.toLowerCase(), (text: string) => text.toUpperCase()].flatMap(
    (recase) =>
      alternatives.map((alternative): Alternative => (cell) => {
        const text = alternative(cell);
        return typeof text === 'string' ? recase(text) : undefined;
      }),
  );
  return [...alternatives, ...recased];
}

function computed(compute: (value: bigint, index: bigint) => bigint): Alternative {
  return ({ value, index }) => (typeof value === 'bigint' ? compute(value, BigInt(index)) : undefined);
}

/** Each peer's value, and values at these distances from it. */
function besidePeers({ peers }: Subject, distances: readonly bigint[]): Alternative[] {
  return peers.flatMap((peer) =>
    [0n, ...distances, ...distances.map((distance) => -distance)].map(
      (distance): Alternative =>
        ({ row }) => {
          const value = row.get(peer);
          return typeof value === 'bigint' ? value + distance : undefined;
        },
    ),
  );
}

function numbers(subject: Subject, { scale, min, max }: NumberDomain): Alternative[] {
  const one = 10n ** BigInt(scale);
  const marks = subject.literals.numbers.flatMap((text) => {
    const read = parseDecimal(text);
    return read ? (read.value * one) / 10n ** BigInt(read.scale) : [];
  });
  const fixed =
    (value: bigint): Alternative =>
    () =>
      value;
  const usual = [1, 0, 2, 3, 4, 5, 10, 100, 1000, -1, 10_000, 100_000, 1_000_000].map(
    (number) => BigInt(number) * one,
  );
  return [
    ...[one, ...marks]
      .filter((mark) => mark > 1n)
      .map((mark) => computed((value) => floorTo(value, mark) + mark)),
    ...marks.flatMap((mark) => [mark, mark + one, mark - one].map(fixed)),
    ...marks.map(
      (mark): Alternative =>
        ({ index }) =>
          mark + BigInt(index + 1) * one,
    ),
    ...[1n, 2n, 3n, -1n].map((more) => computed((value) => value + more * one)),
    ...besidePeers(subject, [one, ...marks]),
    ...usual.map(fixed),
    computed((value) => -value),
    computed((value, index) => value + (index + 1n) * 1000n * one),
    ...[min, max].map(fixed),
  ];
}

function startOfMonth(time: bigint, month?: number): bigint {
  const date = new Date(Number(time));
  return BigInt(Date.UTC(date.getUTCFullYear(), month ?? date.getUTCMonth()));
}

function times(subject: Subject, { kind, step }: TimeDomain): Alternative[] {
  const { literals, now, lead } = subject;
  const years = literals.numbers.filter((text) => /^[12]\d{3}$/.test(text)).map((year) => `${year}-01-01`);
  const marks = [...literals.strings, ...years].flatMap((text) => parseTime(text) ?? []);
  const counts = literals.numbers.filter((text) => /^\d{1,3}$/.test(text)).map(BigInt);
  const units = [HOUR, 60n * SECOND, DAY].filter((unit) => unit >= step);
  const at =
    (time: bigint): Alternative =>
    () =>
      time;
  const alternatives = [
    ...marks.flatMap((mark) => [DAY, -DAY, 0n].map((distance) => at(mark + distance))),
    ...marks.flatMap((mark) =>
      units.map(
        (unit): Alternative =>
          ({ index }) =>
            mark + BigInt(index + 1) * unit,
      ),
    ),
    ...units.map((unit) => computed((time) => floorTo(time, unit))),
    computed((time) => startOfMonth(time)),
    computed((time) => startOfMonth(time, 0)),
    ...[1n, 2n, 3n, 4n, 5n, 6n].map((days) => computed((time) => time + days * DAY)),
    ...[12n, ...counts].map((hour) => computed((time) => floorTo(time, DAY) + hour * HOUR)),
    ...besidePeers(
      subject,
      [1n, ...counts].flatMap((count) => units.map((unit) => count * unit)),
    ),
    ...Array.from({ length: 12 }, (_, month) => computed((time) => startOfMonth(time, month) + 14n * DAY)),
    ...[-1n, 2n, 30n, -30n, 400n, -400n, -15_000n].map((days) => at(floorTo(now, DAY) + days * DAY)),
    computed((time, index) => time + (index + 1n) * 31n * DAY),
    computed((time, index) => startOfMonth(time, Number(-index))),
  ];
  // The start of a month, or a time that the rule spells out, is meant by the column's own clock.
  const byOwnClock =
    (alternative: Alternative): Alternative =>
    (cell) => {
      const value =
        typeof cell.value === 'bigint' ? cell.value + BigInt(lead(Number(cell.value))) : cell.value;
      const time = alternative({ ...cell, value });
      return typeof time === 'bigint' ? time - BigInt(lead(Number(time))) : undefined;
    };
  const all = alternatives.flatMap((each) => (kind === 'timestamp' ? [byOwnClock(each), each] : each));
  return all.map((alternative) => (cell) => {
    const time = alternative(cell);
    return typeof time === 'bigint' ? floorTo(time, step) : undefined;
  });
}

function jsonValues({ literals }: Subject): Plain[] {
  const words = literals.strings.filter((text) => /^[\p{L}\d_-]+$/u.test(text));
  const documents = literals.strings.flatMap((text): Plain[] => {
    try {
      return /^[[{]/.test(text) ? [JSON.parse(text) as Plain] : [];
    } catch {
      return [];
    }
  });
  const samples: Plain[] = ['a', 1, true, ['a'], { a: 1 }, ...words, ...lengthsIn(literals)];
  const objects = samples.map((sample) => Object.fromEntries(words.map((word) => [word, sample])));
  const nested = samples.map((sample) => words.reduceRight((inner, word) => ({ [word]: inner }), sample));
  const lists = [1, ...lengthsIn(literals)].map((length) =>
    Array.from({ length }, (_, at) => `item ${at + 1}`),
  );
  return [
    [],
    {},
    ...documents,
    ...objects,
    ...lists,
    words,
    ...nested,
    ...objects.map((object) => [object]),
    ...samples,
  ];
}

function opaqueValues(subject: Subject, domain: OpaqueDomain): Alternative[] {
  const { table, column, literals } = subject;
  const { type, element } = domain;
  const plain =
    (value: Plain): Alternative =>
    () =>
      fromPlain(value, domain);
  const sized = [...lengthsIn(literals), 1, 2, 3].map((length): Alternative => {
    const resized = { ...column, domain: { ...domain, minLength: length, maxLength: length } };
    const fits = length >= (domain.minLength ?? 0) && length <= (domain.maxLength ?? Infinity);
    return ({ index }) => (fits ? (suggest(table, resized, index) ?? undefined) : undefined);
  });
  if (type === 'json')
    return jsonValues(subject)
      .filter((value) => domain.shape !== 'array' || Array.isArray(value))
      .map(plain);
  if (type === 'binary') return sized;
  if (element) {
    const items = [...literals.strings, ...literals.numbers].flatMap((text) => {
      const value = /^[{$]/.test(text) ? undefined : fromPlain(text, element.domain);
      return value === undefined || element.oneOf?.includes(value) === false
        ? []
        : [toPlain(value, element.domain)];
    });
    return [...sized, ...[...items.map((item) => [item]), items, []].map(plain)];
  }
  const hours = type.startsWith('time')
    ? Array.from({ length: 24 }, (_, hour) => `${String((hour + 9) % 24).padStart(2, '0')}:00:00`)
    : [];
  return [...literals.strings, ...hours].map(plain).concat(sized);
}

function invented(subject: Subject): Alternative[] {
  const { domain, oneOf } = subject.column;
  if (oneOf) return oneOf.map((value) => () => value);
  switch (domain.kind) {
    case 'boolean':
      return [() => 0n, () => 1n];
    case 'string':
      return texts(subject);
    case 'number':
      return numbers(subject, domain);
    case 'date':
    case 'timestamp':
      return times(subject, domain);
    case 'opaque':
      return opaqueValues(subject, domain);
  }
}

/** Only its generator or its transformer knows what such a column may hold. */
export function takesAnyValue({ generate, transformed }: Column): boolean {
  return !generate && !transformed;
}

/** The caller tests each value against the column's own range and rules. */
export function alternativesFor(subject: Subject): Alternative[] {
  const { table, column } = subject;
  const fresh = Array.from(
    { length: FRESH_VALUES },
    (_, draw): Alternative =>
      ({ index }) =>
        suggest(table, column, index + (column.generate ? draw + 1 : (draw + 1) * STRIDE)) ?? undefined,
  );
  const own = takesAnyValue(column) ? invented(subject) : [];
  return [...own, ...fresh, ...(column.nullable ? [(): Value => null] : [])];
}
