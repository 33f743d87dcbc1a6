import { CALENDAR, hasKind, operator, UNKNOWN, type DraftTerm } from '../path';
import { callContainer, decideAmong, isCollection, madeFrom } from './containers';
import { isInstrumented } from './instrument';
import { afterSetter, clockReading, constructedDate } from './times';
import { decideComparison, decideSign, decideTest, decideTruth } from './decisions';
import { apply, perform, type Invocation } from './frame';
import { converted, textOf, varies } from './operators';
import {
  arrayOf,
  copyMembers,
  ifCurrent,
  isScalar,
  itemsOf,
  memberOf,
  promising,
  setMember,
  settledAs,
  termOf,
  traced,
  tracedList,
  wholeTermOf,
  type Traced,
} from './traced';

const PREDICATES = new Set(['some', 'every', 'find', 'findIndex', 'findLast', 'filter']);
const VISITORS = new Set([...PREDICATES, 'map', 'flatMap', 'forEach', 'reduce']);

/** Runs an array's method with a callback that is given each item's origin. */
function visit(call: Invocation): Traced {
  const { site, self, name, args } = call;
  const [callback, ...rest] = args;
  const results: Traced[] = [];
  const passed: Traced[] = [];
  function visitor(this: unknown, ...values: unknown[]): unknown {
    const at = name === 'reduce' ? 1 : 0;
    const given = values.map((value) => traced(value));
    const item = (given[at] = memberOf(self, values[at + 1] as number, values[at]));
    if (name === 'reduce') given[0] = ifCurrent(results.at(-1) ?? rest[0] ?? memberOf(self, 0), values[0]);
    const result = apply(callback?.value, this, given);
    results.push(result);
    if (PREDICATES.has(name)) decideTruth(site, result);
    if (result.value) passed.push(item);
    return result.value;
  }
  const { value } = perform({ ...call, args: [traced(visitor), ...rest] });
  if (name === 'reduce') return ifCurrent(results.at(-1) ?? rest[0], value);
  if (name !== 'map' && name !== 'filter') return ifCurrent(passed.at(-1), value);
  arrayOf(name === 'map' ? results : passed, value as unknown[]);
  if (name === 'map') setMember(value as object, 'length', memberOf(self, 'length'));
  return tracedList(value, self.origin?.anyOrder);
}

/** A sorted list has an order of its own only if the path fixes each comparison, and none is a tie. */
function reorder(call: Invocation): Traced {
  const { site, self, args } = call;
  const [items, [comparator]] = [itemsOf(self), args];
  const tracedAs = (value: unknown): Traced =>
    items.find((item) => Object.is(item.value, value)) ?? traced(value);
  let isFixed = comparator !== undefined;
  const compare = (...pair: unknown[]): unknown => {
    const difference = apply(comparator?.value, undefined, pair.map(tracedAs));
    isFixed = decideSign(site, difference) && isFixed;
    return difference.value;
  };
  const list = perform(typeof comparator?.value === 'function' ? { ...call, args: [traced(compare)] } : call)
    .value as unknown[];
  arrayOf(list.map(tracedAs), list);
  return traced(list, self.origin && { ...self.origin, anyOrder: self.origin.anyOrder && !isFixed });
}

function onArray(call: Invocation, list: unknown[]): Traced | undefined {
  const { site, self, name, args } = call;
  const [first] = args;
  if (VISITORS.has(name) && typeof first?.value === 'function') return visit(call);
  if (name === 'push') args.forEach((item, at) => setMember(list, list.length + at, item));
  if (name === 'sort' || name === 'toSorted' || name === 'reverse') return reorder(call);
  if (name === 'join') {
    const [text, separator] = [perform(call).value as string, first ?? traced(',')];
    if (self.origin?.isDocument || (self.origin?.anyOrder && list.length > 1))
      return traced(text, { term: UNKNOWN });
    return textOf(
      text,
      itemsOf(self)
        .flatMap((item) => [separator, item])
        .slice(1),
    );
  }
  if (name !== 'includes' || !first) return undefined;
  const result = perform(call);
  if (self.origin?.isDocument)
    decideTest(site, self, operator('ArrayContains', wholeTermOf(arrayOf([first]))), result.value === true);
  else if (varies(first)) decideTest(site, first, operator('In', wholeTermOf(self)), result.value === true);
  else decideAmong(site, first, itemsOf(self));
  return result;
}

const LIKE_ENDS: Readonly<Record<string, readonly [string, string]>> = {
  startsWith: ['', '%'],
  endsWith: ['%', ''],
  includes: ['%', '%'],
};

