import { samples } from '../../analyze/samples';
import { greatest, least, stepOf, type ValueSet } from '../../analyze/value-set';
import type { Field, Value } from '../../model/domain';
import type { Tuple } from './partial-state';
import type { Row } from '../../model/state';

/** Cells that must have the same value. */
export interface Variable {
  cells: readonly Cell[];
  /** What the sets of all its cells allow. */
  set: ValueSet;
}

/** One value of a tuple. */
export interface Cell {
  readonly tuple: Tuple;
  readonly name: string;
  readonly field: Field;
  /** Whether it is a key of its table by itself. */
  readonly isKey: boolean;
  /** It is compared with a number of rows. It stays small, since a believable value could call for thousands. */
  readonly isSize: boolean;
  /** How many generations of parents a new value may call for. */
  readonly ancestors: number;
  /** How many guards of its tableau read it. */
  readonly guards: number;
  /** Believable values, which need not be in the set. */
  readonly natural: (attempt: number) => Value;
  set: ValueSet;
  /** A row's cell is linked to the placeholders that it stands for, and they to it. */
  links: readonly Cell[];
  variable: Variable;
}

/** For an input that must match no row: far enough from the keys in use that new rows do not reach it. */
const UNUSED_NUMBER = 999_999n;

/** Adds a cell to the tuple, as a variable of its own. False if no value was found for it. */
export function addCell(
  tuple: Tuple,
  cell: Omit<Cell, 'tuple' | 'links' | 'variable'>,
  used?: Used,
): boolean {
  const variable: Variable = { cells: [], set: cell.set };
  const { name, field, set, isKey, isSize, ancestors, guards, natural } = cell;
  // A spread would make this the slowest line of the construction.
  const added = { tuple, name, field, set, isKey, isSize, ancestors, guards, natural, links: [], variable };
  variable.cells = [added];
  tuple.cells.set(name, added);
  const value = chooseValue(variable, set, used);
  if (value !== undefined) tuple.values.set(name, value);
  return value !== undefined;
}

export function valueOf({ cells: [cell] }: Variable): Value {
  const value = cell?.tuple.values.get(cell.name);
  if (value === undefined) throw new Error('A variable has no value');
  return value;
}

/** The values that a column holds. */
export interface Used {
  has(value: Value): boolean;
  keys(): Iterable<Value>;
}

/** For a column that is asked once or twice before it changes. An index would cost more. */
export function usedIn(rows: readonly Row[], column: string): Used {
  return {
    has: (value) => rows.some((row) => row.get(column) === value),
    keys: () => rows.map((row) => row.get(column) ?? null),
  };
}

function* preferredValues(cell: Cell, set: ValueSet, used: Used | undefined): Generator<Value> {
  const { domain } = set;
  const isRow = cell.tuple.table !== undefined;
  if (isRow) yield null;
  if (used && domain.kind === 'number' && !set.listed) {
    if (!isRow) yield least([domain.max, UNUSED_NUMBER]);
    yield cell.natural(0);
    yield greatest([0n, ...[...used.keys()].filter((value) => typeof value === 'bigint')]) + stepOf(domain);
  }
  yield* samples(set, cell.isSize ? () => null : cell.natural);
  yield null;
}

/** The plainest value in the set: NULL for a column, and if possible none of those `used`. Undefined if none is found. */
export function chooseValue({ cells }: Variable, set: ValueSet, used?: Used): Value | undefined {
  const cell = cells.find(({ tuple }) => tuple.table) ?? cells[0];
  let fallback: Value | undefined;
  for (const value of cell ? preferredValues(cell, set, used) : []) {
    if (!set.has(value)) continue;
    if (value === null || !used?.has(value)) return value;
    fallback ??= value;
  }
  return fallback;
}

export function cellOf({ cells }: Tuple, name: string): Cell {
  const cell = cells.get(name);
  if (!cell) throw new Error(`A tuple has no cell ${name}`);
  return cell;
}
