import type { Value } from '../model/domain';
import { isCovered, keyOf } from '../model/evaluate/integrity';
import { hintsOf } from '../model/hints';
import { entry } from '../model/memo';
import type { Setting } from '../model/reading';
import { isKeyColumn, keysOf, type Column, type Table, type Unique } from '../model/schema';
import type { Row } from '../model/state';
import { enumerate, type Enumeration } from './enumerate';
import { put, type Cells, type FilledRow } from './unfilled';
import { fits, type Suggest } from './suggest';
import { unfillableColumn } from './unfillable';

interface Key extends Unique {
  readonly taken: Set<Value>;
  /** Where `tryEveryValue` goes on, for each value of the key's other columns. */
  readonly cursors: Map<string, number>;
}

/** After a duplicate, the suggestions this many table lengths further on are tried, which no other row has taken. */
const LEAPS = [0, 1, 4, 16, 1000];

const USED_UP = -1;

/** The database numbers the column's rows itself, so real rows never share a value, whether or not it is a key. */
export function isIncrement(column: Column): boolean {
  return hintsOf(column).role === 'increment' && column.domain.kind === 'number';
}

/** The columns whose filled values must differ from row to row: the keys, and each increment. */
function distinctIn(table: Table): readonly Unique[] {
  const increments = [...table.columns.values()].filter(
    (column) => isIncrement(column) && !isKeyColumn(table, column.name),
  );
  return [...keysOf(table), ...increments.map(({ name }) => ({ columns: [name] }))];
}

/** Keeps a table's keys and increments distinct while its rows are filled one by one. */
export class Keys {
  private readonly keys: Key[];
  private readonly columns: Column[];
  private readonly enumerations = new Map<Column, Enumeration>();

  constructor(
    private readonly table: Table,
    private readonly rows: readonly Row[],
    private readonly suggest: Suggest,
    private readonly setting: Setting,
  ) {
    this.keys = distinctIn(table)
      .map((unique): Key => ({ ...unique, taken: new Set(), cursors: new Map() }))
      .sort((a, b) => a.columns.length - b.columns.length);
    this.columns = [...table.columns.values()].filter(({ name }) =>
      this.keys.some((key) => key.columns.includes(name)),
    );
    for (const row of rows) this.take(row);
  }

  /** Changes the row's filled cells where it would repeat a key, and records its keys as taken. */
  separate({ index, solved, cells: row }: FilledRow): void {
    const filled = this.columns.filter(({ name }) => !solved.has(name) && (row.get(name) ?? null) !== null);
    const keys = this.keys.filter(({ columns }) => filled.some(({ name }) => columns.includes(name)));
    keys.forEach((key, at) => {
      if (this.isFree(key, row)) return;
      const open = filled.filter(({ name }) => key.columns.includes(name));
      const isDistinct = (): boolean => keys.slice(0, at + 1).every((each) => this.isFree(each, row));
      const change = (columns: readonly Column[]): boolean =>
        this.trySuggestions(row, index, columns, isDistinct) ||
        this.tryEveryValue(key, row, columns, isDistinct);
      // A default gives way only if changing the columns that have none is not enough.
      const free = open.filter((column) => typeof column.default !== 'object');
      if ((free.length > 0 && free.length < open.length && change(free)) || change(open)) return;
      const why = `too few distinct values were found for ${this.rows.length} rows, and (${key.columns.join(', ')}) is unique`;
      throw unfillableColumn(this.table, open[0] as Column, why);
    });
    this.take(row, keys);
  }

  private valueOf(key: Key, row: Row): Value {
    return isCovered(this.table, key, row, this.setting) ? keyOf(this.table, key.columns, row) : null;
  }

  private isFree(key: Key, row: Row): boolean {
    return !key.taken.has(this.valueOf(key, row));
  }

  private take(row: Row, keys = this.keys): void {
    for (const key of keys) {
      const value = this.valueOf(key, row);
      if (value !== null) key.taken.add(value);
    }
  }

  private trySuggestions(
    row: Cells,
    index: number,
    open: readonly Column[],
    isDistinct: () => boolean,
  ): boolean {
    const changeable = open.filter((column) => !isCounted(this.table, column));
    return changeable.some((column) =>
      LEAPS.some((leap) => {
        const value = this.suggest(this.table.name, column, index + leap * this.rows.length);
        if (value !== null) put(row, column, value);
        return value !== null && isDistinct();
      }),
    );
  }

  /** Tries every combination of the open columns' values, from where the last such search ended. */
  private tryEveryValue(key: Key, row: Cells, open: readonly Column[], isDistinct: () => boolean): boolean {
    const enumerations = open.map((column) => ({ column, ...this.enumerationOf(column) }));
    const total = enumerations.reduce((product, { size }) => product * size, 1);
    const others = key.columns.filter((name) => !open.some((column) => column.name === name));
    const prefix = `${others.join()}=${keyOf(this.table, others, row)}`;
    const start = key.cursors.get(prefix) ?? 0;
    if (start === USED_UP) return false;
    for (let tried = 0; tried < Math.min(total, 40 * this.rows.length + 100_000); tried++) {
      let rest = (start + tried) % total;
      const valid = enumerations.every(({ column, size, at }) => {
        const value = at(rest % size);
        rest = Math.floor(rest / size);
        if (!fits(column, value)) return false;
        put(row, column, value);
        return true;
      });
      if (!valid || !isDistinct()) continue;
      key.cursors.set(prefix, start + tried + 1);
      return true;
    }
    key.cursors.set(prefix, USED_UP);
    return false;
  }

  enumerationOf(column: Column): Enumeration {
    const suggested = (index: number): Value => this.suggest(this.table.name, column, index);
    return entry(this.enumerations, column, () => enumerate(column, suggested, this.rows.length));
  }
}

/** Whether the column is an integer primary key or an increment, which counts up from 1 whatever its name. */
export function isCounted({ primaryKey }: Table, column: Column): boolean {
  const { name, domain, generate, oneOf, rules } = column;
  const isPlainInteger =
    domain.kind === 'number' && domain.scale === 0 && !generate && !oneOf && !rules?.length;
  return isPlainInteger && (isIncrement(column) || (primaryKey.length === 1 && primaryKey[0] === name));
}
