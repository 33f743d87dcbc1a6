import type { Answer } from './oracle';

/** Items that are proved to conflict. Without any one of them the rest are possible, unless it is `doubtful`. */
export interface Core<Item> {
  readonly items: readonly Item[];
  readonly doubtful: readonly Item[];
}

/** How many parts of a set are left out, one at a time, in a round. */
const PARTS = 12;

function split<Item>(items: readonly Item[], parts: number): Item[][] {
  const size = Math.ceil(items.length / parts);
  return items.flatMap((_, at) => (at % size === 0 ? [items.slice(at, at + size)] : []));
}

/**
 * Shrinks a set that is proved to conflict, preferring to keep its first items. A round asks many questions at
 * once, so that a set with one conflict in it takes two rounds for each twelvefold cut.
 */
export async function shrink<Item>(
  conflicting: readonly Item[],
  test: (items: readonly Item[]) => Promise<Answer>,
): Promise<Core<Item>> {
  let items = conflicting;
  const needed = new Set<Item>();
  const without = (parts: readonly Item[][]): Item[] => {
    const gone = new Set(parts.flat());
    return items.filter((item) => !gone.has(item));
  };

  for (let most = PARTS; ;) {
    const open = items.filter((item) => !needed.has(item));
    const parts = split(open, open.length <= 2 * most ? open.length : most);
    const answers = await Promise.all(parts.map((part) => test(without([part]))));
    parts.forEach((part, at) => {
      if (part.length === 1 && answers[at] === 'possible') for (const item of part) needed.add(item);
    });
    const spare = parts.filter((_, at) => answers[at] === 'conflict');
    if (spare.length === 0 && parts.length === open.length)
      return { items, doubtful: items.filter((item) => !needed.has(item)) };
    if (spare.length === 0) {
      most *= 2;
      continue;
    }
    // Each spare part can go, but perhaps not all of them together. The last alone is known to.
    const cuts = spare.map((_, at) => without(spare.slice(at)));
    const results = await Promise.all(cuts.slice(0, -1).map(test));
    items = cuts.find((_, at) => (results[at] ?? 'conflict') === 'conflict') ?? items;
  }
}
