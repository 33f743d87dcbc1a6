import { groupBy } from '../model/memo';
import type { Column, Table } from '../model/schema';
import type { Row } from '../model/state';
import type { Cells, Draft } from './draft';
import { ColumnTidier, type Tidying } from './tidy-column';

/** Moves rows that the solver gave one value to the nearest unused ones, wherever every case still holds. */
export function separateIncrements(
  table: Table,
  column: Column,
  rows: readonly Row[],
  settled: Draft['settled'],
  tidying: Tidying,
): void {
  const byValue = groupBy(rows, (row) => row.get(column.name));
  const used = new Set(byValue.keys());
  const tidier = new ColumnTidier(table, column, rows, tidying);
  for (const [value, sharing] of byValue) {
    if (typeof value !== 'bigint') continue;
    let [above, below, left] = [value, value, sharing.length];
    for (const row of sharing.filter((each) => !settled.has(each)).reverse()) {
      if (left === 1) break;
      while (used.has(above)) above++;
      while (used.has(below)) below--;
      const taken = [above, below].find((each) => tidier.offer(row as Cells, each));
      if (taken === undefined) continue;
      used.add(taken);
      left--;
    }
  }
}
