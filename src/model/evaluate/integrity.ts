import { collatorOf } from '../collation';
import type { Value } from '../domain';
import type { Expr } from '../expression';
import { MODES } from '../mode';
import type { Setting } from '../reading';
import { columnOf, keysOf, tableOf } from '../schema';
import type { Check, ForeignKey, Schema, Table, Unique } from '../schema';
import { isExisting, rowsOf, type Inputs, type Row, type State } from '../state';
import { evaluatorOf, type Result } from './expression';
import { fieldFault } from './fields';

const NO_INPUTS: Inputs = new Map();

/**
 * A row's values in some columns as one comparable value; NULL if any of them is. Rows that may be equal have the
 * same, as a unique needs. With `surely`, only rows that are sure to be equal do, as a foreign key needs.
 */
export function keyOf(table: Table, columns: readonly string[], row: Row, surely = false): Value {
  const values = columns.map((name) => {
    const value = row.get(name) ?? null;
    const { domain } = columnOf(table, name);
    return typeof value === 'string' && domain.kind === 'string'
      ? collatorOf(domain.collation, surely ? 'strict' : 'loose').key(value)
      : value;
  });
  if (values.includes(null)) return null;
  return values.length === 1 ? (values[0] ?? null) : JSON.stringify(values.map(String));
}

function resultsFor(condition: Expr, table: Table, row: Row, setting: Setting): Result[] {
  const rows = new Map([[table.name, row]]);
  return MODES.map((mode) =>
    evaluatorOf(condition)({ rows, inputs: NO_INPUTS, reading: { ...setting, mode } }),
  );
}

export function brokenCheck(table: Table, row: Row, setting: Setting): Check | undefined {
  return table.checks.find(({ condition }) => resultsFor(condition, table, row, setting).includes(0n));
}

/** Why one row breaks its table's column rules or checks. Columns that it leaves out are not judged. */
export function rowFault(table: Table, row: Row, setting: Setting): string | undefined {
  for (const [name, value] of row) {
    const fault = fieldFault(columnOf(table, name), value);
    if (fault !== undefined) return `${table.name}.${name} ${fault}`;
  }
  const broken = brokenCheck(table, row, setting);
  return broken && `${table.name} breaks the check ${broken.text}`;
}

/** Whether a unique applies to the row, as a partial one may not. */
export function isCovered(table: Table, { where }: Unique, row: Row, setting: Setting): boolean {
  return !where || resultsFor(where, table, row, setting).includes(1n);
}

/** Why the rows break a unique or a primary key, if they do. */
export function uniqueFault(
  table: Table,
  unique: Unique,
  rows: readonly Row[],
  setting: Setting,
): string | undefined {
  const { columns } = unique;
  const keysIn = (existing: boolean): Value[] =>
    rows
      .filter((row) => isExisting(row) === existing && isCovered(table, unique, row, setting))
      .map((row) => keyOf(table, columns, row))
      .filter((key) => key !== null);
  // The database has accepted its own rows, even those that we cannot tell apart.
  const keys = [...new Set(keysIn(true)), ...keysIn(false)];
  return new Set(keys).size < keys.length
    ? `${table.name} has a duplicate in (${columns.join(', ')})`
    : undefined;
}

/** Why the table's rows break one of its foreign keys, if they do. */
export function referenceFault(
  table: Table,
  key: ForeignKey,
  schema: Schema,
  state: State,
): string | undefined {
  const rows = rowsOf(state, table.name);
  if (rows.length === 0) return undefined;
  const parent = tableOf(schema, key.table);
  const positions = new Map(
    rowsOf(state, key.table).map((row, at) => [keyOf(parent, key.references, row, true), at]),
  );
  const broken = rows.some((row, at) => {
    const value = keyOf(table, key.columns, row, true);
    return value !== null && (positions.get(value) ?? Infinity) >= (key.acyclic ? at : Infinity);
  });
  return broken ? `${table.name} (${key.columns.join(', ')}) refers to a missing ${key.table}` : undefined;
}

/** Why the table's rows break a column rule, a check or a key. Columns that they leave out are not judged. */
export function tableFault(table: Table, schema: Schema, state: State, setting: Setting): string | undefined {
  const rows = rowsOf(state, table.name);
  let fault: string | undefined;
  for (const row of rows) if (!isExisting(row)) fault ??= rowFault(table, row, setting);
  for (const unique of keysOf(table)) fault ??= uniqueFault(table, unique, rows, setting);
  for (const key of table.foreignKeys) fault ??= referenceFault(table, key, schema, state);
  return fault;
}

/** Why the database would refuse this finished state, if it would. */
export function stateFault(schema: Schema, state: State, setting: Setting): string | undefined {
  for (const [name, rows] of state) {
    const table = tableOf(schema, name);
    if (table.kept) continue;
    for (const column of table.columns.values()) {
      const optional =
        column.derived || column.default === 'computed' || (column.nullable && !column.default);
      if (!optional && rows.some((row) => !row.has(column.name)))
        return `${name}.${column.name} has no value`;
    }
    const fault = tableFault(table, schema, state, setting);
    if (fault !== undefined) return fault;
  }
  return undefined;
}
