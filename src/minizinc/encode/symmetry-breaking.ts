import type { Value } from '../../model/domain';
import { isKeyColumn, isReferring, type Table } from '../../model/schema';
import type { EncodedCell } from './cells';
import type { EncodingContext } from './context';

/** What is known of a slot before the search. */
export interface SlotPreset {
  /** Keys that take a value of their own in each slot. */
  readonly keys: ReadonlyMap<string, EncodedCell>;
  /** Whether conditions name its key. */
  readonly named: boolean;
}

/**
 * Pre-assigns keys to a table's slots, to break symmetry. There are at least `count` slots: first one for each key that
 * conditions name or that other rows refer to, then the rest.
 */
export function presetSlots(
  encoding: EncodingContext,
  table: Table,
  count: number,
  referenced: (column: string) => Value[],
): SlotPreset[] {
  const keys = new Map<string, EncodedCell[]>();
  let [named, total] = [0, count];
  for (const name of count > 0 ? encoding.context.solvedColumns(table.name) : []) {
    if (!isKeyColumn(table, name) || isReferring(table, name)) continue;
    const member = encoding.members.column(table.name, name);
    const fixed = encoding.cellsOf(member).fixedKeys(member, referenced(name));
    // Values that conditions name for a second key could be needed in any row.
    if (!fixed || (keys.size > 0 && (fixed.named.length > 0 || fixed.others.length < total))) continue;
    if (keys.size === 0) [named, total] = [fixed.named.length, fixed.named.length + fixed.others.length];
    keys.set(name, [...fixed.named, ...fixed.others]);
  }
  return Array.from({ length: total }, (_, at) => {
    const own = [...keys].flatMap(([name, cells]) => (cells[at] ? [[name, cells[at]] as const] : []));
    return { keys: new Map(own), named: at < named };
  });
}
