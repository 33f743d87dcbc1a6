import { SECOND, type Field, type Value } from '../model/domain';
import { keyOf } from '../model/evaluate/integrity';
import type { Row } from '../model/state';
import { lifeCycleOf, roleOf } from '../model/life-cycle';
import { groupBy } from '../model/memo';
import { columnOf, keysOf, tableOf, type Column, type Schema, type Table } from '../model/schema';
import { WorkBudget } from './budget';
import type { Editor } from './editor';
import { defaultOf } from '../model/defaults';
import { inputIndex } from './fill';
import { namesThePast } from './generators/times';
import { isIncrement } from './keys';
import type { FilledCase, FilledRow } from './unfilled';
import { CACHED, type Suggest } from './suggest';
import { orderTimes } from './time-order';

/**
 * The rows that one state's improvement may look at: through row filters, and by running searches for cells, for
 * increments and times, and for inputs. Using all of it took about half a second of CPU on a state of 20,000 rows.
 */
const WORK = { filters: 600_000, cells: 400_000, rows: 200_000, inputs: 300_000 };

/** What trying a cell costs besides its filters, in rows looked at. */
const CELL_OVERHEAD = 8;

/** A cell or an input is offered the suggestions at these distances from its own index. */
const OFFSETS = [0, 101, 202];

interface FilledTable {
  readonly table: Table;
  readonly rows: readonly FilledRow[];
}

/** The columns at either end of a foreign key. */
function linkedColumns(schema: Schema): Set<Column> {
  return new Set(
    [...schema.values()].flatMap((table) =>
      table.foreignKeys.flatMap((key) => [
        ...key.columns.map((name) => columnOf(table, name)),
        ...key.references.map((name) => columnOf(tableOf(schema, key.table), name)),
      ]),
    ),
  );
}

function* suggestions(suggest: Suggest, owner: string, field: Field, indexes: number[]): Generator<Value> {
  for (const index of indexes) {
    const value = suggest(owner, field, index);
    if (value !== null) yield value;
  }
}

/** Offers each solved cell its default, NULL, a past time if its name calls for one, and then suggestions. */
function improveColumn(
  { table, rows }: FilledTable,
  column: Column,
  editor: Editor,
  suggest: Suggest,
  budget: WorkBudget,
): void {
  const { dependencies, setting } = editor;
  const blank = column.nullable && column.default !== 'computed' ? null : undefined;
  const plain = column.generate
    ? []
    : [...new Set([defaultOf(column), blank])].filter((v) => v !== undefined);
  const isPast = 'step' in column.domain && namesThePast(column);
  function* candidates(index: number, solved: Value): Generator<Value> {
    yield* plain;
    if (isPast && typeof solved === 'bigint' && solved > setting.now)
      yield* dependencies.pastTimes.of(column);
    const indexes = column.generate ? [index] : OFFSETS.map((offset) => (index + offset) % CACHED);
    yield* suggestions(suggest, table.name, column, indexes);
  }
  for (const { index, solved, cells } of rows) {
    const value = solved.get(column.name);
    if (value === undefined) continue;
    if (!budget.spend(CELL_OVERHEAD + dependencies.ofColumn(column).length) || editor.isOutOfTime()) return;
    editor.setCell(table, column, cells, candidates(index, value));
  }
}

/** Moves rows that have the same value to the nearest unused ones, by multiples of `step`. */
function separate({ table, rows }: FilledTable, column: Column, step: bigint, editor: Editor): void {
  const byValue = groupBy(editor.rowsOf(table.name), (row) => row.get(column.name));
  const used = new Set(byValue.keys());
  for (const [value, sharing] of groupBy(rows, ({ cells }) => cells.get(column.name))) {
    if (typeof value !== 'bigint' || value === defaultOf(column)) continue;
    let [above, below, left] = [value, value, byValue.get(value)?.length];
    for (const { cells } of sharing.reverse()) {
      if (left === undefined || left === 1) break;
      while (used.has(above)) above += step;
      while (used.has(below)) below -= step;
      const taken = editor.setCell(table, column, cells, [above, below]);
      if (taken === undefined) continue;
      used.add(taken);
      left--;
    }
  }
}

