import { types } from 'node:util';
import { constant, keyOf, UNKNOWN, type Property, type DraftTerm } from '../path';

/** Where a value came from. */
export interface Origin {
  readonly term: DraftTerm;
  readonly property?: Property;
  /** It is JSON, so whatever lies inside it is a symbol too. */
  readonly isDocument?: boolean;
  /** It is the length of the list that the search of this name gave. */
  readonly lengthOf?: string;
  /** It is a time, or its milliseconds. With `now` for a term, this is when the clock was read. */
  readonly time?: number;
  /** It is text that cannot be empty, as a date or a decimal is. */
  readonly isNeverEmpty?: boolean;
  /** For a decimal: how many digits follow its point. */
  readonly scale?: number;
  /** It is a list in the order that the database chose. */
  readonly anyOrder?: boolean;
}

/** A value of the application's, with its origin if it has one. */
export class Traced {
  constructor(
    readonly value: unknown,
    readonly origin?: Origin,
    /** For a property: the object that it was read from, and its key. */
    readonly holder?: { readonly self: Traced; readonly key: PropertyKey },
  ) {}

  /** Whether it is an object in which the application has set a property, at any depth. */
  get isEdited(): boolean {
    return isEdited(this.value, 0);
  }
}

/** A function is asked for the origin when the property is first read. */
type Member = Traced | ((value: unknown) => Traced);

const origins = new WeakMap<object, Origin>();
const members = new WeakMap<object, Map<string, Member>>();
const contents = new WeakMap<object, readonly Traced[]>();
const mapEntries = new WeakMap<object, Map<unknown, readonly Traced[]>>();
const promised = new WeakMap<object, (value: unknown) => Traced | undefined>();

export function isObject(value: unknown): value is object {
  return typeof value === 'object' && value !== null;
}

/** An object keeps its origin wherever it goes. A primitive has one only while instrumented code carries it. */
export function traced(value: unknown, origin?: Origin): Traced {
  if (!isObject(value)) return new Traced(value, origin);
  if (origin) origins.set(value, origin);
  return new Traced(value, origins.get(value));
}

/** A list or another container that was made from others, whose order the database may have chosen. */
export function tracedList(list: unknown, anyOrder: boolean | undefined): Traced {
  return traced(list, anyOrder ? { term: constant(undefined), anyOrder } : undefined);
}

/** `known`, unless the value has been changed by code that did not report it. */
export function ifCurrent(known: Traced | undefined, value: unknown): Traced {
  // An object's own origin is the newer one, since a date can be moved and a list sorted in place.
  return new Traced(
    value,
    traced(value).origin ?? (known && Object.is(known.value, value) ? known.origin : undefined),
  );
}

/** Notes values that have gone into a container by a way that is not followed one by one. */
export function addContents(container: unknown, values: readonly Traced[]): void {
  if (isObject(container) && values.length > 0)
    contents.set(container, [...contentsOf(container), ...values]);
}

export function contentsOf(container: unknown): readonly Traced[] {
  return (isObject(container) && contents.get(container)) || [];
}

/** Notes the key and the value of one of a Map's entries. */
export function setEntry(map: object, pair: readonly Traced[]): void {
  if (!mapEntries.has(map)) mapEntries.set(map, new Map());
  mapEntries.get(map)?.set(pair[0]?.value, pair);
}

/** A Map's entry, as a pair. */
export function entryOf(map: object, pair: unknown[]): Traced {
  const known = mapEntries.get(map)?.get(pair[0]);
  return arrayOf(
    pair.map((part, at) => ifCurrent(known?.[at], part)),
    pair,
  );
}

/** A value that has come out of a container, with the origin of the equal one that went in. */
export function takenFrom(container: unknown, value: unknown): Traced {
  if (types.isMap(container) && Array.isArray(value)) return entryOf(container, value);
  // A pair of a key and a value is made as it is taken out.
  if (Array.isArray(value) && !members.has(value) && !contents.has(value))
    addContents(value, contentsOf(container));
  const equal = contentsOf(container).filter((each) => Object.is(each.value, value));
  const isAmbiguous = new Set(equal.map((each) => keyOf(termOf(each)))).size > 1;
  return isAmbiguous ? new Traced(value, { term: UNKNOWN }) : ifCurrent(equal[0], value);
}

export function setMember(object: object, key: PropertyKey, member: Member): void {
  if (!members.has(object)) members.set(object, new Map());
  members.get(object)?.set(String(key), member);
}

/** Whether the application's functions have set none of its properties, as with a table of constants. */
export function isUntouched(object: object): boolean {
  return !members.has(object) && !origins.has(object);
}

function isEdited(value: unknown, depth: number): boolean {
  if (!isObject(value) || depth > MOST_DEPTH) return false;
  return members.has(value) || Object.values(value).some((part) => isEdited(part, depth + 1));
}

