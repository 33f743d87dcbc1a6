import type { Field, Plain, Value } from './domain';
import { fromPlain } from './plain';
import type { PlainRows } from './plan';
import { memo } from './memo';
import type { PlainRow, Schema, Table } from './schema';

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

const existingRows = new WeakSet<Row>();

const existingIn = memo(({ kept, given, columns }: Table): readonly Row[] => {
  const rows = (kept ?? given ?? []).map((row) => readValues(row, columns.values(), 0n));
  for (const row of rows) existingRows.add(row);
  return rows;
});

/** Whether the row is the database's own, in a kept or an extended table. No plan holds it, and nothing changes it. */
export function isExisting(row: Row): boolean {
  return existingRows.has(row);
}

/** The rows that kept and extended tables have already, and nothing else. */
export function emptyState(schema: Schema): Map<string, readonly Row[]> {
  const tables = [...schema.values()].filter(({ kept, given }) => kept ?? given);
  return new Map(tables.map((table) => [table.name, existingIn(table)]));
}

/** A table's rows in the order of `readState`: the planned ones, and then those that it has already. */
export function plainRowsOf({ name, kept, given }: Table, planned: PlainRows): readonly PlainRow[] {
  return kept ?? [...(planned[name] ?? []), ...(given ?? [])];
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
    state.set(name, table.given ? [...read, ...rowsOf(state, name)] : read);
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
