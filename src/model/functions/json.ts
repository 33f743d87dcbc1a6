import type { Plain, ValueType } from '../domain';
import type { Result } from '../evaluate/expression';
import { scaled, toFloat } from '../evaluate/quantity';
import { contains, excluding, including, parsePath, valueAt, withValueAt, type JsonPath } from '../json';
import { memoByValue } from '../memo';
import { parseDecimal } from '../plain';
import { textArgument, WHOLE_NUMBER, type SqlFunction } from './definition';

/** One way to read what a document has at a path. */
interface JsonReader {
  readonly type: ValueType;
  /** The kinds of value that it reads alike in every database. */
  readonly kinds: readonly string[];
  readonly read: (value: Plain) => Result;
  /** Values that read as the result. `present` is the one that is there now. */
  readonly write: (result: NonNullable<Result>, present: Plain | undefined) => (Plain | undefined)[];
}

function kindOf(value: Plain): string {
  if (value === null) return 'null';
  if (Array.isArray(value)) return 'array';
  return Number.isSafeInteger(value) ? 'integer' : typeof value;
}

function numberIn(value: Plain): Result {
  const read = typeof value === 'number' ? parseDecimal(String(value)) : undefined;
  return read ? scaled(read.value, read.scale) : null;
}

const asNumber: JsonReader['write'] = (result) => (typeof result === 'string' ? [] : [toFloat(result)]);

/** A text such as `5` or `true` stands for a number or a boolean where the document has one now. */
function asText(result: NonNullable<Result>, present: Plain | undefined): Plain[] {
  if (typeof result !== 'string') return [];
  const other = /^(true|false|0|-?[1-9]\d{0,14})$/.test(result) && (JSON.parse(result) as Plain);
  return result !== '' && typeof other === typeof present && JSON.stringify(other) === result
    ? [other, result]
    : [result];
}

const LONGEST_MADE = 1000n;

function resized(length: NonNullable<Result>, present: Plain | undefined): Plain[] {
  if (typeof length !== 'bigint' || length < 0n || length > LONGEST_MADE) return [];
  const items: readonly Plain[] = Array.isArray(present) ? present : [];
  const [first = 'item'] = items;
  const another = (at: number): Plain =>
    typeof first === 'string' ? `${first} ${at + 1}` : typeof first === 'number' ? first + at : first;
  return [another, () => first].map((make) =>
    Array.from({ length: Number(length) }, (_, at) => items[at] ?? make(at)),
  );
}

const EVERY_KIND = ['string', 'integer', 'number', 'boolean', 'array', 'object'];

const READERS = {
  text: {
    type: { kind: 'string', collation: 'binary' },
    kinds: ['string'],
    read: (value) => (typeof value === 'string' ? value : JSON.stringify(value)),
    write: asText,
  },
  integer: { type: WHOLE_NUMBER, kinds: ['integer'], read: numberIn, write: asNumber },
  number: {
    type: { kind: 'number', scale: 4, decimal: true },
    kinds: ['integer', 'number'],
    read: numberIn,
    write: asNumber,
  },
  boolean: {
    type: { kind: 'boolean' },
    kinds: ['boolean'],
    read: (value) => BigInt(value === true),
    write: (result) => [result === 1n],
  },
  /** The number of an array's items. */
  length: {
    type: WHOLE_NUMBER,
    kinds: ['array'],
    read: (value) => (Array.isArray(value) ? BigInt(value.length) : null),
    write: resized,
  },
  /** The part as a document of its own. */
  json: {
    type: { kind: 'opaque' },
    kinds: EVERY_KIND,
    read: (value) => JSON.stringify(value),
    write: (result) => [documentOf(result)],
  },
} as const satisfies Record<string, JsonReader>;

/** What `json_value` reads a part as. */
export type JsonType = keyof typeof READERS;

const pathOf: (text: Result | undefined) => JsonPath = memoByValue((text) => parsePath(text as string) ?? []);

/** An opaque value is JSON text. */
function documentOf(value: Result | undefined): Plain {
  return typeof value === 'string' ? (JSON.parse(value) as Plain) : null;
}

