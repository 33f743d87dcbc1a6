import type { Field, Value } from '../model/domain';
import { fieldFault } from '../model/evaluate/fields';
import { brokenCheck, isCovered, uniqueFault } from '../model/evaluate/integrity';
import type { Setting } from '../model/reading';
import type { Column, Table } from '../model/schema';
import type { Row } from '../model/state';
import { put, type Cells } from './draft';
import { defaultOf } from './fill';
import type { Budget, DemandChecker } from './demand-checker';
import type { OpenCase, FieldUsage } from './field-usage';
import { REMEMBERED, type Streams } from './suggest';
import { Watch } from './watch';

export interface Tidying {
  readonly streams: Streams;
  readonly setting: Setting;
  readonly readers: FieldUsage;
  readonly checker: DemandChecker;
  /** For looking at single rows; the judge has its own, for whole searches. */
  readonly glances: Budget;
  /** Whether the field may get this value in place of the solver's. */
  readonly mayTake: (field: Field, value: Value) => boolean;
}

/** An input that is wanted equal to a cell, and is: the two can only change together. */
interface Tie {
  readonly owner: OpenCase;
  readonly name: string;
}

interface Concern {
  readonly watch: Watch;
  readonly outcome: string | undefined;
}

const SUGGESTIONS = 3;
const CELL_OVERHEAD = 8;

/** Gives plainer values to the solved cells of one column. */
export class ColumnTidier {
  private readonly watches: Watch[];
  private readonly plainest: Value[];

  constructor(
    private readonly table: Table,
    private readonly column: Column,
    private readonly rows: readonly Row[],
    private readonly tidying: Tidying,
  ) {
    this.watches = tidying.readers
      .ofColumn(column)
      .flatMap((reader) =>
        reader.demand.query.from
          .filter((source) => source.table === table.name)
          .map((source) => new Watch(reader, source, column.name, tidying.setting)),
      );
    const blank = column.nullable && column.default !== 'computed' ? null : undefined;
    const plainest = column.generate ? [] : [...new Set([defaultOf(column), blank])];
    this.plainest = plainest.filter((value) => value !== undefined);
  }

  /** False if the budget has run out. */
  tidy(row: Cells, index: number): boolean {
    if (!this.tidying.glances.spend(CELL_OVERHEAD + this.watches.length)) return false;
    const solved = row.get(this.column.name) ?? null;
    let concerns: Concern[] | undefined;
    const { readers, setting, mayTake } = this.tidying;
    const earlier: Value[] = readers.past.insteadOf(solved, this.column, setting.now);
    for (const value of this.candidates(index, earlier)) {
      if (value === solved) break;
      const allows = (field: Field): boolean => earlier.includes(value) || mayTake(field, value);
      if (!allows(this.column)) continue;
      concerns ??= this.concernsOf(row);
      const ties = this.tiesOf(concerns, solved, value, allows);
      if (ties.length > 0 && this.exchange(row, value, concerns, ties)) break;
      if (this.exchange(row, value, concerns, [])) break;
    }
    return true;
  }

  /** Gives the cell this value if the column may hold it and everything still holds, and says whether it did. */
  offer(row: Cells, value: Value, mayTake = this.tidying.mayTake): boolean {
    if (fieldFault(this.column, value) !== undefined) return false;
    const { readers } = this.tidying;
    if (!readers.isRead(this.column)) {
      put(row, this.column, value);
      return true;
    }
    if (!mayTake(this.column, value)) return false;
    const concerns = this.concernsOf(row);
    const ties = this.tiesOf(concerns, row.get(this.column.name) ?? null, value, (input) =>
      mayTake(input, value),
    );
    return (
      this.exchange(row, value, concerns, []) ||
      (ties.length > 0 && this.exchange(row, value, concerns, ties))
    );
  }

  private concernsOf(row: Row): Concern[] {
    return this.watches
      .filter((watch) => watch.concerns(row) && !this.tidying.checker.spares(watch.reader, row))
      .map((watch) => ({ watch, outcome: watch.outcome(row) }));
  }

  private *candidates(index: number, earlier: readonly Value[]): Generator<Value> {
    for (const value of this.plainest) yield value;
    yield* earlier;
    const stream = this.tidying.streams(this.table.name, this.column);
    const indexes = Array.from({ length: SUGGESTIONS }, (_, more) => (index + more * 101) % REMEMBERED);
    for (const each of this.column.generate ? [index] : indexes) {
      const value = stream(each);
      if (value !== null) yield value;
    }
  }

  private tiesOf(
    concerns: readonly Concern[],
    solved: Value,
    value: Value,
    allows: (input: Field) => boolean,
  ): Tie[] {
    const isMovable = ({ owner, name }: Tie): boolean => {
      if (owner.settled || owner.inputs.get(name) !== solved) return false;
      const input = owner.case.inputs.find((each) => each.name === name);
      if (!input || (value === null && !input.captured)) return false;
      return allows(input) && fieldFault(input, value) === undefined;
    };
    return concerns
      .flatMap(({ watch }) => watch.ties.map((name) => ({ owner: watch.reader.owner, name })))
      .filter(isMovable);
  }

  /** Gives the value to the cell and the tied inputs if everything still holds, and says whether it did. */
  private exchange(row: Cells, value: Value, concerns: readonly Concern[], ties: readonly Tie[]): boolean {
    const { table, column, rows } = this;
    const { checker, readers, setting } = this.tidying;
    const solved = row.get(column.name) ?? null;
    const exempt = table.uniques.filter((unique) => !isCovered(table, unique, row, setting));
    const assign = (each: Value): void => {
      put(row, column, each);
      for (const { owner, name } of ties) owner.inputs.set(name, each);
      checker.changed(table.name);
    };
    assign(value);
    const holds =
      !brokenCheck(table, row, setting) &&
      exempt.every(
        (unique) =>
          !isCovered(table, unique, row, setting) ||
          (checker.budget.spend(rows.length) && uniqueFault(table, unique, rows, setting) === undefined),
      ) &&
      ties.every(({ owner, name }) =>
        readers.ofInput(owner, name).every((reader) => checker.holds(reader)),
      ) &&
      concerns.every(
        ({ watch, outcome }) =>
          (outcome !== undefined && watch.outcome(row) === outcome) || checker.holds(watch.reader),
      );
    if (!holds) assign(solved);
    return holds;
  }
}
