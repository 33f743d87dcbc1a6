import type { Case } from '../model/case';
import type { Value } from '../model/domain';
import { fieldFault } from '../model/evaluate/fields';
import { fromPlain } from '../model/plain';
import type { Setting } from '../model/reading';
import { keysOf, type Column, type Table } from '../model/schema';
import type { Inputs, Row } from '../model/state';
import { put, type Cells, type Draft } from './draft';
import { distinctIn, isCounted, Keys } from './keys';
import { hash } from './random';
import type { FieldUsage } from './field-usage';
import { REMEMBERED, type Streams } from './suggest';
import { mapAll, unfillableColumn, unfillableInput } from './unfillable';

interface Filling {
  readonly streams: Streams;
  readonly setting: Setting;
  readonly settled: Draft['settled'];
  readonly readers: FieldUsage;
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
  { streams, readers }: Filling,
): ((index: number) => Value) | undefined {
  if (column.derived) return undefined;
  const isPartOf = ({ columns }: { columns: readonly string[] }): boolean => columns.includes(column.name);
  // The solver took such a cell for NULL.
  if (column.nullable && (table.foreignKeys.some(isPartOf) || readers.isRead(column))) return () => null;
  if (isCounted(table, column)) return keys.listingOf(column).at;
  const inKey = keysOf(table).some(isPartOf);
  if (!column.generate) {
    const literal = defaultOf(column);
    if (literal !== undefined) return () => literal;
    if (column.default === 'computed' && !inKey && !readers.isRead(column)) return undefined;
    if (column.nullable && column.default !== 'computed') return () => null;
  }
  const stream = streams(table.name, column);
  return (index) => {
    const value = stream(inKey || column.generate ? index : index % REMEMBERED);
    if (value !== null || (column.nullable && column.generate)) return value;
    throw unfillableColumn(table, column);
  };
}

/** The rows with every absent column filled. All but the settled ones are new `Cells`. */
export function fillTable(table: Table, rows: readonly Row[], filling: Filling): Row[] {
  const keys = new Keys(table, rows, filling.streams, filling.setting);
  const columns = [...table.columns.values()];
  const open = rows.flatMap((solved, index) =>
    filling.settled.has(solved) ? [] : { solved, index, row: new Map<string, Value>() },
  );
  mapAll(columns, (column) => {
    const filler = fillerOf(table, column, keys, filling);
    for (const { solved, index, row } of open) {
      const value = solved.get(column.name);
      if (value !== undefined) row.set(column.name, value);
      else if (filler) put(row, column, filler(index));
    }
  });
  const distinct = distinctIn(table);
  const keyColumns = columns.filter(({ name }) => distinct.some((key) => key.columns.includes(name)));
  const filled = [...rows];
  for (const { solved, index, row } of open) {
    const ours = keyColumns.filter(({ name }) => !solved.has(name) && (row.get(name) ?? null) !== null);
    keys.separate(row, index, ours);
    filled[index] = row;
  }
  return filled;
}

/** Goes by names, so that adding a case changes no other case's inputs. A list's items follow each other. */
export function inputIndex(each: Case, input: string): number {
  const [, list = input, item = 0] = /^(.*)\[(\d+)\]$/s.exec(input) ?? [];
  return (hash(`${each.name}\n${list}`) % 100) + Number(item);
}

export function fillInputs(each: Case, solved: Inputs, streams: Streams): Cells {
  const inputs: Cells = new Map();
  for (const input of each.inputs) {
    const known = solved.get(input.name);
    const value = known === undefined ? streams('', input)(inputIndex(each, input.name)) : known;
    if (value === null && known === undefined && !input.nullable) throw unfillableInput(each, input);
    inputs.set(input.name, value);
  }
  return inputs;
}
