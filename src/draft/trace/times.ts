/** Follows the clock, and the methods of a Date. */
import { CALENDAR, constant, hasKind, UNKNOWN, type DraftTerm } from '../path';
import { converted, varies } from './operators';
import { Trace } from './trace';
import { termOf, traced, type Origin, type Traced } from './traced';

/** In milliseconds. A month and a year have no one length. */
const UNITS: Readonly<Record<string, number>> = {
  Date: 86_400_000,
  Hours: 3_600_000,
  Minutes: 60_000,
  Seconds: 1000,
  Milliseconds: 1,
};

export function clockReading(value: unknown): Traced {
  return traced(value, Trace.current() && { term: { kind: 'now' }, time: Number(value) });
}

/** The origin of what `new Date` has made of `args`. */
export function constructedDate(value: Date, args: readonly Traced[]): Traced {
  const [first, second] = args;
  if (!first) return clockReading(value);
  if (second) return traced(value, args.some(varies) ? { term: UNKNOWN } : undefined);
  if (first.origin?.term.kind === 'input') Trace.current()?.parsedAsTimes.add(first.origin.term.name);
  const origin = converted(first, { kind: 'call', name: 'new Date', args: [termOf(first)] });
  return traced(value, origin && { time: 0, ...origin });
}

/**
 * The origin of a date after one of its setters. `setDate(getDate() + 7)` moves it by an amount that a scenario can say.
 * What `setHours(0)` does depends on when it runs.
 */
export function afterSetter(before: DraftTerm, setter: string, amount: Traced | undefined): Origin {
  if (setter === 'setTime' && amount?.origin) return amount.origin;
  const [unit, sum] = [UNITS[setter.replace(/^set(UTC)?/, '')], amount?.origin?.term];
  const isGetter = (term: DraftTerm): boolean =>
    term === CALENDAR || (term.kind === 'call' && term.name === setter.replace('set', 'get'));
  if (unit === undefined || sum?.kind !== 'arithmetic' || !'+-'.includes(sum.op) || !isGetter(sum.left))
    return { term: hasKind(before, 'now') ? CALENDAR : UNKNOWN, time: 0 };
  const factor = sum.op === '-' ? -unit : unit;
  const by: DraftTerm =
    sum.right.kind === 'constant'
      ? constant(Number(sum.right.value) * factor)
      : { kind: 'arithmetic', op: '*', left: sum.right, right: constant(factor) };
  return { term: { kind: 'later', time: before, by }, time: 0 };
}
