import { CALENDAR, constant, operator, UNKNOWN, type Term } from '../path';
import { decideComparison, decideTest, decideTruth } from './decisions';
import { apply } from './frame';
import { converted, textOf, varies } from './operators';
import { Trace } from './trace';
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
  wholeTermOf,
  type Traced,
} from './traced';

/** A call that instrumented code makes. */
export interface Invocation {
  readonly site: number;
  readonly callee: unknown;
  readonly self: Traced;
  /** The method's key. Empty for a plain function. */
  readonly name: string;
  readonly args: readonly Traced[];
}

export function perform({ callee, self, args }: Invocation): Traced {
  return apply(callee, self.value, args);
}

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
  return traced(value, self.origin?.anyOrder ? { term: constant(undefined), anyOrder: true } : undefined);
}

function onArray(call: Invocation, list: unknown[]): Traced | undefined {
  const { site, self, name, args } = call;
  const [first] = args;
  if (VISITORS.has(name) && typeof first?.value === 'function') return visit(call);
  if (name === 'push') args.forEach((item, at) => setMember(list, list.length + at, item));
  if (name === 'sort' || name === 'reverse') {
    const items = itemsOf(self);
    perform(call);
    const moved = list.map(
      (value) =>
        items.splice(
          items.findIndex((item) => Object.is(item.value, value)),
          1,
        )[0] ?? traced(value),
    );
    arrayOf(moved, list);
    return traced(
      list,
      self.origin && { ...self.origin, anyOrder: name === 'reverse' && self.origin.anyOrder },
    );
  }
  if (name !== 'includes' || !first) return undefined;
  const result = perform(call);
  if (self.origin?.isDocument)
    decideTest(site, self, operator('ArrayContains', wholeTermOf(arrayOf([first]))), result.value === true);
  else if (varies(first)) decideTest(site, first, operator('In', wholeTermOf(self)), result.value === true);
  else
    itemsOf(self).some(
      (item) => (
        decideComparison(site, '===', item, first, item.value === first.value),
        item.value === first.value
      ),
    );
  return result;
}

const LIKE_ENDS: Readonly<Record<string, readonly [string, string]>> = {
  startsWith: ['', '%'],
  endsWith: ['%', ''],
  includes: ['%', '%'],
};

function onScalar(call: Invocation): Traced {
  const { site, self, name, args } = call;
  const { value } = perform(call);
  const [first, ends] = [args[0], Object.hasOwn(LIKE_ENDS, name) ? LIKE_ENDS[name] : undefined];
  if (ends && first) {
    const pattern = textOf(ends.join(String(first.value)), [traced(ends[0]), first, traced(ends[1])]);
    decideTest(site, self, operator('Like', termOf(pattern)), value === true);
    return traced(value);
  }
  const term: Term = { kind: 'call', name, self: termOf(self), args: args.map((arg) => wholeTermOf(arg)) };
  if (name === 'getTime' || name === 'valueOf') return traced(value, converted(self, term));
  if (self.origin?.term.kind !== 'now')
    return traced(value, isScalar(value) && typeof value !== 'boolean' ? { term } : undefined);
  // `setDate(getDate() + 7)` moves the time by a constant, and `setHours(0)` by one that depends on when it runs.
  if (name.startsWith('set') && !args.some(varies)) traced(self.value, { term: CALENDAR });
  return traced(value, name === 'toISOString' ? { term } : { term: CALENDAR });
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
    const term: Term = { kind: 'call', name: (callee as Function).name, args: [termOf(first)] };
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

function clockReading(value: unknown): Traced {
  return traced(value, Trace.current() && { term: { kind: 'now' }, time: Number(value) });
}

/** The origin of what `new` has made of `args`. */
export function constructed(value: unknown, args: readonly Traced[]): Traced {
  const [first] = args;
  if (value instanceof Error && first) setMember(value, 'message', first);
  if (!(value instanceof Date)) return traced(value);
  if (args.length > 1) return traced(value, args.some(varies) ? { term: UNKNOWN } : undefined);
  if (!first) return clockReading(value);
  if (first.origin?.term.kind === 'input') Trace.current()?.parsedAsTimes.add(first.origin.term.name);
  const origin = converted(first, { kind: 'call', name: 'new Date', args: [termOf(first)] });
  return traced(value, origin && { time: 0, ...origin });
}
