import { memo } from '../../model/memo';
import type { Group, Plan } from '../../model/plan';
import { InputError } from '../../model/problem';

const VARIABLE = 'SCENARIOS_SHARD';

function readShard(): { index: number; total: number } {
  const text = process.env[VARIABLE] || '1/1';
  const [, index = 0, total = 0] = (/^\s*(\d{1,4})\s*\/\s*(\d{1,4})\s*$/.exec(text) ?? []).map(Number);
  if (index >= 1 && index <= total) return { index: index - 1, total };
  const fix = 'Give this machine and the number of machines, such as 2/3.';
  throw new InputError([{ cause: `${VARIABLE} is ${JSON.stringify(text)}.`, fix }]);
}

/** The largest group goes first, and each to the shard that has the fewest cases so far. */
export function dealGroups(groups: readonly Group[], total: number): Map<Group, number> {
  const sizes = Array.from({ length: total }, () => 0);
  const dealt = new Map<Group, number>();
  for (const group of groups.toSorted((a, b) => b.cases.length - a.cases.length || a.id - b.id)) {
    const least = Math.min(...sizes);
    const shard = sizes.indexOf(least);
    sizes[shard] = least + group.cases.length;
    dealt.set(group, shard);
  }
  return dealt;
}

const shardsOf = memo((plan: Plan) => dealGroups(plan.groups, readShard().total));

/** Whether this machine runs the group's tests. The first also runs those that have no group. */
export function isOnThisShard(plan: Plan | undefined, group: Group | undefined): boolean {
  return ((plan && group && shardsOf(plan).get(group)) ?? 0) === readShard().index;
}
