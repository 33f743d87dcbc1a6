import { SECOND, type Field, type TimeDomain } from '../../model/domain';
import type { ValueGenerator } from './generator';
import { byName, ending, having } from './names';
import { sizeOf, within } from './numbers';

type Years = readonly [first: number, last: number];

const LATELY: Years = [2024, 2024];

const AHEAD = 'expir|until|deadline|due\\b|ends?\\b|next|renews|valid to';

const hasHappened = byName([
  [having(`${AHEAD}|schedul|plann|expect|estimat|promis|reserved|snooz|postpon`), false],
  [having('birth|born|dob\\b|last|creat|registration'), true],
  [/: (.* )?([a-z]{2,}ed|paid|sent|seen|read|sold|taken|written)( (at|on|date|time|timestamp))?$/, true],
]);

const usualYears = byName<Years>([
  [having('birth|born|dob\\b'), [1955, 2000]],
  // MySQL's TIMESTAMP ends in January 2038.
  [having(AHEAD), [2036, 2037]],
  [having('creat|insert|regist|join|start|begin|open|issue|hire|since'), [2022, 2023]],
  [ending('from|date entered|check in(?: at| on| date| time)?'), [2022, 2023]],
]);

function startOf(year: number): bigint {
  return BigInt(Date.UTC(year, 0, 1));
}

/** Whether the name says that the time has passed, as `placedAt` and `lastLogin` do and `scheduledAt` does not. */
export function namesThePast({ name }: Field): boolean {
  return hasHappened('', name) ?? false;
}

/** The years are chosen so that a row's start comes before its other times, and its expiry long after them. */
export function timeGenerators(owner: string, field: Field, domain: TimeDomain): ValueGenerator<bigint>[] {
  const [first, last] = usualYears(owner, field.name) ?? LATELY;
  const seconds = { ...domain, step: SECOND };
  const span = domain.step < SECOND && sizeOf(seconds) > 0n ? seconds : domain;
  return [within(span, { min: startOf(first), max: startOf(last + 1) - 1n }), within(span, domain)];
}
