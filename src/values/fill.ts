import type { Case } from '../model/case';
import { SECOND, type Value } from '../model/domain';
import { isStamped, roleOf } from '../model/life-cycle';
import { defaultOf } from '../model/defaults';
import type { Setting } from '../model/reading';
import { keysOf, type Column, type Table } from '../model/schema';
import type { Inputs, Row } from '../model/state';
import type { Dependencies } from './dependencies';
import { hash } from './generators/generator';
import { isCounted, Keys } from './keys';
import { put, type Cells, type FilledRow, type UnfilledState } from './unfilled';
import { CACHED, type Suggest } from './suggest';
import { mapAll, unfillableColumn, unfillableInput } from './unfillable';

const STAMPS = 300;

interface FillContext {
  readonly suggest: Suggest;
  readonly setting: Setting;
  readonly dependencies: Dependencies;
}

/** Rows were created in order, a second apart, in the last minutes. Those that do not fit there go back in time. */
function stampOf(index: number, now: bigint): bigint {
  return now - BigInt(index < STAMPS ? STAMPS - index : index + 1) * SECOND;
}

/** What an absent cell gets, by its row's index. Undefined if the database is left to fill the column. */
function fillerOf(
  table: Table,
  column: Column,
  keys: Keys,
  { suggest, setting, dependencies }: FillContext,
): ((index: number) => Value) | undefined {
  if (column.derived) return undefined;
  const isPartOf = ({ columns }: { columns: readonly string[] }): boolean => columns.includes(column.name);
  // The planner took such a cell for NULL.
  if (column.nullable && (table.foreignKeys.some(isPartOf) || dependencies.isRead(column))) return () => null;
  if (isCounted(table, column)) return keys.enumerationOf(column).at;
  const inKey = keysOf(table).some(isPartOf);
  if (!inKey && isStamped(column))
    return (index) => (roleOf(column) === 'created' ? stampOf(index, setting.now) : setting.now);
  if (!column.generate) {
    const literal = defaultOf(column);
    if (literal !== undefined) return () => literal;
    if (column.default === 'computed' && !inKey && !dependencies.isRead(column)) return undefined;
    if (column.nullable && column.default !== 'computed') return () => null;
  }
  return (index) => {
    const value = suggest(
      table.name,
      column,
      inKey || column.generate || roleOf(column) === 'created' ? index : index % CACHED,
    );
    if (value !== null || (column.nullable && column.generate)) return value;
    throw unfillableColumn(table, column);
  };
}

/** A copy of each row that is not settled, with every absent column filled. */
export function fillTable(
  table: Table,
  rows: readonly Row[],
  settled: UnfilledState['settled'],
  context: FillContext,
): FilledRow[] {
  const keys = new Keys(table, rows, context.suggest, context.setting);
  const filled = rows
    .map((solved, index): FilledRow => ({ index, solved, cells: new Map() }))
    .filter(({ solved }) => !settled.has(solved));
  mapAll([...table.columns.values()], (column) => {
    const filler = fillerOf(table, column, keys, context);
    for (const { index, solved, cells } of filled) {
      const value = solved.get(column.name);
      if (value !== undefined) cells.set(column.name, value);
      else if (filler) put(cells, column, filler(index));
    }
  });
  for (const row of filled) keys.separate(row);
  return filled;
}

/** Which suggestion an input gets. It depends on names alone, so a new case changes no other's. A list counts up. */
export function inputIndex(each: Case, input: string): number {
  const [, list = input, item = 0] = /^(.*)\[(\d+)\]$/s.exec(input) ?? [];
  return (hash(`${each.name}\n${list}`) % 100) + Number(item);
}

export function fillInputs(each: Case, solved: Inputs, suggest: Suggest): Cells {
  const inputs: Cells = new Map();
  for (const input of each.inputs) {
    const known = solved.get(input.name);
    const value = known === undefined ? suggest('', input, inputIndex(each, input.name)) : known;
    if (value === null && known === undefined && !input.nullable) throw unfillableInput(each, input);
    inputs.set(input.name, value);
  }
  return inputs;
}