function textsOf(documents: readonly (Plain | undefined)[]): string[] {
  return documents.flatMap((each) => (each === undefined || each === null ? [] : JSON.stringify(each)));
}

/** The first argument with each of the values at the path in the second. */
function writing([document, path]: readonly Result[], values: readonly (Plain | undefined)[]): string[] {
  return textsOf(values.map((value) => withValueAt(documentOf(document), pathOf(path), value)));
}

const partOf = ([document, path]: readonly Result[]): Plain | undefined =>
  valueAt(documentOf(document), pathOf(path));

const TEST: Pick<SqlFunction, 'returns' | 'propagatesNull'> = {
  returns: { kind: 'boolean' },
  propagatesNull: true,
};

/** An array column is a document too. Paths are constants, as `pathText` writes them. */
export const JSON_FUNCTIONS: Readonly<
  Record<'json_value' | 'json_fits' | 'json_has' | 'json_contains' | 'json_list' | 'stored_text', SqlFunction>
> = {
  /** Takes a document, a path, a `JsonType`, and the further kinds of value that the database reads as we do. */
  json_value: {
    sql: 'JSON_VALUE',
    returns: (args) => READERS[textArgument(args, 2) as JsonType].type,
    propagatesNull: true,
    definedWhere: 'json_fits',
    evaluate(args) {
      const value = partOf(args) ?? null;
      return value === null ? null : READERS[args[2] as JsonType].read(value);
    },
    invert: (result, args) =>
      writing(args, result === null ? [undefined] : READERS[args[2] as JsonType].write(result, partOf(args))),
  },
  json_fits: {
    sql: 'JSON_FITS',
    ...TEST,
    evaluate(args) {
      const [value, [, , type, further]] = [partOf(args), args];
      const kinds = [...READERS[type as JsonType].kinds, ...(further as string).split(' ')];
      return BigInt(value === undefined || kinds.includes(kindOf(value)));
    },
    invert: (_, args) => writing(args, [undefined]),
  },
  /** Whether anything is at the path, if only a null. */
  json_has: {
    sql: 'JSON_HAS',
    ...TEST,
    evaluate: (args) => BigInt(partOf(args) !== undefined),
    invert: (result, args) => writing(args, [result === 1n ? true : undefined]),
  },
  json_contains: {
    sql: 'JSON_CONTAINS',
    ...TEST,
    evaluate: ([whole, part]) => BigInt(contains(documentOf(whole), documentOf(part))),
    invert(result, args, at) {
      const [whole, part] = [documentOf(args[0]), documentOf(args[1])];
      if (at === 0)
        return textsOf(result === 1n ? [including(whole, part), part] : [excluding(whole, part), []]);
      const items: readonly Plain[] = Array.isArray(whole) ? whole : [];
      return textsOf([...items.map((item) => [item]), whole]);
    },
  },
  /** An array of one text or number. */
  json_list: {
    sql: 'JSON_ARRAY',
    returns: { kind: 'opaque' },
    propagatesNull: true,
    evaluate: ([item = null]) =>
      JSON.stringify([item === null || typeof item === 'string' ? item : toFloat(item)]),
    invert(list) {
      const item = valueAt(documentOf(list), [0]) ?? null;
      return [typeof item === 'string' ? item : numberIn(item)];
    },
  },
  /** The text in which TypeORM stores a `simple-array` or a `simple-json`, which the second argument names. */
  stored_text: {
    sql: 'STORED_TEXT',
    returns: { kind: 'string', collation: 'binary' },
    propagatesNull: true,
    evaluate([document, type]) {
      const items = documentOf(document);
      return type === 'simple-array' && Array.isArray(items) ? items.join() : (document ?? null);
    },
    invert(text, [document, type]) {
      if (typeof text !== 'string') return [];
      if (type === 'simple-array') return textsOf([text === '' ? [] : text.split(',')]);
      const parts = [text, `{${text}}`, `[${text}]`, JSON.stringify({ note: text })].flatMap(parsed);
      return textsOf(parts.flatMap((part) => [including(documentOf(document), part), part]));
    },
  },
};

function parsed(text: string): Plain[] {
  try {
    return [JSON.parse(text) as Plain];
  } catch {
    return [];
  }
}
