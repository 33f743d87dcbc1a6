import type { Field, Plain, Value } from './domain';
import { fromPlain } from './plain';
import type { PlainRows } from './plan';
import type { Schema, Table } from './schema';

/** A column that is left out reads as NULL. */
export type Row = ReadonlyMap<string, Value>;
export type Inputs = ReadonlyMap<string, Value>;

/** Rows by table, kept tables included. Replace a table's array to change it: indexes are cached by array. */
export type State = ReadonlyMap<string, readonly Row[]>;

/** A stored value that its column or input cannot hold. */
export class MistypedValue extends Error {}

const NO_ROWS: readonly Row[] = [];

export function rowsOf(state: State, table: string): readonly Row[] {
  return state.get(table) ?? NO_ROWS;
}

/** Converts a row or a case's inputs. Throws `MistypedValue`. */
export function readValues(
  plain: Readonly<Record<string, Plain>>,
  fields: Iterable<Field>,
  now: bigint,
): Map<string, Value> {
  const values = new Map<string, Value>();
  for (const { name, domain } of fields) {
    if (!Object.hasOwn(plain, name)) continue;
    const value = fromPlain(plain[name] ?? null, domain, now);
    if (value === undefined)
      throw new MistypedValue(`${name} = ${JSON.stringify(plain[name])} is no ${domain.kind}`);
    values.set(name, value);
  }
  return values;
}

const keptRows = new WeakMap<Table, readonly Row[]>();

/** The kept rows, and nothing else. */
export function emptyState(schema: Schema): Map<string, readonly Row[]> {
  const state = new Map<string, readonly Row[]>();
  for (const table of schema.values()) {
    if (!table.kept) continue;
    const rows = keptRows.get(table) ?? table.kept.map((row) => readValues(row, table.columns.values(), 0n));
    keptRows.set(table, rows);
    state.set(table.name, rows);
  }
  return state;
}

/** Throws `MistypedValue`, also for a table or a column that the schema lacks. */
export function readState(rows: PlainRows, schema: Schema, now: bigint): State {
  const state = emptyState(schema);
  for (const [name, plain] of Object.entries(rows)) {
    const table = schema.get(name);
    if (!table || table.kept) throw new MistypedValue(`${name} is no table to write to`);
    const read = plain.map((row) => {
      const values = readValues(row, table.columns.values(), now);
      const unknown = Object.keys(row).find((column) => !values.has(column));
      if (unknown !== undefined) throw new MistypedValue(`${name} has no column ${unknown}`);
      return values;
    });
    state.set(name, read);
  }
  return state;
}

export function unlessMistyped<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof MistypedValue) return undefined;
    throw error;
  }
}
