import { DAY, type Field, type TimeDomain } from '../model/domain';
import type { LifeCycle } from '../model/life-cycle';
import { ceilTo, floorTo } from '../model/plain';
import type { Column, Table } from '../model/schema';
import type { Row } from '../model/state';
import type { Cells, Draft } from './draft';
import { defaultOf } from './fill';
import { REMEMBERED } from './suggest';
import { ColumnTidier, type Tidying } from './tidy-column';

const YEAR = 365n * DAY;

const stepOf = ({ domain }: Column): bigint => (domain as TimeDomain).step;

/** Keeps a row from being updated or deleted before it was created, unless a case or a generator wants that. */
export class TimeOrder {
  private readonly tidiers: ReadonlyMap<Column, ColumnTidier>;

  /** Only the columns in `movable` may change. Plans hold those in `relative` as distances from the clock. */
  constructor(
    private readonly table: Table,
    private readonly cycle: LifeCycle,
    private readonly rows: readonly Row[],
    movable: readonly Column[],
    private readonly relative: ReadonlySet<Field>,
    private readonly tidying: Tidying,
  ) {
    this.tidiers = new Map(movable.map((column) => [column, new ColumnTidier(table, column, rows, tidying)]));
  }

  restore(settled: Draft['settled']): void {
    for (const [index, row] of this.rows.entries()) {
      if (settled.has(row)) continue;
      for (const later of this.cycle.later) this.order(row as Cells, index, later);
    }
  }

  /** A cell that is left to the database gets the present. A literal default stands for no time in particular. */
  private timeIn(row: Row, column: Column): bigint | undefined {
    const value = row.get(column.name);
    if (value === undefined && column.default === 'computed') return this.tidying.setting.now;
    return typeof value === 'bigint' && value !== defaultOf(column) ? value : undefined;
  }

  private order(row: Cells, index: number, later: Column): void {
    const { cycle, relative, tidying } = this;
    const { created } = cycle;
    const [start, end] = [this.timeIn(row, created), this.timeIn(row, later)];
    if (start === undefined || end === undefined) return;
    const moves = (column: Column): boolean => relative.has(column) || !row.has(column.name);
    const offer = (column: Column, value: bigint): boolean =>
      this.tidiers.get(column)?.offer(row, value) ?? false;
    const earliest = later.domain.kind === 'date' ? floorTo(start, DAY) : ceilTo(start, stepOf(later));
    // A filled time that moves with the clock is taken from the creation, so that it is the same on any day.
    const follows = relative.has(later) && row.has(later.name) && !tidying.readers.isRead(later);
    if (end >= (row.has(created.name) ? earliest : start) && !follows) return;

    if (row.has(created.name) && relative.has(created) === relative.has(later) && offer(later, earliest))
      return;
    if (end >= start || relative.has(created)) return;
    const usual = tidying.streams(this.table.name, created)(index % REMEMBERED);
    if (typeof usual === 'bigint' && usual <= end && offer(created, usual)) return;
    if (offer(created, floorTo(end, moves(later) ? YEAR : stepOf(created))) || !relative.has(later)) return;
    // The creation cannot move, but the later time may fit on another side of the clock's edges.
    const recent = tidying.readers.past.timesFor(later, tidying.setting.now).filter((time) => time >= start);
    for (const time of recent) if (this.tidiers.get(later)?.offer(row, time, () => true)) return;
  }
}
