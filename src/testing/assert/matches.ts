import { AssertionError } from 'node:assert';
import { inspect, isDeepStrictEqual, types } from 'node:util';

type Equality = (actual: unknown, expected: unknown) => boolean;

/** Whether each expected item can have an actual one to itself. This is bipartite matching, by augmenting paths. */
function canPair(actual: readonly unknown[], expected: readonly unknown[], fits: Equality): boolean {
  const partners = new Map<number, unknown>();
  const place = (wanted: unknown, tried: Set<number>): boolean =>
    actual.some((item, at) => {
      if (tried.has(at) || !fits(item, wanted)) return false;
      tried.add(at);
      if (partners.has(at) && !place(partners.get(at), tried)) return false;
      partners.set(at, wanted);
      return true;
    });
  return expected.every((wanted) => place(wanted, new Set()));
}

/** What `assertMatches` tests. `isEqual` compares the values that have no parts. */
export function matches(actual: unknown, expected: unknown, isEqual: Equality = isDeepStrictEqual): boolean {
  const fits: Equality = (item, wanted) => matches(item, wanted, isEqual);
  if (typeof expected === 'function') return Boolean(expected(actual));
  if (typeof expected !== 'object' || expected === null || types.isDate(expected))
    return isEqual(actual, expected);
  if (Array.isArray(expected) || types.isSet(expected)) {
    const wanted: unknown[] = [...expected];
    const items: unknown = types.isSet(actual) || types.isMap(actual) ? [...actual] : actual;
    if (!Array.isArray(items) || items.length !== wanted.length) return false;
    return Array.isArray(expected)
      ? wanted.every((item, at) => fits(items[at], item))
      : canPair(items, wanted, fits);
  }
  return Object.entries(expected).every(([key, value]) => fits(Object(actual)[key], value));
}

export function mismatch(subject: string, actual: unknown, expected: unknown, caller: Function): Error {
  const [found, wanted] = [actual, expected].map((value) => inspect(value, { depth: 6 }));
  return new AssertionError({
    message: `${subject}:\n${found}\nExpected:\n${wanted}`,
    actual,
    expected,
    stackStartFn: caller,
  });
}

/**
 * Asserts that `actual` has all that `expected` names, and allows more properties. In `expected`, a Set stands for a
 * list, a Set or a Map's entries in any order, a function is a test of the value, and `{}` stands for anything.
 */
export function assertMatches(actual: unknown, expected: unknown): void {
  if (!matches(actual, expected)) throw mismatch('The value is', actual, expected, assertMatches);
}
