import type { Bound } from '../../../decorators/properties';
import { isDate } from './conversion';
import { attempt } from './findings';

/** One thing that a decorator or the config asks of a property's value, in class-validator's vocabulary. */
export interface Requirement {
  /** Such as `min`, `isEmail`, or our own `range`. */
  readonly name: string;
  readonly args: readonly unknown[];
  /** As users wrote it, for messages. */
  readonly text: string;
  /** It applies to each item of an array. */
  readonly each?: boolean;
  /** It applies only in some validation groups. */
  readonly grouped?: boolean;
  /** It may not apply to every object: it has groups, or a condition that does more than test for NULL. */
  readonly conditional?: boolean;
  readonly rejectsNull?: boolean;
  /** The message of its error, if it threw on a value of every type, as one does that lacks an injected service. */
  readonly alwaysThrows?: string;
  /** Runs the validator. Our own requirements have none: they must be modelled, or else are a mistake. */
  readonly passes?: (value: unknown) => boolean;
}

export function isValidator({ passes }: Requirement): boolean {
  return passes !== undefined;
}

function spell(arg: unknown): string {
  if (Object.prototype.toString.call(arg) === '[object RegExp]') return (arg as RegExp).toString();
  const json = attempt(() =>
    JSON.stringify(arg, (_, value: unknown) => (typeof value === 'bigint' ? `${value}` : value)),
  );
  return json ?? (typeof arg === 'function' ? arg.name : typeof arg);
}

/** `name` alone, or `name(…)` with its arguments as JSON and regular expressions as literals. */
export function callText(name: string, args: readonly unknown[]): string {
  const given = args.slice(0, args.findLastIndex((arg) => arg !== undefined) + 1);
  return given.length === 0 ? name : `${name}(${given.map(spell).join(', ')})`;
}

export function rangeRequirement(min: Bound | undefined, max: Bound | undefined): Requirement {
  const spelled = [min, max].map((bound) => (isDate(bound) ? bound.toJSON() : String(bound)));
  return { name: 'range', args: [min, max], text: `@Range(${spelled.join(', ')})` };
}
