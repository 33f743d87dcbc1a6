import { BYTES } from '../../model/bytes';
import type { Value } from '../../model/domain';
import { nodes } from '../../model/expression';
import type { Member } from './classes';
import { allows, isLinked, valuesPerKind, type ListedDomain, type DomainRequest } from './candidates';

/** After this many suggestions in a row that are taken or do not fit, a column is taken to have no more. */
const PATIENCE = 200;

/** Far above the indexes of the listed values, which filled rows also use. */
const FIRST_SPARE = 100_000;

const holds = ({ field }: Member, value: string): boolean => allows(field, value, false);

/**
 * The values for a class of opaque columns and inputs: those that conditions and given rows name, and others.
 * They are only tested for equality, so the unnamed values of any solution can be exchanged, one for one, for
 * others that every member may hold. With enough of those, the list loses no solution.
 */
export function opaqueDomain(request: DomainRequest): ListedDomain {
  const { members, atoms, context } = request;
  const constants = atoms.flatMap((atom) => nodes(atom)).filter((node) => node.kind === 'constant');
  const named: Value[] = [
    ...constants.map(({ value }) => value),
    ...members.flatMap(({ field, given }) => [...(field.oneOf ?? []), ...(isLinked(request) ? given : [])]),
  ];
  const taken = new Set(named.filter((value) => typeof value === 'string'));
  const listed = [...taken];
  const takers = members.filter(({ cells, field }) => cells > 0 && !field.oneOf);

  function* unused(member: Member, first: number, used: Set<string>): Generator<string, void> {
    for (let [index, misses] = [first, 0]; misses < PATIENCE; index++, misses++) {
      const value = context.suggest(member.owner, member.field, index);
      if (typeof value !== 'string' || used.has(value) || !holds(member, value)) continue;
      used.add(value);
      misses = 0;
      yield value;
    }
  }

  const wanted = valuesPerKind(request);
  const chosen: string[] = [];
  // Keys first, so that a key's values are its own column's.
  for (const member of takers.toSorted((a, b) => Number(b.isKey) - Number(a.isKey))) {
    const source = unused(member, 0, taken);
    for (let have = chosen.filter((value) => holds(member, value)).length; have < wanted; have++) {
      const { value } = source.next();
      if (value === undefined) break;
      chosen.push(value);
    }
  }
  const common = chosen.filter((value) => takers.every((member) => holds(member, value)));
  return {
    kind: 'listed',
    type: members[0]?.field.domain ?? BYTES,
    values: [...chosen, ...listed],
    spares(member) {
      const more = (): Generator<string, void> => unused(member, FIRST_SPARE, new Set(taken));
      const { value } = more().next();
      return value === undefined ? [] : [{ value, more }];
    },
    complete: takers.length === 0 || common.length >= wanted,
  };
}
