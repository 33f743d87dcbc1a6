import { SECOND, type Field, type TimeDomain } from '../model/domain';
import type { ValueGenerator } from './rng';
import { byName, ending, having, type NameTable } from './names';
import { sizeOf, within } from './numbers';

type Years = readonly [first: number, last: number];

const LATELY: Years = [2024, 2024];

const AHEAD = 'expir|until|deadline|due\\b|ends?\\b|next|renews|valid to';
const INTENDED = having(`${AHEAD}|schedul|plann|expect|estimat|promis|reserved|snooz|postpon`);
const HAPPENED = [
  having('birth|born|dob\\b|last|creat|registration'),
  /: (.* )?([a-z]{2,}ed|paid|sent|seen|read|sold|taken|written)( (at|on|date|time|timestamp))?$/,
];

const YEARS: NameTable<Years> = [
  [having('birth|born|dob\\b'), [1955, 2000]],
  // MySQL's TIMESTAMP ends in January 2038.
  [having(AHEAD), [2036, 2037]],
  [having('creat|insert|regist|join|start|begin|open|issue|hire|since'), [2022, 2023]],
  [ending('from|date entered|check in(?: at| on| date| time)?'), [2022, 2023]],
];

function startOf(year: number): bigint {
  return BigInt(Date.UTC(year, 0, 1));
}

/** As `placedAt` and `lastLogin` do, and `scheduledAt` does not. */
export function namesThePast({ name }: Field): boolean {
  const table: NameTable<boolean> = [[INTENDED, false], ...HAPPENED.map((each) => [each, true] as const)];
  return byName(table, '', name) ?? false;
}

/** Best first. Whatever begins does so before whatever else happens, and expires long after. */
export function timeGenerators(owner: string, field: Field, domain: TimeDomain): ValueGenerator<bigint>[] {
  const [first, last] = byName(YEARS, owner, field.name) ?? LATELY;
  const seconds = { ...domain, step: SECOND };
  const span = domain.step < SECOND && sizeOf(seconds) > 0n ? seconds : domain;
  return [within(span, { min: startOf(first), max: startOf(last + 1) - 1n }), within(span, domain)];
}