function onScalar(call: Invocation): Traced {
  const { site, self, name, args } = call;
  const before = termOf(self);
  const { value } = perform(call);
  const [first, ends] = [args[0], Object.hasOwn(LIKE_ENDS, name) ? LIKE_ENDS[name] : undefined];
  if (ends && first) {
    const pattern = textOf(ends.join(String(first.value)), [traced(ends[0]), first, traced(ends[1])]);
    decideTest(site, self, operator('Like', termOf(pattern)), value === true);
    return traced(value);
  }
  const term: DraftTerm = { kind: 'call', name, self: before, args: args.map((arg) => wholeTermOf(arg)) };
  if (name === 'getTime' || name === 'valueOf') return traced(value, converted(self, term));
  if (self.value instanceof Date && name.startsWith('set')) {
    const origin = afterSetter(before, name, first);
    traced(self.value, origin);
    return traced(value, origin);
  }
  if (hasKind(before, 'now') && name !== 'toISOString') return traced(value, { term: CALENDAR });
  return traced(value, isScalar(value) && typeof value !== 'boolean' ? { term } : undefined);
}

function onMath(call: Invocation): Traced {
  const { site, name, args } = call;
  const { value } = perform(call);
  const [first, second] = args;
  if ((name === 'min' || name === 'max') && first && second && args.length === 2) {
    decideComparison(site, '<=', first, second, Number(first.value) <= Number(second.value));
    return ifCurrent(first.value === value ? first : second, value);
  }
  return traced(
    value,
    args.some(varies) ? { term: { kind: 'call', name: `Math.${name}`, args: args.map(termOf) } } : undefined,
  );
}

/** Calls a function that hands its callback's result on through a promise, as `then` and `transaction` do. */
export function throughCallback(call: Invocation): Traced {
  let result: Traced | undefined;
  const following = (callback: Traced): Traced =>
    traced(
      (...values: unknown[]) =>
        (result = apply(
          callback.value,
          undefined,
          values.map((value) => settledAs(call.self, value)),
        )).value,
    );
  const args = call.args.map((arg) => (typeof arg.value === 'function' ? following(arg) : arg));
  return promising(perform({ ...call, args }).value, () => result ?? call.self);
}

const CONVERSIONS = new Set<unknown>([Number, String, BigInt, parseFloat, parseInt]);

/** Makes a call of JavaScript's own, and follows the origins through it. Undefined for any other call. */
export function callBuiltIn(call: Invocation): Traced | undefined {
  const { site, callee, self, name, args } = call;
  const [first] = args;
  const moved = isInstrumented(callee) ? undefined : callContainer(call);
  if (moved) return moved;
  if (Array.isArray(self.value) && callee === Reflect.get(Array.prototype, name))
    return onArray(call, self.value);
  if (self.value === Math) return onMath(call);
  if (callee === Date.now) return clockReading(perform(call).value);
  if (isScalar(self.value) && varies(self)) return onScalar(call);
  if (self.value instanceof Promise && (name === 'then' || name === 'catch')) return throughCallback(call);
  if (!first) return undefined;
  if (callee === Boolean) decideTruth(site, first);
  if (CONVERSIONS.has(callee) && varies(first)) {
    const { value } = perform(call);
    const term: DraftTerm = { kind: 'call', name: (callee as Function).name, args: [termOf(first)] };
    // A property that is declared as text may hold a number, as a decimal does on SQLite.
    return typeof value === typeof first.value && !first.origin?.property
      ? ifCurrent(first, value)
      : traced(value, converted(first, term));
  }
  if (callee === Object.assign) {
    const result = perform(call);
    for (const source of args.slice(1)) copyMembers(result.value, source);
    return result;
  }
  if (self.value !== Promise || name !== 'all' || !Array.isArray(first.value)) return undefined;
  const awaited = itemsOf(first);
  return promising(perform(call).value, (values) =>
    arrayOf(
      awaited.map((each, at) => settledAs(each, (values as unknown[])[at])),
      values as unknown[],
    ),
  );
}

/** What a package makes of a symbol is no constant, though it may be the same on several plans. */
export function callUnfollowed(call: Invocation): Traced {
  const result = perform(call);
  const isDerived =
    call.args.some((arg) => isScalar(arg.value) && varies(arg)) && !isInstrumented(call.callee);
  const isLost = isDerived && !result.origin && isScalar(result.value) && result.value !== undefined;
  return isLost
    ? (call.args.find(({ value }) => value === result.value && typeof value === 'string') ??
        traced(result.value, { term: UNKNOWN }))
    : result;
}

/** The origin of what `new` has made of `args`. */
export function constructed(value: unknown, args: readonly Traced[]): Traced {
  if (value instanceof Error && args[0]) setMember(value, 'message', args[0]);
  if (value instanceof Date) return constructedDate(value, args);
  return isCollection(value) ? madeFrom(value, args) : traced(value);
}
