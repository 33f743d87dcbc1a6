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

export function isSharded(): boolean {
  return readShard().total > 1;
}

/** Greedy load balancing: from the largest group down, each goes to the shard with the fewest cases so far. */
export function assignShards(groups: readonly Group[], total: number): Map<Group, number> {
  const sizes = Array.from({ length: total }, () => 0);
  const shards = new Map<Group, number>();
  for (const group of groups.toSorted((a, b) => b.cases.length - a.cases.length || a.id - b.id)) {
    const least = Math.min(...sizes);
    const shard = sizes.indexOf(least);
    sizes[shard] = least + group.cases.length;
    shards.set(group, shard);
  }
  return shards;
}

const shardsOf = memo((plan: Plan) => assignShards(plan.groups, readShard().total));

/** Whether this machine runs the group's tests. The first also runs those that have no group. */
export function isOnThisShard(plan: Plan | undefined, group: Group | undefined): boolean {
  return ((plan && group && shardsOf(plan).get(group)) ?? 0) === readShard().index;
}
