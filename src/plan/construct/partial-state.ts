import type { TruthSets } from '../../analyze/truth-set';
import type { ValueSet } from '../../analyze/value-set';
import type { Value } from '../../model/domain';
import type { Table } from '../../model/schema';
import { rowsOf, type Row, type State } from '../../model/state';
import type { Trail } from './trail';
import { chooseValue, valueOf, type Cell, type Variable } from './variables';
import { Variation } from './variation';

/** A condition on a partial state that sets of values do not capture. It is tested when a value that it reads changes. */
export interface Constraint {
  /** Besides the cells of its own tuple, the changes that can break it: see `changeKey`. */
  readonly watches: readonly string[];
  /** Its repairs add rows, or take several steps each, so a search that meets it may try more of them. */
  readonly isNested?: boolean;
  holds(): boolean;
  /** Changes that may each bring it closer to holding. A repair returns false if it cannot be made. */
  repairs(): Iterable<() => boolean>;
}

/** A row whose values may still change, or the placeholders of a tableau. */
export interface Tuple {
  readonly table?: Table;
  readonly values: Map<string, Value>;
  readonly cells: Map<string, Cell>;
  constraints: Constraint[];
  /** How many rows of tableaux it stands for. */
  claims: number;
}

/** Names a change to a column, or with no column, a row that comes or goes. */
export function changeKey(table: string, column?: string): string {
  return column === undefined ? table : `${table}\0${column}`;
}

/**
 * A state under construction. Every cell has a value at all times, so the evaluator can test it, and also the set of
 * values that it could change to. The rows that it starts with are constants. Every change goes on the trail.
 */
export class PartialState {
  readonly rows: Map<string, readonly Row[]>;
  /** The rows that were added. */
  readonly tuples = new Map<Row, Tuple>();
  /** The smaller sets to which repairs have narrowed variables. They last until the repairs are done. */
  readonly narrowed = new Map<Variable, ValueSet>();
  readonly timesNarrowed = new Map<Variable, number>();
  /** Whether repairs may leave a time no room to stay a day clear of its bounds, and whether one has asked to. */
  tightTimes: 'allowed' | 'forbidden' | 'wanted' = 'allowed';
  /** What repairs under way have taken on, the latest first. It comes before any other constraint, and ends with them. */
  obligations: readonly Constraint[] = [];
  /** The rows that those repairs have added for new hits. */
  hitRows = 0;
  /** The repairs that a search may still try. */
  repairsLeft = 0;
  /** Which of several tries at one goal this is. Each makes its choices in another order: see `variation.ts`. */
  variation = new Variation(0);
  private readonly watchers = new Map<string, readonly Constraint[]>();
  private woken = new Set<Constraint>();

  constructor(
    readonly base: State,
    readonly trail: Trail,
    readonly sets: TruthSets,
  ) {
    this.rows = new Map(base);
  }

  valuesLeft(variable: Variable): ValueSet {
    return this.narrowed.get(variable) ?? variable.set;
  }

  oblige(constraints: readonly Constraint[]): boolean {
    this.trail.assign(this, 'obligations', [...constraints, ...this.obligations]);
    return true;
  }

  isWatchedByNested({ name }: Table): boolean {
    return this.watchersOf(changeKey(name)).some(({ isNested }) => isNested);
  }

  /** Whether the changes since `takeWoken` have broken nothing. */
  isUnbroken(): boolean {
    return [...this.woken].every((constraint) => constraint.holds());
  }

  /** The constraints that changes may have broken since the last call. */
  takeWoken(): Set<Constraint> {
    const { woken } = this;
    this.woken = new Set();
    return woken;
  }

  /** Adds the tuple's constraints, and the tuple itself if it is a row. */
  add(tuple: Tuple): void {
    const { table, values, constraints } = tuple;
    this.watch(constraints);
    if (!table) return;
    this.trail.put(this.tuples, values, tuple);
    this.trail.put(this.rows, table.name, [...rowsOf(this.rows, table.name), values]);
    this.wake(this.watchersOf(changeKey(table.name)));
  }

  /** Gives a tuple that has been added more constraints. */
  constrain(tuple: Tuple, constraints: readonly Constraint[]): boolean {
    this.trail.assign(tuple, 'constraints', [...tuple.constraints, ...constraints]);
    this.watch(constraints);
    return true;
  }

