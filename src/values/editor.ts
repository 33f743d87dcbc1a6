import { isNested, sourcesOf, type Input } from '../model/case';
import { SECOND, type Field, type Value } from '../model/domain';
import { fieldFault } from '../model/evaluate/fields';
import { brokenCheck, isCovered, uniqueFault } from '../model/evaluate/integrity';
import { demandHolds } from '../model/evaluate/steps';
import { entry } from '../model/memo';
import type { Setting } from '../model/reading';
import type { Column, Table } from '../model/schema';
import { rowsOf, type Row, type State } from '../model/state';
import { WorkBudget } from './budget';
import type { CaseDemand, Dependencies } from './dependencies';
import { put, type Cells, type FilledCase } from './unfilled';
import { RowFilter } from './row-filter';

/** A filter whose search a cell can affect, and whether the cell's row passes it before any change. */
interface Affected {
  readonly filter: RowFilter;
  readonly before: readonly boolean[];
}

interface CaseInput {
  readonly owner: FilledCase;
  readonly input: Input;
}

/** How far a time that follows the clock may move, so that rows differ in it. */
const NUDGE = 600n * SECOND;

/** What starting on a table costs a search, in rows looked at. */
const SEARCH_OVERHEAD = 10;

/** Changes the cells and inputs of a valid state in place, and refuses any change that would break it or a case. */
export class Editor {
  /** Pays for running searches. A change that it cannot pay for is refused. */
  readonly budget = new WorkBudget();
  /** Tables whose rows changed since the evaluator last saw them. It caches indexes by array, so they need a new one. */
  private readonly changed = new Set<string>();
  private readonly filters = new Map<Column, RowFilter[]>();

  constructor(
    private readonly state: Map<string, readonly Row[]>,
    readonly setting: Setting,
    readonly dependencies: Dependencies,
    readonly pinned: ReadonlySet<Field>,
    readonly isOutOfTime: () => boolean,
  ) {}

  /** All of a table's rows, the settled ones too. */
  rowsOf(table: string): readonly Row[] {
    if (this.changed.delete(table)) this.state.set(table, [...rowsOf(this.state, table)]);
    return rowsOf(this.state, table);
  }

  result(): State {
    return new Map([...this.state.keys()].map((table) => [table, this.rowsOf(table)]));
  }

  /**
   * Gives the cell the first of the values that breaks nothing, and returns that. Inputs that are meant to equal the
   * cell change with it. The column must be in no key, unless no other row has any of the values.
   */
  setCell(table: Table, column: Column, row: Cells, values: Iterable<Value>): Value | undefined {
    const old = row.get(column.name) ?? null;
    let affected: Affected[] | undefined;
    for (const value of values) {
      if (value === old) return value;
      if (fieldFault(column, value) !== undefined) continue;
      if (this.dependencies.isRead(column) && !this.mayTake(column, value, old)) continue;
      affected ??= this.filtersOf(table, column)
        .filter((filter) => !filter.excludes(row))
        .map((filter) => ({ filter, before: filter.passes(row) }));
      const equal = affected.flatMap(({ filter }) => this.inputsThatFollow(filter, old, value));
      if (equal.length > 0 && this.tryCell(table, column, row, value, affected, equal)) return value;
      if (this.tryCell(table, column, row, value, affected, [])) return value;
    }
    return undefined;
  }

  /** Gives the input the first of the values that breaks nothing. */
  setInput(owner: FilledCase, input: Input, values: Iterable<Value>): void {
    const old = owner.inputs.get(input.name) ?? null;
    for (const value of values) {
      if (value === old) return;
      if (!this.mayTake(input, value)) continue;
      owner.inputs.set(input.name, value);
      if (this.dependencies.ofInput(owner, input).every((dependent) => this.holds(dependent))) return;
      owner.inputs.set(input.name, old);
    }
  }

  /** Whether the evaluator's word on this value is enough. Databases differ on the case and length of non-ASCII text. */
  private mayTake(field: Field, value: Value, old: Value = null): boolean {
    if (value === null) return true;
    const { unportable, pastTimes } = this.dependencies;
    if (unportable.has(field)) return false;
    if (this.pinned.has(field)) {
      if (typeof value !== 'bigint') return false;
      const isNudge =
        typeof old === 'bigint' &&
        field.domain.kind === 'timestamp' &&
        value - old <= NUDGE &&
        old - value <= NUDGE;
      return isNudge || pastTimes.of(field).includes(value);
    }
    return typeof value !== 'string' || !/[^ -~]/.test(value);
  }

  private filtersOf(table: Table, column: Column): RowFilter[] {
    return entry(this.filters, column, () =>
      this.dependencies.ofColumn(column).flatMap((dependent) => {
        const { demand } = dependent;
        if (demand.kind !== 'search' || isNested(demand)) return [];
        return demand.query.from
          .filter((source) => source.table === table.name)
          .map((source) => new RowFilter(dependent, demand, source, column.name, this.setting));
      }),
    );
  }

  /** Only a captured input may become NULL: TypeORM drops or refuses a condition on one. */
  private inputsThatFollow(filter: RowFilter, old: Value, value: Value): CaseInput[] {
    const { owner } = filter.dependent;
    if (owner.settled) return [];
    return owner.case.inputs
      .filter(({ name }) => owner.inputs.get(name) === old && filter.equalInputs().includes(name))
      .filter((input) => value !== null || input.captured)
      .filter((input) => this.mayTake(input, value) && fieldFault(input, value) === undefined)
      .map((input) => ({ owner, input }));
  }

  private tryCell(
    table: Table,
    column: Column,
    row: Cells,
    value: Value,
    affected: readonly Affected[],
    inputs: readonly CaseInput[],
  ): boolean {
    const { setting } = this;
    const old = row.get(column.name) ?? null;
    const exempt = table.uniques.filter((unique) => !isCovered(table, unique, row, setting));
    const assign = (each: Value): void => {
      put(row, column, each);
      for (const { owner, input } of inputs) owner.inputs.set(input.name, each);
      this.changed.add(table.name);
    };
    assign(value);
    // The filters cannot judge a nested step, nor a search whose inputs have changed too.
    const toRun = new Set([
      ...inputs.flatMap(({ owner, input }) => this.dependencies.ofInput(owner, input)),
      ...this.dependencies.nestedOf(column),
    ]);
    const isValid =
      affected.every(({ filter, before }) => {
        const verdict = toRun.has(filter.dependent)
          ? undefined
          : filter.stillHolds(before, filter.passes(row));
        if (verdict === undefined) toRun.add(filter.dependent);
        return verdict !== false;
      }) &&
      !brokenCheck(table, row, setting) &&
      exempt.every(
        (unique) =>
          !isCovered(table, unique, row, setting) ||
          (this.pay([table.name]) && !uniqueFault(table, unique, this.rowsOf(table.name), setting)),
      ) &&
      [...toRun].every((dependent) => this.holds(dependent));
    if (!isValid) assign(old);
    return isValid;
  }

  private holds({ demand, owner }: CaseDemand): boolean {
    const tables = Array.from(sourcesOf(demand).values(), ({ table }) => table);
    if (!this.pay(tables)) return false;
    for (const table of tables) this.rowsOf(table);
    return demandHolds(demand, this.state, owner.inputs, this.setting);
  }

  /** Pays for one pass over these tables, if the budget and the time limit allow. */
  private pay(tables: readonly string[]): boolean {
    const cost = tables.reduce((sum, table) => sum + SEARCH_OVERHEAD + rowsOf(this.state, table).length, 0);
    return this.budget.spend(cost) && !this.isOutOfTime();
  }
}
