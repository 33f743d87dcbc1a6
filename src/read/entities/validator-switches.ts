import { z } from 'zod';

/** Turns class-validator's validators off or on: all of them, or some by name, as in `{ IsUnique: false }`. */
export type ValidatorSwitches = boolean | Readonly<Record<string, boolean>>;

/** The key in the config's `columns` whose `validators` apply to every column and input. */
export const EVERY_PROPERTY = '*';

export const switchesSchema = z.union(
  [z.boolean(), z.record(z.string(), z.boolean())],
  'Invalid input: expected true, false, or names as in { IsUnique: false }',
);

/** A decorator and its validator are spelled differently: `@IsUUID` is `isUuid`, and `@Length` is `isLength`. */
export function isSameValidator(first: string, second: string): boolean {
  const key = (name: string): string => name.toLowerCase().replace(/^@?(is)?/, '');
  return key(first) === key(second);
}

/** The last of the switches that speaks of the validator decides. */
export function isSwitchedOn(name: string, switches: readonly ValidatorSwitches[]): boolean {
  const settings = switches.flatMap((each) =>
    typeof each === 'boolean'
      ? [each]
      : Object.entries(each).flatMap(([key, on]) => (isSameValidator(key, name) ? [on] : [])),
  );
  return settings.at(-1) ?? true;
}