/** Runs a generator that reads its row again, now that the row is final. A value that another row has is no use in a key. */
function regenerate(
  { table, rows }: FilledTable,
  column: Column,
  isInKey: boolean,
  editor: Editor,
  suggest: Suggest,
): void {
  const keyIn = (row: Row): Value => keyOf(table, [column.name], row);
  const used = new Set(isInKey ? editor.rowsOf(table.name).map(keyIn) : []);
  for (const { index, cells } of rows) {
    const value = suggest(table.name, column, index, cells);
    const key = keyIn(new Map([[column.name, value]]));
    const isTaken = key !== null && used.has(key);
    if (!isTaken && editor.setCell(table, column, cells, [value]) !== undefined && isInKey) used.add(key);
  }
}

function improveInputs(owner: FilledCase, editor: Editor, suggest: Suggest): void {
  if (editor.isOutOfTime()) return;
  for (const input of owner.case.inputs.filter(({ captured }) => !captured)) {
    const first = inputIndex(owner.case, input.name);
    const indexes = OFFSETS.map((offset) => first + offset);
    editor.setInput(owner, input, suggestions(suggest, '', input, indexes));
  }
}

/** Replaces the planner's arbitrary values with those that an application would have written, where all still holds. */
export function improve(
  tables: readonly FilledTable[],
  cases: readonly FilledCase[],
  schema: Schema,
  editor: Editor,
  suggest: Suggest,
): void {
  const linked = linkedColumns(schema);
  const filterBudget = new WorkBudget();
  const cellJobs: (() => void)[] = [];
  const rowJobs: (() => void)[] = [];
  for (const filled of tables) {
    const { table, rows } = filled;
    const inKeys = new Set(keysOf(table).flatMap(({ columns }) => columns));
    const isFree = (column: Column): boolean => !linked.has(column) && !inKeys.has(column.name);
    for (const column of table.columns.values()) {
      if (!rows.some(({ solved }) => solved.has(column.name))) continue;
      if (isIncrement(column)) {
        if (!linked.has(column) && !column.generate) rowJobs.push(() => separate(filled, column, 1n, editor));
      } else if (isFree(column))
        cellJobs.push(() => improveColumn(filled, column, editor, suggest, filterBudget));
    }
    const columns = [...table.columns.values()].filter((column) => !linked.has(column));
    for (const column of columns)
      if (
        roleOf(column) === 'created' &&
        column.domain.kind === 'timestamp' &&
        isFree(column) &&
        !column.generate
      )
        rowJobs.push(() => separate(filled, column, SECOND, editor));
    const cycle = lifeCycleOf(table);
    if (cycle) rowJobs.push(() => orderTimes(table, rows, cycle, isFree, editor, suggest));
    for (const column of columns.filter(({ readsRow }) => readsRow?.()))
      rowJobs.push(() => regenerate(filled, column, inKeys.has(column.name), editor, suggest));
  }
  const inputJobs = cases
    .filter(({ settled }) => !settled)
    .map((each) => () => improveInputs(each, editor, suggest));

  const run = (jobs: readonly (() => void)[], work: number, sharesForOne = 1): void => {
    editor.budget.add(work);
    jobs.forEach((job, done) => {
      for (const budget of [editor.budget, filterBudget])
        budget.divide(Math.ceil((jobs.length - done) / sharesForOne));
      job();
    });
  };
  filterBudget.add(WORK.filters);
  run(cellJobs, WORK.cells);
  run(rowJobs, WORK.rows);
  // Most cases need little, so one may take the share of ten.
  run(inputJobs, WORK.inputs, 10);
}
