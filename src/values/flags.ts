import type { Field } from '../model/domain';
import type { ValueGenerator } from './rng';
import { byName, ending, type NameTable } from './names';

/** What a row in good standing has. A name with `not` or `never` in it says the opposite, and is left out. */
const USUAL: NameTable<bigint | undefined> = [
  [/: (.* )?(not|non|never|no) /, undefined],
  [ending('deleted|removed|archived|banned|blocked|locked|disabled|suspended|revoked|expired|inactive'), 0n],
  [ending('active|enabled|verified|confirmed|visible|valid|available'), 1n],
];

/** Best first. A flag whose name says nothing alternates. */
export function flagGenerators(owner: string, field: Field): ValueGenerator<bigint>[] {
  const usual = byName(USUAL, owner, field.name);
  const first = (index: number): bigint => usual ?? BigInt(index % 2);
  return [(_, index) => first(index), (_, index) => 1n - first(index)];
}