  private watch(constraints: readonly Constraint[]): void {
    for (const constraint of constraints) {
      this.woken.add(constraint);
      for (const key of constraint.watches)
        this.trail.put(this.watchers, key, [...this.watchersOf(key), constraint]);
    }
  }

  /** Takes back `add`, and frees the cells that were linked to the tuple's. */
  remove({ table, values, cells, constraints }: Tuple): void {
    for (const key of new Set(constraints.flatMap(({ watches }) => watches)))
      this.trail.put(
        this.watchers,
        key,
        this.watchersOf(key).filter((each) => !constraints.includes(each)),
      );
    for (const cell of cells.values()) this.unlink(cell);
    if (!table) return;
    this.trail.put(this.tuples, values, undefined);
    this.trail.put(
      this.rows,
      table.name,
      rowsOf(this.rows, table.name).filter((row) => row !== values),
    );
    for (const column of [undefined, ...cells.keys()])
      this.wake(this.watchersOf(changeKey(table.name, column)));
  }

  assign({ cells }: Variable, value: Value): void {
    const changed = new Set<string>();
    for (const { tuple, name } of cells) {
      if (tuple.values.get(name) === value) continue;
      this.trail.put(tuple.values, name, value);
      this.wake(tuple.constraints);
      if (!tuple.table) continue;
      changed.add(tuple.table.name);
      this.wake(this.watchersOf(changeKey(tuple.table.name, name)));
    }
    // The evaluator caches its indexes by array.
    for (const table of changed) this.trail.put(this.rows, table, [...rowsOf(this.rows, table)]);
  }

  /** Restricts a placeholder to the value of a constant row, for as long as its tuple stays. */
  fix(cell: Cell, value: Value): boolean {
    const { variable } = cell;
    if (!variable.set.has(value)) return false;
    this.trail.assign(cell, 'set', cell.set.narrowTo(value));
    this.trail.assign(variable, 'set', cell.set);
    this.assign(variable, value);
    return true;
  }

  /** Makes a placeholder and a row's cell one variable, for as long as the placeholder's tuple stays. */
  link(placeholder: Cell, cell: Cell): boolean {
    const { trail } = this;
    trail.assign(placeholder, 'links', [...placeholder.links, cell]);
    trail.assign(cell, 'links', [...cell.links, placeholder]);
    if (placeholder.variable === cell.variable) return true;
    const set = cell.variable.set.intersect(placeholder.variable.set);
    if (set.isEmpty) return false;
    // Other rows may refer to a key, so its value is the last to change.
    const isKey = ({ cells }: Variable): number => Number(cells.some((each) => each.isKey));
    const [kept, absorbed] = [cell.variable, placeholder.variable].sort(
      (a, b) => isKey(b) - isKey(a) || b.cells.length - a.cells.length,
    ) as [Variable, Variable];
    const current = [valueOf(kept), valueOf(absorbed)].find((each) => set.has(each));
    trail.assign(kept, 'set', set);
    trail.assign(kept, 'cells', [...kept.cells, ...absorbed.cells]);
    for (const each of absorbed.cells) trail.assign(each, 'variable', kept);
    const value = current === undefined ? chooseValue(kept, set) : current;
    if (value !== undefined) this.assign(kept, value);
    return value !== undefined;
  }

  /** Splits the cell's variable into what the remaining links hold together. Values stay as they are. */
  private unlink(removed: Cell): void {
    const { trail } = this;
    for (const cell of removed.links)
      trail.assign(
        cell,
        'links',
        cell.links.filter((each) => each !== removed),
      );
    for (const start of removed.links) {
      if (start.variable !== removed.variable) continue;
      const cells = new Set([start]);
      let set: ValueSet = start.set;
      for (const cell of cells) {
        set = set.intersect(cell.set);
        for (const linked of cell.links) cells.add(linked);
      }
      const variable = { cells: [...cells], set };
      for (const cell of cells) trail.assign(cell, 'variable', variable);
    }
  }

  private watchersOf(key: string): readonly Constraint[] {
    return this.watchers.get(key) ?? [];
  }

  private wake(constraints: readonly Constraint[]): void {
    for (const constraint of constraints) this.woken.add(constraint);
  }
}
