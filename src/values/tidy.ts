import type { Field, Value } from '../model/domain';
import { lifeCycleOf } from '../model/life-cycle';
import type { Setting } from '../model/reading';
import { keysOf, tableOf, type Column, type Schema, type Table } from '../model/schema';
import { rowsOf, type State } from '../model/state';
import type { Cells, Draft } from './draft';
import { inputIndex } from './fill';
import { separateIncrements } from './increments';
import { Budget, DemandChecker } from './demand-checker';
import { isIncrement } from './keys';
import type { OpenCase, FieldUsage } from './field-usage';
import type { Streams } from './suggest';
import { ColumnTidier, type Tidying } from './tidy-column';
import { TimeOrder } from './time-order';

/** Rows that one draft's tidying may look at: singly, and in searches for cells, for plausible rows and for inputs. */
const WORK = { glances: 600_000, cells: 400_000, rows: 200_000, inputs: 300_000 };

const INPUT_SUGGESTIONS = 3;

/** A draft that is filled. All its rows and inputs but the settled ones are ours to change. */
export interface Filled {
  readonly draft: Draft;
  readonly state: State;
  readonly cases: readonly OpenCase[];
  readonly readers: FieldUsage;
}

type Columns = ReadonlySet<Column | undefined>;

function columnsNamed(table: Table, names: readonly string[]): (Column | undefined)[] {
  return names.map((name) => table.columns.get(name));
}

/** The columns at either end of a foreign key. */
function linkedColumns(schema: Schema): Columns {
  return new Set(
    [...schema.values()].flatMap((table) =>
      table.foreignKeys.flatMap((key) => [
        ...columnsNamed(table, key.columns),
        ...columnsNamed(tableOf(schema, key.table), key.references),
      ]),
    ),
  );
}

function keyColumns(schema: Schema): Columns {
  const unique = [...schema.values()].flatMap((table) =>
    keysOf(table).flatMap(({ columns }) => columnsNamed(table, columns)),
  );
  return new Set([...unique, ...linkedColumns(schema)]);
}

function tidyCells({ draft, state }: Filled, schema: Schema, keys: Columns, tidying: Tidying): void {
  const jobs = [...draft.state].flatMap(([name, solved]) => {
    const table = tableOf(schema, name);
    if (table.kept) return [];
    const isOpen = (column: Column): boolean =>
      !keys.has(column) &&
      !isIncrement(column) &&
      solved.some((row) => row.has(column.name) && !draft.settled.has(row));
    return [...table.columns.values()].filter(isOpen).map((column) => ({ table, column, solved }));
  });
  jobs.forEach(({ table, column, solved }, done) => {
    tidying.glances.divide(jobs.length - done);
    tidying.checker.budget.divide(jobs.length - done);
    const rows = rowsOf(state, table.name);
    const tidier = new ColumnTidier(table, column, rows, tidying);
    for (const [index, row] of solved.entries()) {
      if (draft.settled.has(row) || !row.has(column.name)) continue;
      if (!tidier.tidy(rows[index] as Cells, index)) break;
    }
  });
}

/** Makes rows such as the application would have written: with increments apart, and times in order. */
function makePlausible(
  { draft, state }: Filled,
  schema: Schema,
  keys: Columns,
  leave: ReadonlySet<Field>,
  tidying: Tidying,
): void {
  const linked = linkedColumns(schema);
  const jobs = [...state].flatMap(([name, rows]) => {
    const table = tableOf(schema, name);
    if (table.kept) return [];
    const movable = [...table.columns.values()].filter((column) => !linked.has(column) && !column.generate);
    const cycle = lifeCycleOf(table);
    const times = [cycle?.created, ...(cycle?.later ?? [])];
    const freeTimes = movable.filter((column) => times.includes(column) && !keys.has(column));
    return [
      ...movable
        .filter(isIncrement)
        .map((column) => () => separateIncrements(table, column, rows, draft.settled, tidying)),
      ...(cycle
        ? [() => new TimeOrder(table, cycle, rows, freeTimes, leave, tidying).restore(draft.settled)]
        : []),
    ];
  });
  jobs.forEach((job, done) => {
    tidying.checker.budget.divide(jobs.length - done);
    job();
  });
}

/** An input never becomes NULL: TypeORM drops or refuses a condition on one. */
function tidyInputs(owner: OpenCase, { streams, readers, checker, mayTake }: Tidying): void {
  for (const input of owner.case.inputs.filter(({ captured }) => !captured)) {
    const solved = owner.inputs.get(input.name) ?? null;
    const demands = readers.ofInput(owner, input.name);
    for (let more = 0; more < INPUT_SUGGESTIONS; more++) {
      const value = streams('', input)(inputIndex(owner.case, input.name) + more * 101);
      if (value === solved) break;
      if (value === null || !mayTake(input, value)) continue;
      owner.inputs.set(input.name, value);
      if (demands.every((reader) => checker.holds(reader))) break;
      owner.inputs.set(input.name, solved);
    }
  }
}

/** Exchanges the solver's arbitrary values for plainer or more believable ones, wherever all still holds. */
export function tidy(
  filled: Filled,
  schema: Schema,
  setting: Setting,
  streams: Streams,
  leave: ReadonlySet<Field>,
): void {
  const { state, cases, readers } = filled;
  // Databases differ on the letter case and the length of text that is not ASCII.
  const mayTake = (field: Field, value: Value): boolean =>
    value === null ||
    !(leave.has(field) || readers.delicate.has(field) || (typeof value === 'string' && /[^ -~]/.test(value)));
  const checker = new DemandChecker(state, setting, new Budget(WORK.cells));
  const tidying = { streams, setting, readers, checker, glances: new Budget(WORK.glances), mayTake };
  const keys = keyColumns(schema);
  tidyCells(filled, schema, keys, tidying);

  checker.budget.add(WORK.rows);
  makePlausible(filled, schema, keys, leave, tidying);

  checker.budget.add(WORK.inputs);
  const open = cases.filter(({ settled }) => !settled);
  open.forEach((owner, done) => {
    // Most cases need little, so one may take the share of ten.
    checker.budget.divide(Math.ceil((open.length - done) / 10));
    tidyInputs(owner, tidying);
  });
}
