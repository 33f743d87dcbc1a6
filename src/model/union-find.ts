import { groupBy } from './memo';

/** Items in groups that can only merge. Groups, and the items in them, keep the order of first mention. */
export class UnionFind<Item> {
  private readonly parents = new Map<Item, Item>();

  join(items: Iterable<Item>): void {
    let first: Item | undefined;
    for (const item of items) {
      if (!this.parents.has(item)) this.parents.set(item, item);
      first ??= this.leaderOf(item);
      this.parents.set(this.leaderOf(item), first);
    }
  }

  leaderOf(item: Item): Item {
    let leader = item;
    for (
      let parent = this.parents.get(leader);
      parent !== undefined && parent !== leader;
      parent = this.parents.get(leader)
    ) {
      this.parents.set(leader, this.parents.get(parent) ?? parent);
      leader = parent;
    }
    return leader;
  }

  groups(): Item[][] {
    return [...groupBy(this.parents.keys(), (item) => this.leaderOf(item)).values()];
  }
}

/** Groups items that share a key, directly or through other items. An item with no key is alone. */
export function connected<Item extends object>(
  items: readonly Item[],
  keysOf: (item: Item) => Iterable<string>,
): Item[][] {
  const unionFind = new UnionFind<Item | string>();
  for (const item of items) unionFind.join([item, ...keysOf(item)]);
  return [...groupBy(items, (item) => unionFind.leaderOf(item)).values()];
}
