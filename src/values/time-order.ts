import { DAY, type TimeDomain, type Value } from '../model/domain';
import { isStamped, type LifeCycle } from '../model/life-cycle';
import { ceilTo, floorTo } from '../model/plain';
import type { Column, Table } from '../model/schema';
import type { Row } from '../model/state';
import type { Editor } from './editor';
import { defaultOf } from '../model/defaults';
import type { FilledRow } from './unfilled';
import { CACHED, type Suggest } from './suggest';

const YEAR = 365n * DAY;

const stepOf = ({ domain }: Column): bigint => (domain as TimeDomain).step;

/** A cell that is left to the database gets the present. A literal default stands for no time in particular. */
function timeIn(row: Row, column: Column, now: bigint): bigint | undefined {
  const value = row.get(column.name);
  if (value === undefined && column.default === 'computed') return now;
  return typeof value === 'bigint' && value !== defaultOf(column) ? value : undefined;
}

/**
 * Keeps rows from being updated or deleted before they were created, unless a case or a generator wants that. A plan
 * stores pinned times relative to the clock and others as dates, so one kind is never copied to the other.
 */
export function orderTimes(
  table: Table,
  rows: readonly FilledRow[],
  { created, later: laterColumns }: LifeCycle,
  isFree: (column: Column) => boolean,
  editor: Editor,
  suggest: Suggest,
): void {
  const { setting, pinned: relative, dependencies } = editor;
  for (const { index, solved, cells } of rows) {
    // A stamp follows the clock, as the database's own would.
    const isDated = (column: Column): boolean =>
      cells.has(column.name) && (solved.has(column.name) || !isStamped(column));
    const set = (column: Column, ...values: Value[]): boolean =>
      isFree(column) && !column.generate && editor.setCell(table, column, cells, values) !== undefined;
    for (const later of laterColumns) {
      const [start, end] = [timeIn(cells, created, setting.now), timeIn(cells, later, setting.now)];
      if (start === undefined || end === undefined) continue;
      const [hasStart, hasEnd] = [isDated(created), isDated(later)];
      const earliest = later.domain.kind === 'date' ? floorTo(start, DAY) : ceilTo(start, stepOf(later));
      // A relative time that was only filled in is copied from the creation, or its offset would depend on today's date.
      const mustCopy = relative.has(later) && hasEnd && !dependencies.isRead(later);
      if (end >= (hasStart ? earliest : start) && !mustCopy) continue;

      // First move the later time up to the creation.
      if (hasStart && relative.has(created) === relative.has(later) && set(later, earliest)) continue;
      if (end >= start || relative.has(created)) continue;

      // Then move the creation back. Rounding to a year keeps it from changing daily with a time that follows the clock.
      const usual = suggest(table.name, created, index % CACHED);
      if (typeof usual === 'bigint' && usual <= end && set(created, usual)) continue;
      if (set(created, floorTo(end, relative.has(later) || !hasEnd ? YEAR : stepOf(created)))) continue;

      // Last, try the later time between other thresholds.
      if (relative.has(later))
        set(later, ...dependencies.pastTimes.of(later).filter((time) => time >= start));
    }
  }
}
