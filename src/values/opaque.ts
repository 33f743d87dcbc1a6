import type { Field, OpaqueDomain, Plain } from '../model/domain';
import type { Maker } from './dice';
import * as formats from './formats';
import { word } from './text-by-name';

const BY_TYPE: readonly (readonly [RegExp, readonly Maker<Plain>[]])[] = [
  [/\[\]$|array|^set$/, [() => [], (dice, index) => [word(dice, index)]]],
  [/json/, [(dice, index) => ({ note: word(dice, index) })]],
  [/^time/, [(dice, index) => `${formats.timeOfDay(dice, index)}:00`]],
];

/** Best first, and none for a type that we know nothing of. */
export function opaqueMakers(_field: Field, { type }: OpaqueDomain): Maker<string>[] {
  const makers = BY_TYPE.find(([pattern]) => pattern.test(type))?.[1] ?? [];
  return makers.map((make) => (dice, index) => JSON.stringify(make(dice, index)));
}
