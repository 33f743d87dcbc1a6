import type { Domain, Field, Value } from '../model/domain';
import { fieldFault } from '../model/evaluate/fields';
import { ceilTo, floorTo } from '../model/plain';

export type NonNull = NonNullable<Value>;

/** Inclusive, in the units of `Value`. */
export interface Interval {
  readonly min: bigint;
  readonly max: bigint;
}

/** A restriction that neither intervals nor a list can express, such as a LIKE pattern or `x % 2 = 0`. */
export interface ValueTest {
  readonly accepts: (value: NonNull) => boolean;
  /** Values that are likely to pass, made from one that may not. */
  readonly examples?: (seed: NonNull) => readonly NonNull[];
}

/** The values besides NULL: those in a list, or else those in the intervals that pass the tests. */
export interface Extent {
  readonly listed?: readonly NonNull[];
  /** Ascending and disjoint. Text has none, and is restricted by its tests alone. */
  readonly intervals?: readonly Interval[];
  readonly tests?: readonly ValueTest[];
}

/** Up to this many values, trying each is cheaper than reasoning about intervals. */
const MOST_LISTED = 16n;

export function ascending(a: bigint, b: bigint): number {
  return a < b ? -1 : Number(a > b);
}

export function least(values: readonly bigint[]): bigint {
  return values.reduce((a, b) => (a < b ? a : b));
}

export function greatest(values: readonly bigint[]): bigint {
  return values.reduce((a, b) => (a > b ? a : b));
}

export function stepOf(domain: Domain): bigint {
  return 'step' in domain ? domain.step : 1n;
}

function overlaps(first: readonly Interval[], second: readonly Interval[]): Interval[] {
  const found: Interval[] = [];
  for (let [i, j] = [0, 0], [a, b] = [first[0], second[0]]; a && b; [a, b] = [first[i], second[j]]) {
    const [min, max] = [a.min > b.min ? a.min : b.min, a.max < b.max ? a.max : b.max];
    if (min <= max) found.push({ min, max });
    if (a.max < b.max) i++;
    else j++;
  }
  return found;
}

/** The values that a column or an input may hold. It is immutable. */
export class ValueSet {
  private index?: ReadonlySet<NonNull>;
  private intersections?: WeakMap<ValueSet, ValueSet>;

  private constructor(
    /** Says how to read the values. */
    readonly domain: Domain,
    readonly hasNull: boolean,
    readonly listed: readonly NonNull[] | undefined,
    readonly intervals: readonly Interval[] | undefined,
    readonly tests: readonly ValueTest[],
  ) {}

  /** Aligns the intervals with the domain's step, and lists their values if they are few. */
  static from(domain: Domain, hasNull: boolean, { listed, intervals, tests = [] }: Extent): ValueSet {
    const step = stepOf(domain);
    const aligned = intervals
      ?.map(({ min, max }) => ({ min: ceilTo(min, step), max: floorTo(max, step) }))
      .filter(({ min, max }) => min <= max);
    const sizeOf = ({ min, max }: Interval): bigint => (max - min) / step + 1n;
    const isFew = aligned && aligned.reduce((sum, each) => sum + sizeOf(each), 0n) <= MOST_LISTED;
    const values = isFew
      ? aligned.flatMap((each) =>
          Array.from({ length: Number(sizeOf(each)) }, (_, at) => each.min + BigInt(at) * step),
        )
      : listed;
    if (!values) return new ValueSet(domain, hasNull, undefined, aligned, tests);
    const passing = values.filter((value) => tests.every((test) => test.accepts(value)));
    return new ValueSet(domain, hasNull, passing, undefined, []);
  }

  static of(field: Field): ValueSet {
    const { domain, nullable, oneOf, rules } = field;
    const fits: ValueTest = { accepts: (value) => fieldFault(field, value) === undefined };
    if (oneOf)
      return ValueSet.from(domain, nullable, { listed: oneOf.filter((v) => v !== null), tests: [fits] });
    const range = domain.kind === 'boolean' ? { min: 0n, max: 1n } : 'min' in domain ? domain : undefined;
    const tests = range && !rules?.length ? [] : [fits];
    return ValueSet.from(domain, nullable, { intervals: range && [range], tests });
  }

  /** True only if it is sure: a set whose tests no value passes is not known to be empty. */
  get isEmpty(): boolean {
    return !this.hasNull && this.listed?.length === 0;
  }

  /** The set's one value, if it is known to have no other. */
  get only(): Value | undefined {
    if (this.hasNull) return this.listed?.length === 0 ? null : undefined;
    return this.listed?.length === 1 ? this.listed[0] : undefined;
  }

  /** The least and the greatest value besides NULL. Undefined for texts, and if there is none. */
  get span(): Interval | undefined {
    const ends = (this.listed ?? this.intervals?.flatMap(({ min, max }) => [min, max]) ?? []).filter(
      (value) => typeof value === 'bigint',
    );
    return ends.length > 0 ? { min: least(ends), max: greatest(ends) } : undefined;
  }

  has(value: Value): boolean {
    if (value === null) return this.hasNull;
    const { listed, intervals, tests } = this;
    if (listed)
      return listed.length > MOST_LISTED
        ? (this.index ??= new Set(listed)).has(value)
        : listed.includes(value);
    const isInside =
      typeof value === 'string'
        ? !intervals
        : intervals?.some(({ min, max }) => min <= value && value <= max) &&
          value % stepOf(this.domain) === 0n;
    return !!isInside && tests.every((test) => test.accepts(value));
  }

  /** The other set must hold values of the same kind and scale. */
  intersect(other: ValueSet): ValueSet {
    if (other === this) return this;
    const hasNull = this.hasNull && other.hasNull;
    const domain = stepOf(other.domain) > stepOf(this.domain) ? other.domain : this.domain;
    const [own, rest] =
      (this.listed?.length ?? Infinity) <= (other.listed?.length ?? Infinity) ? [this, other] : [other, this];
    if (own.listed)
      return new ValueSet(
        domain,
        hasNull,
        own.listed.filter((value) => rest.has(value)),
        undefined,
        [],
      );
    // The same object each time lets `samples` remember where it searched in vain.
    const known = (this.intersections ??= new WeakMap()).get(other);
    if (known) return known;
    const both = ValueSet.from(domain, hasNull, {
      intervals: this.intervals && other.intervals && overlaps(this.intervals, other.intervals),
      tests: [...this.tests, ...other.tests.filter((test) => !this.tests.includes(test))],
    });
    this.intersections.set(other, both);
    return both;
  }

  /** True only if it is sure that the other set has all of this one's values. */
  isWithin(other: ValueSet): boolean {
    if (this.hasNull && !other.hasNull) return false;
    if (this.listed) return this.listed.every((value) => other.has(value));
    const isCovered = ({ min, max }: Interval): boolean =>
      !!other.intervals?.some((outer) => outer.min <= min && max <= outer.max);
    return (
      !other.listed &&
      stepOf(this.domain) % stepOf(other.domain) === 0n &&
      (this.intervals ?? []).every(isCovered) &&
      other.tests.every((test) => this.tests.includes(test))
    );
  }

  /** The set of just this value, or the empty set if it is not in this one. */
  narrowTo(value: Value): ValueSet {
    const listed = value !== null && this.has(value) ? [value] : [];
    return new ValueSet(this.domain, value === null && this.hasNull, listed, undefined, []);
  }

  withoutNull(): ValueSet {
    return this.hasNull ? new ValueSet(this.domain, false, this.listed, this.intervals, this.tests) : this;
  }
}
