/** Follows values through the built-in functions that only move them about, such as those of a Map or a Set. */
import { types } from 'node:util';
import { perform, type Invocation } from './frame';
import { decideComparison } from './decisions';
import {
  addContents,
  contentsOf,
  entryOf,
  ifCurrent,
  itemsOf,
  setEntry,
  isObject,
  isScalar,
  memberOf,
  takenFrom,
  traced,
  tracedList,
  type Traced,
} from './traced';

const MOVING_METHODS =
  /^(at|concat|flat|pop|shift|slice|splice|toReversed|unshift|add|set|entries|keys|values)$/;
const MOVING_FUNCTIONS = new Set<unknown>([Array.from, Object.entries, Object.fromEntries, Object.values]);

/** The values with an origin that are among these, or that lie in their lists and pairs. */
function valuesIn(given: readonly Traced[], depth = 2): Traced[] {
  return given.flatMap((each) => {
    const { value, origin } = each;
    if (isScalar(value)) return origin ? [each] : [];
    // An entity keeps the origins of its fields wherever it goes.
    const isPlain = Array.isArray(value) || (isObject(value) && value.constructor === Object);
    const parts = isPlain && depth > 0 ? Object.keys(value).map((key) => memberOf(each, key)) : [];
    return [...contentsOf(value), ...valuesIn(parts, depth - 1)];
  });
}

/** Gives a new container the values that it was made from, and their order. */
export function madeFrom(container: unknown, sources: readonly Traced[]): Traced {
  addContents(container, valuesIn(sources));
  const [source] = sources;
  if (types.isMap(container) && Array.isArray(source?.value))
    for (const pair of itemsOf(source)) setEntry(container, [memberOf(pair, 0), memberOf(pair, 1)]);
  const anyOrder = sources.some(({ origin }) => origin?.anyOrder);
  return tracedList(container, anyOrder);
}

export function isCollection(value: unknown): value is Map<unknown, unknown> | Set<unknown> {
  return types.isMap(value) || types.isSet(value);
}

/** Records which of the candidates equals `wanted`, and that those before it do not. */
export function decideAmong(site: number, wanted: Traced, candidates: readonly Traced[]): void {
  for (const candidate of candidates) {
    const isEqual = candidate.value === wanted.value;
    decideComparison(site, '===', candidate, wanted, isEqual);
    if (isEqual) return;
  }
}

/** Makes a call that looks in a container or moves its values. Undefined for any other call. */
export function callContainer(call: Invocation): Traced | undefined {
  const { site, callee, self, name, args } = call;
  const [container, [first]] = [self.value, args];
  if (isCollection(container) && first && (name === 'has' || name === 'get')) {
    const keys = itemsOf(self).map((item) => (types.isMap(container) ? memberOf(item, 0) : item));
    if (isScalar(first.value)) decideAmong(site, first, keys);
    const { value } = perform(call);
    return name === 'has'
      ? traced(value)
      : ifCurrent(memberOf(entryOf(container, [first.value, value]), 1), value);
  }
  if (types.isMap(container) && name === 'set') setEntry(container, args);
  const isMethod = (Array.isArray(container) || isCollection(container)) && MOVING_METHODS.test(name);
  if (!isMethod && !MOVING_FUNCTIONS.has(callee)) return undefined;
  const holder = madeFrom({}, [self]).value;
  if (/^(add|set|splice|unshift)$/.test(name)) addContents(container, valuesIn(args));
  const { value } = perform(call);
  if (value === container) return self;
  return /^(at|pop|shift)$/.test(name) ? takenFrom(holder, value) : madeFrom(value, [self, ...args]);
}
