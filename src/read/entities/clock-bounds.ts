import { DAY, HOUR } from '../../model/domain';
import { compare, typeOf, type Expr } from '../../model/expression';
import { floorTo } from '../../model/plain';
import { isDate } from './conversion';
import { attempt } from './findings';
import type { Requirement } from './requirement';

const MINUTE = 60_000;

/** The argument of `@MinDate` or `@MaxDate`, which may be a function. */
export function dateOf({ args: [given] }: Requirement): Date | undefined {
  const date: unknown = typeof given === 'function' ? attempt(given as () => unknown) : given;
  return isDate(date) ? date : undefined;
}

/**
 * How far from now a bound such as `@MaxDate(() => new Date())` lies, to the hour; undefined for a fixed one.
 * A date since the process began is the clock. Any other is too, unless it is at the start or the very end of a
 * minute, as those that people write down are.
 */
export function clockOffset(requirement: Requirement): bigint | undefined {
  const time = /^m(in|ax)Date$/.test(requirement.name) ? dateOf(requirement)?.getTime() : undefined;
  if (time === undefined) return undefined;
  const age = Date.now() - time;
  if (age >= 0 && age <= process.uptime() * 1000) return 0n;
  if ([0, 1, 1000].some((gap) => (time + gap) % MINUTE === 0)) return undefined;
  return floorTo(BigInt(-age) + HOUR / 2n, HOUR);
}

/** The bounds that move with the clock. No range can hold them, so they are conditions on `subject`. */
export function clockConditions(
  requirements: readonly Requirement[],
  subject: Expr,
): { condition: Expr; text: string }[] {
  const { kind } = typeOf(subject);
  return requirements.flatMap((requirement) => {
    const offset = clockOffset(requirement);
    if (offset === undefined || requirement.each || (kind !== 'date' && kind !== 'timestamp')) return [];
    const isMin = requirement.name === 'minDate';
    // A date stands for the start of its day, which for today is already past.
    const whole = kind === 'date' ? floorTo(offset, DAY) + (isMin ? DAY : 0n) : offset;
    const now: Expr = { kind: 'now', type: { kind }, offset: whole, slack: 0n };
    const text = `@${isMin ? 'Min' : 'Max'}Date(now${offset < 0n ? '' : '+'}${offset / HOUR}h)`;
    return { condition: compare(subject, isMin ? '>=' : '<=', now), text };
  });
}
