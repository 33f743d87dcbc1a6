import type { Field } from '../../model/domain';
import type { ValueGenerator } from './generator';
import { byName, ending } from './names';

/** The flags of an active, undeleted row. A name with `not` or `never` in it may mean the opposite, so it gets none. */
const usualFlag = byName<bigint | undefined>([
  [/: (.* )?(not|non|never|no) /, undefined],
  [ending('deleted|removed|archived|banned|blocked|locked|disabled|suspended|revoked|expired|inactive'), 0n],
  [ending('active|enabled|verified|confirmed|visible|valid|available'), 1n],
]);

/** A flag whose name says nothing alternates. */
export function flagGenerators(owner: string, field: Field): ValueGenerator<bigint>[] {
  const usual = usualFlag(owner, field.name);
  const first = (index: number): bigint => usual ?? BigInt(index % 2);
  return [(_, index) => first(index), (_, index) => 1n - first(index)];
}
