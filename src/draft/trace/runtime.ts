import { callBuiltIn, callUnfollowed, constructed } from './built-ins';
import { decideKey, decideNull, decideTruth } from './decisions';
import { Frame, invoke, takeArguments } from './frame';
import type { Bindings } from './instrument';
import { binary, increment, textOf, unary } from './operators';
import { constructBrackets } from './query-builders';
import { Trace } from './trace';
import {
  arrayOf,
  ifCurrent,
  isObject,
  itemsOf,
  memberOf,
  setMember,
  settledAs,
  takenFrom,
  traced,
  tracedList,
  Traced,
} from './traced';
import { callTypeOrm } from './typeorm-calls';

/** Items that were spread from a list in the order that the database chose. */
const unordered = new WeakSet<Traced>();

function bindAll(frame: Frame, bindings: Bindings, whole: Traced): void {
  for (const [name, ...keys] of bindings)
    frame.variables.set(
      name,
      keys.reduce((self, key) => memberOf(self, key), whole),
    );
}

/** What instrumented code calls. Each method does what the JavaScript that it replaces did, and records it if a run is on. */
export class Runtime {
  /** The value that was last held or tested. The code reads it before anything else can run. */
  held = traced(undefined);
  /** The value of an optional chain that has stopped short. */
  readonly skipped = traced(undefined);

  readonly binary = binary;
  readonly unary = unary;
  readonly increment = increment;
  readonly resume = settledAs;

  of(value: unknown): Traced {
    return traced(value);
  }

  hold(value: Traced): Traced {
    return (this.held = value);
  }

  /** Ends a loop or a recursion that would otherwise keep the process to itself. */
  checkTime(): void {
    const trace = Trace.current();
    if (trace && performance.now() > trace.deadline) throw trace.timeOut();
  }

  reach(site: number, side = true): void {
    this.checkTime();
    Trace.current()?.branch(site, side);
  }

  enter(site: number, outer: Frame | undefined, parameters: Bindings): Frame {
    const frame = new Frame(outer);
    bindAll(frame, parameters, arrayOf(takeArguments(frame)));
    this.reach(site);
    return frame;
  }

  leave(frame: Frame, result: Traced): unknown {
    return (frame.returned = result).value;
  }

  bind(frame: Frame, bindings: Bindings, whole: Traced): unknown {
    bindAll(frame, bindings, whole);
    return whole.value;
  }

  read(frame: Frame, name: string, value: unknown): Traced {
    return ifCurrent(frame.get(name), value);
  }

  assign(frame: Frame, name: string, value: Traced): Traced {
    (frame.holding(name) ?? frame).variables.set(name, value);
    return value;
  }

  *iterate(site: number, frame: Frame, bindings: Bindings, list: Traced): Generator {
    let at = 0;
    for (const item of list.value as Iterable<unknown>) {
      this.reach(site);
      yield this.bind(
        frame,
        bindings,
        Array.isArray(list.value) ? memberOf(list, at++, item) : takenFrom(list.value, item),
      );
    }
  }

  test(site: number, condition: Traced): boolean {
    this.reach(site, Boolean(condition.value));
    decideTruth(site, condition);
    return Boolean(this.hold(condition).value);
  }

  isSet(site: number, subject: Traced): boolean {
    const isSet = subject.value !== null && subject.value !== undefined;
    this.reach(site, isSet);
    decideNull(site, subject);
    this.hold(subject);
    return isSet;
  }

  get(self: Traced, key: PropertyKey): Traced {
    const value = (self.value as Record<PropertyKey, unknown>)[key];
    return new Traced(
      value,
      value === undefined && !self.origin ? undefined : memberOf(self, key, value).origin,
      { self, key },
    );
  }

  /** `self[key]` */
  at(site: number, self: Traced, key: Traced): Traced {
    const member = this.get(self, key.value as PropertyKey);
    decideKey(site, key, self.value);
    return member;
  }

  set(self: Traced, key: PropertyKey, member: Traced): Traced {
    (self.value as Record<PropertyKey, unknown>)[key] = member.value;
    if (isObject(self.value)) setMember(self.value, key, member);
    return member;
  }

  /** A method that only its class can look up. */
  method(self: unknown, method: unknown): Traced {
    return new Traced(method, undefined, {
      self: traced(self),
      key: typeof method === 'function' ? method.name : '',
    });
  }

  call(site: number, { value: callee, holder }: Traced, args: readonly Traced[]): Traced {
    const call = {
      site,
      callee,
      args,
      self: holder?.self ?? traced(undefined),
      name: String(holder?.key ?? ''),
    };
    if (typeof callee !== 'function') throw new TypeError(`${call.name || 'The value'} is not a function`);
    const trace = Trace.current();
    return (trace && (callTypeOrm(trace, call) ?? callBuiltIn(call))) ?? callUnfollowed(call);
  }

  construct({ value: target }: Traced, args: readonly Traced[]): Traced {
    return (
      constructBrackets(target, args) ??
      constructed(invoke(args, (values) => Reflect.construct(target as Function, values)).value, args)
    );
  }

  text(parts: readonly Traced[]): Traced {
    return textOf(parts.map(({ value }) => `${value as string}`).join(''), parts);
  }

  /** What `...list` puts into an array or a call. */
  items(list: Traced): Traced[] {
    const items = itemsOf(list);
    if (list.origin?.anyOrder) for (const item of items) unordered.add(item);
    return items;
  }

  array(items: readonly Traced[]): Traced {
    const anyOrder = items.some((item) => unordered.has(item));
    return tracedList(arrayOf(items).value, anyOrder);
  }

  /** Finishes an object literal, whose properties have been given traced values. */
  object(literal: Record<PropertyKey, unknown>): Traced {
    for (const key of Reflect.ownKeys(literal)) {
      const member: unknown = Object.getOwnPropertyDescriptor(literal, key)?.value;
      if (member instanceof Traced) this.set(traced(literal), key, member);
    }
    return traced(literal);
  }

  /** What `...source` puts into an object literal. */
  properties(source: Traced): object {
    const copy: Record<string, unknown> = { ...(source.value as object) };
    for (const key of Object.keys(copy)) copy[key] = memberOf(source, key, copy[key]);
    return copy;
  }
}
