import type { DataSource } from 'typeorm';
import { realNow } from '../database/real-timers';
import { declaresType } from '../typeorm/date-columns';

/** Puts `value` in a property. The returned function undoes that, unless other code has changed it since. */
function swap(target: object, name: string, value: unknown): () => void {
  const before: unknown = Reflect.get(target, name);
  Reflect.set(target, name, value);
  return () => {
    if (Reflect.get(target, name) === value) Reflect.set(target, name, before);
  };
}

/** The function that a fake has replaced. Sinon, Jest and Vitest all keep it on the clock of @sinonjs/fake-timers. */
function originalOf(target: object, name: string): unknown {
  const { clock } = Object(Reflect.get(target, name)) as { clock?: Record<string, unknown> };
  return clock?.[`_${name}`];
}

const SCHEDULERS = [
  [process, 'nextTick'],
  [globalThis, 'queueMicrotask'],
  [globalThis, 'setImmediate'],
] as const;

let users = 0;
const standIns = new WeakSet<object>();
const restores: (() => void)[] = [];

/** Database drivers and streams wait for `process.nextTick` and the like, so `work` gets the real ones. */
export async function withRealTicks<Result>(work: () => Result): Promise<Awaited<Result>> {
  users++;
  for (const [target, name] of SCHEDULERS) {
    const original = originalOf(target, name);
    if (typeof original !== 'function' || standIns.has(Reflect.get(target, name) as object)) continue;
    // The test may uninstall its fakes meanwhile. That reads the fake's properties, and puts back the original.
    const standIn = Object.assign(original.bind(target) as object, Reflect.get(target, name) as object);
    standIns.add(standIn);
    restores.push(swap(target, name, standIn));
  }
  try {
    return await work();
  } finally {
    if (--users === 0) for (const restore of restores.splice(0).reverse()) restore();
  }
}

/** A fake `Date` makes instances of the real one, or of a subclass. */
function realDate(): DateConstructor {
  let prototype = Object.getPrototypeOf(new Date()) as object;
  while (!Object.hasOwn(prototype, 'getUTCMilliseconds'))
    prototype = Object.getPrototypeOf(prototype) as object;
  return prototype.constructor as DateConstructor;
}

/** Whether `Date` shows another time than the machine's clock. */
export function isClockFake(): boolean {
  const [before, shown, after] = [realNow(), Date.now(), realNow()];
  return shown < before || shown > after;
}

export function areTimersFake(): boolean {
  return originalOf(globalThis, 'setTimeout') !== undefined;
}

/** Runs `work` with the real `Date`, unless the entities were loaded with the fake one and so need it. */
export async function withRealDate<Result>(
  dataSource: DataSource,
  work: () => Promise<Result>,
): Promise<Result> {
  const real = realDate();
  if (real === Date ? !isClockFake() : declaresType(dataSource, Date)) return work();
  const undo = [swap(globalThis, 'Date', real), swap(real, 'now', realNow)];
  try {
    return await work();
  } finally {
    for (const restore of undo) restore();
  }
}
