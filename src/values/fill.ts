import type { Case } from '../model/case';
import type { Value } from '../model/domain';
import { fieldFault } from '../model/evaluate/fields';
import { fromPlain } from '../model/plain';
import type { Setting } from '../model/reading';
import { keysOf, type Column, type Table } from '../model/schema';
import type { Inputs, Row } from '../model/state';
import { put, type Cells, type Draft } from './draft';
import { isCounted, Keys } from './keys';
import { hash } from './random';
import { REMEMBERED, type Streams } from './suggest';
import { unfillableColumn, unfillableInput } from './unfillable';

export interface Filling {
  readonly streams: Streams;
  readonly setting: Setting;
  readonly settled: Draft['settled'];
  /** Whether a case, a check or a partial unique reads the column. */
  readonly isRead: (table: Table, column: Column) => boolean;
}

/** The column's literal default, unless its own rules forbid that. */
export function defaultOf(column: Column): Value | undefined {
  const value =
    typeof column.default === 'object' ? fromPlain(column.default.value, column.domain) : undefined;
  return value !== undefined && fieldFault(column, value) === undefined ? value : undefined;
}

/** What an absent cell gets, by its row's index. Undefined if the database is left to fill the column. */
function fillerOf(
  table: Table,
  column: Column,
  keys: Keys,
  { streams, isRead }: Filling,
): ((index: number) => Value) | undefined {
  if (column.derived) return undefined;
  const isPartOf = ({ columns }: { columns: readonly string[] }): boolean => columns.includes(column.name);
  // The solver took such a cell for NULL.
  if (column.nullable && (table.foreignKeys.some(isPartOf) || isRead(table, column))) return () => null;
  if (isCounted(table, column)) return keys.listingOf(column).at;
  const inKey = keysOf(table).some(isPartOf);
  if (!column.generate) {
    const literal = defaultOf(column);
    if (literal !== undefined) return () => literal;
    if (column.default === 'computed' && !inKey && !isRead(table, column)) return undefined;
    if (column.nullable && column.default !== 'computed') return () => null;
  }
  const stream = streams(table.name, column);
  return (index) => {
    const value = stream.at(inKey || column.generate ? index : index % REMEMBERED);
    if (value !== null) return value;
    const fault = stream.fault?.(index);
    if (column.nullable && fault === undefined) return null;
    throw unfillableColumn(table, column, fault);
  };
}

/** The rows with every absent column filled. All but the settled ones are new `Cells`. */
export function fillTable(table: Table, rows: readonly Row[], filling: Filling): Row[] {
  const keys = new Keys(table, rows, filling.streams, filling.setting);
  const columns = [...table.columns.values()].map((column) => ({
    column,
    filler: fillerOf(table, column, keys, filling),
  }));
  return rows.map((solved, index) => {
    if (filling.settled.has(solved)) return solved;
    const row: Cells = new Map();
    const filled: Column[] = [];
    for (const { column, filler } of columns) {
      const value = solved.get(column.name);
      if (value !== undefined) row.set(column.name, value);
      else if (filler) {
        const made = filler(index);
        put(row, column, made);
        if (made !== null) filled.push(column);
      }
    }
    keys.separate(row, index, filled);
    return row;
  });
}

/** Goes by names, so that adding a case changes no other case's inputs. */
export function inputIndex(each: Case, input: string): number {
  return hash(`${each.name}\n${input}`) % 100;
}

export function fillInputs(each: Case, solved: Inputs, streams: Streams): Cells {
  const inputs: Cells = new Map();
  for (const input of each.inputs) {
    const known = solved.get(input.name);
    const value = known === undefined ? streams('', input).at(inputIndex(each, input.name)) : known;
    if (value === null && known === undefined && !input.nullable) throw unfillableInput(each, input);
    inputs.set(input.name, value);
  }
  return inputs;
}