/** Reads a property without running a getter, which the application might notice. */
function peek(object: unknown, key: PropertyKey): unknown {
  return isObject(object) ? Object.getOwnPropertyDescriptor(object, key)?.value : undefined;
}

export function memberOf(self: Traced, key: PropertyKey, value = peek(self.value, key)): Traced {
  const { value: object, origin } = self;
  let known = isObject(object) ? members.get(object)?.get(String(key)) : undefined;
  if (typeof known === 'function') {
    if (value === undefined) return traced(value);
    setMember(object as object, key, (known = known(value)));
  }
  if (!known && key !== 'length' && key !== 'size' && contentsOf(object).length > 0)
    return takenFrom(object, value);
  if (known || !origin || typeof key === 'symbol' || typeof value === 'function')
    return ifCurrent(known, value);
  if (origin.term.kind === 'unknown') return new Traced(value, origin);
  if (key === 'length' && (typeof object === 'string' || (origin.isDocument && Array.isArray(object))))
    return traced(value, { term: { kind: 'call', name: 'length', self: origin.term, args: [] } });
  if (!origin.isDocument) return traced(value);
  return traced(value, { term: { kind: 'member', of: origin.term, key, nullable: true }, isDocument: true });
}

/** Gives the properties of `target` the origins that they have in `source`, which they were copied from. */
export function copyMembers(target: unknown, source: Traced): void {
  if (!isObject(target) || !isObject(source.value)) return;
  for (const key of Object.keys(source.value)) {
    const [member, copy] = [memberOf(source, key), peek(target, key)];
    if (Object.is(member.value, copy)) setMember(target, key, member);
    else if (Object.hasOwn(target, key) && !member.origin) copyMembers(copy, member);
  }
}

export function itemsOf(list: Traced): Traced[] {
  return Array.from(list.value as Iterable<unknown>, (item, at) =>
    Array.isArray(list.value) ? memberOf(list, at, item) : takenFrom(list.value, item),
  );
}

export function arrayOf(
  items: readonly Traced[],
  array: unknown[] = items.map(({ value }) => value),
): Traced {
  items.forEach((item, at) => setMember(array, at, item));
  return traced(array);
}

/** Notes how to find the origin of what a promise gives. */
export function promising(promise: unknown, settled: (value: unknown) => Traced | undefined): Traced {
  if (isObject(promise)) promised.set(promise, settled);
  return traced(promise);
}

/** What awaiting `awaited` has given. */
export function settledAs(awaited: Traced, value: unknown): Traced {
  const next = isObject(awaited.value) ? promised.get(awaited.value)?.(value) : undefined;
  return next && next.value !== awaited.value ? settledAs(next, value) : ifCurrent(awaited, value);
}

const [SECOND, MINUTE] = [1000, 60_000];

/** The clock, moved by `offset` to the nearest `unit`. */
function fromNow(offset: number, unit: number): DraftTerm {
  const by = Math.round(offset / unit) * unit;
  return by === 0 ? { kind: 'now' } : { kind: 'later', time: { kind: 'now' }, by: constant(by) };
}

/** A date library is not followed. What it makes of the clock is whole minutes away, and seldom a whole second. */
function seemsRelative(time: Date): boolean {
  const past = (((Date.now() - Number(time)) % MINUTE) + MINUTE) % MINUTE;
  return time.getMilliseconds() !== 0 && past < 5 * SECOND;
}

/** A value as a term, without looking inside it. */
export function termOf({ value, origin }: Traced): DraftTerm {
  if (!origin)
    return value instanceof Date && seemsRelative(value)
      ? fromNow(Number(value) - Date.now(), MINUTE)
      : constant(value);
  // Whatever was done to a reading of the clock, with arithmetic or with a setter, has moved it by a constant.
  return origin.term.kind === 'now' ? fromNow(Number(value) - (origin.time ?? 0), SECOND) : origin.term;
}

/** Deeper than any filter, and it ends the walk of a cycle. */
const MOST_DEPTH = 8;

export function isScalar(value: unknown): boolean {
  return typeof value !== 'function' && (!isObject(value) || value instanceof Date);
}

/** A value as a term. Plain objects and arrays are taken apart. */
export function wholeTermOf(whole: Traced, depth = 0): DraftTerm {
  const { value, origin } = whole;
  if (isScalar(value) || (origin && !Array.isArray(value))) return termOf(whole);
  if (!isObject(value) || depth > MOST_DEPTH || ArrayBuffer.isView(value)) return UNKNOWN;
  if (Array.isArray(value))
    return { kind: 'array', items: itemsOf(whole).map((item) => wholeTermOf(item, depth + 1)) };
  const keys = Object.keys(value).filter((key) => peek(value, key) !== undefined);
  return { kind: 'object', entries: keys.map((key) => [key, wholeTermOf(memberOf(whole, key), depth + 1)]) };
}
