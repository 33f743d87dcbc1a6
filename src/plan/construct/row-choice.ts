import type { Interval } from '../../analyze/value-set';
import { indexOn } from '../../model/evaluate/hits';
import { lifeCycleOf } from '../../model/life-cycle';
import type { Column } from '../../model/schema';
import { rowsOf, type Row } from '../../model/state';
import type { TableauRow } from '../presolve/tableau';
import type { PartialState, Tuple } from './partial-state';
import { cellOf, valueOf, type Variable } from './variables';

/** The existing rows to try, where a new row is an alternative. */
const MOST_CANDIDATES = 8;

type Wanted = readonly (readonly [column: string, variable: Variable])[];

/** What it takes for a row to serve: the cells that get another value, and those that lose some of their freedom. */
interface Fit {
  readonly row: Row;
  /** 1 if the row would have to be updated or deleted before it was created. */
  readonly backwards: number;
  readonly changed: number;
  readonly narrowed: number;
}

function runsBackwards(row: Tuple, wanted: Wanted): boolean {
  const lifeCycle = row.table && lifeCycleOf(row.table);
  if (!lifeCycle) return false;
  const spanOf = ({ name }: Column): Interval | undefined => {
    const own = row.cells.get(name)?.variable.set;
    const asked = wanted.find(([column]) => column === name)?.[1].set;
    return (own && asked ? own.intersect(asked) : own)?.span;
  };
  const created = spanOf(lifeCycle.created);
  return !!created && lifeCycle.later.some((column) => (spanOf(column)?.max ?? created.min) < created.min);
}

function fitOf(row: Tuple, wanted: Wanted): Fit | undefined {
  let [changed, narrowed] = [0, 0];
  for (const [column, variable] of wanted) {
    const own = cellOf(row, column).variable;
    if (own === variable) continue;
    const [value, isLinked] = [valueOf(own), variable.cells.length > 1];
    const staysAsItIs = isLinked ? value === valueOf(variable) : variable.set.has(value);
    if (!staysAsItIs && own.set.intersect(variable.set).isEmpty) return undefined;
    if (!staysAsItIs) changed++;
    if (isLinked || !own.set.isWithin(variable.set)) narrowed++;
  }
  return { row: row.values, backwards: Number(runsBackwards(row, wanted)), changed, narrowed };
}

function* constantRows(rows: readonly Row[], wanted: Wanted): Generator<Row> {
  const [column, known] = wanted.find(([, { set }]) => set.only !== undefined) ?? [];
  const found = column !== undefined && known ? (indexOn(rows, column).get(valueOf(known)) ?? []) : rows;
  for (const row of found) if (wanted.every(([name, { set }]) => set.has(row.get(name) ?? null))) yield row;
}

/** The rows of a state that could stand for a row of a tableau, those that leave the most freedom first. */
export function* rankRows(
  { table, cells }: TableauRow,
  placeholders: Tuple,
  state: PartialState,
  isExcluded: (row: Row) => boolean,
  canAdd: boolean,
): Generator<Row> {
  const wanted: Wanted = Array.from(cells, ([column, { name }]) => [
    column,
    cellOf(placeholders, name).variable,
  ]);
  // A value that is already some row's key can be no other row's.
  const keyed = wanted
    .flatMap(([column, variable]) => variable.cells.filter((cell) => cell.isKey && cell.name === column))
    .find(({ tuple }) => tuple.table === table);
  if (keyed) return yield* [keyed.tuple.values].filter((row) => !isExcluded(row));

  let left = canAdd ? MOST_CANDIDATES : Infinity;
  const constants = rowsOf(state.base, table.name);
  for (const row of constantRows(constants, wanted)) {
    if (isExcluded(row)) continue;
    if (left-- === 0) break;
    yield row;
  }
  const fits = rowsOf(state.rows, table.name)
    .slice(constants.length)
    .flatMap((row) => {
      const tuple = state.tuples.get(row);
      return (tuple && !isExcluded(row) && fitOf(tuple, wanted)) || [];
    })
    .sort((a, b) => a.backwards - b.backwards || a.changed - b.changed || a.narrowed - b.narrowed);
  for (const { row } of canAdd ? fits.slice(0, MOST_CANDIDATES) : fits) yield row;
}
