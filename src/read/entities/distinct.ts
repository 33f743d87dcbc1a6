import { groupBy } from '../../model/memo';
import { compareText } from '../../model/text';

function spelled(data: unknown): string {
  return JSON.stringify(data, (_, value: unknown) => (typeof value === 'bigint' ? `${value}n` : value));
}

/** The first item of each meaning, in an order that does not depend on where they were found. */
export function distinct<Item>(items: readonly Item[], meaningOf: (item: Item) => unknown): Item[] {
  const kinds = [...groupBy(items, (item) => spelled(meaningOf(item)))];
  return kinds.sort(([a], [b]) => compareText(a, b)).flatMap(([, alike]) => alike.slice(0, 1));
}
