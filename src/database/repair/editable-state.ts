import { columnsOfRule, readBy, withAssumptions } from '../../model/assumptions';
import { expressionsOf, type Case, type Model } from '../../model/case';
import type { Value } from '../../model/domain';
import { fieldFault } from '../../model/evaluate/fields';
import { casesByName } from '../../model/evaluate/group';
import { brokenCheck, referenceFault, uniqueFault } from '../../model/evaluate/integrity';
import { caseFault } from '../../model/evaluate/steps';
import { nodes } from '../../model/expression';
import { entry } from '../../model/memo';
import { fromPlain, toPlain } from '../../model/plain';
import type { Group, PlainRows } from '../../model/plan';
import { timeOf, type Setting } from '../../model/reading';
import { columnOf, keysOf, tableOf, type Column, type PlainRow, type Table } from '../../model/schema';
import { readState, readValues, rowsOf, type Inputs, type Row, type State } from '../../model/state';

/** New values for some cells of a row, by column. */
export type Change = ReadonlyMap<string, Value>;

/** A row of the state, by its table and its position there. */
export interface RowId {
  readonly table: Table;
  readonly index: number;
}

interface Reader {
  readonly case: Case;
  readonly inputs: Inputs;
  readonly reads: (table: string, column: string) => boolean;
}

/** A group's state, whose cells can be changed wherever its cases and the modelled rules still hold. */
export class EditableState {
  readonly setting: Setting;
  private readonly state: Map<string, readonly Row[]>;
  private readonly readers: readonly Reader[];
  /** Changes that `state` does not have yet. Most changes are judged by their own row, and need no copy of the table. */
  private readonly pending = new Map<string, Map<number, Row>>();
  private readonly planned: Record<string, PlainRow[]>;

  /** The group has its times resolved against `now`. */
  constructor(
    readonly model: Model,
    group: Group,
    now: bigint,
  ) {
    this.setting = { now, dialect: model.dialect };
    this.state = new Map(readState(group.rows, model.schema, now));
    this.planned = Object.fromEntries(Object.entries(group.rows).map(([name, rows]) => [name, [...rows]]));
    this.readers = group.cases.flatMap(({ name, inputs }) => {
      const each = casesByName(model).get(name);
      return each ? { case: each, inputs: readValues(inputs, each.inputs, now), reads: readBy([each]) } : [];
    });
  }

  /** With all the changes so far. */
  get rows(): PlainRows {
    return this.planned;
  }

  rowAt({ table, index }: RowId): Row {
    return this.pending.get(table.name)?.get(index) ?? rowsOf(this.state, table.name)[index] ?? new Map();
  }

  casesReading(table: string, columns: readonly string[]): Case[] {
    return this.readersOf(table, columns).map((reader) => reader.case);
  }

  /** The constants, times and inputs of the cases that read the column, as far as it can hold them. */
  valuesNear(table: string, { name, domain }: Column): Value[] {
    const values = this.readersOf(table, [name]).flatMap(({ case: each, inputs }) =>
      each.steps
        .flatMap(expressionsOf)
        .flatMap((expr) => nodes(expr))
        .flatMap((node) => {
          if (node.kind !== 'now' && node.kind !== 'constant' && node.kind !== 'input') return [];
          if (node.type.kind !== domain.kind) return [];
          if (node.kind === 'now') return timeOf(node, { ...this.setting, second: false });
          const value = node.kind === 'input' ? (inputs.get(node.name) ?? null) : node.value;
          return fromPlain(toPlain(value, node.type), domain) ?? [];
        }),
    );
    return [...new Set(values)];
  }

  /** The keys that the column may refer to. Undefined if it is in no foreign key. */
  parentKeys(table: Table, column: string): Value[] | undefined {
    const keys = withAssumptions(table).foreignKeys.filter(({ columns }) => columns.includes(column));
    const values = keys.flatMap(({ table: parent, columns, references }) =>
      rowsOf(this.state, parent).map((row) => row.get(references[columns.indexOf(column)] ?? '') ?? null),
    );
    return keys.length > 0 ? [...new Set(values)] : undefined;
  }

  /** Whether all that held still holds after the change. */
  allows(id: RowId, change: Change): boolean {
    const { setting, model } = this;
    const { table } = id;
    const full = withAssumptions(table);
    if ([...change].some(([name, value]) => fieldFault(columnOf(table, name), value) !== undefined))
      return false;
    const [before, after] = [this.rowAt(id), new Map([...this.rowAt(id), ...change])];
    const held = full.checks.filter((check) => !brokenCheck({ ...table, checks: [check] }, before, setting));
    if (brokenCheck({ ...table, checks: held }, after, setting)) return false;

    const isChanged = (columns: readonly string[]): boolean => columns.some((name) => change.has(name));
    const uniques = keysOf(table).filter((unique) => isChanged(columnsOfRule(unique)));
    const references = [...model.schema.values()].flatMap((child) =>
      withAssumptions(child)
        .foreignKeys.filter(
          (key) =>
            (child.name === table.name && isChanged(key.columns)) ||
            (key.table === table.name && isChanged(key.references)),
        )
        .map((key) => ({ child, key })),
    );
    const readers = this.readersOf(table.name, [...change.keys()]);
    if (uniques.length + references.length + readers.length === 0) return true;

    const current = this.current();
    const rows = rowsOf(current, table.name).with(id.index, after);
    const state = new Map(current).set(table.name, rows);
    const refers = ({ child, key }: (typeof references)[number], within: State): boolean =>
      referenceFault(child, key, model.schema, within) === undefined;
    return (
      uniques.every((unique) => uniqueFault(table, unique, rows, setting) === undefined) &&
      references.every((reference) => refers(reference, state) || !refers(reference, current)) &&
      readers.every((reader) => caseFault(reader.case, state, reader.inputs, setting) === undefined)
    );
  }

  apply(id: RowId, change: Change): void {
    const { table, index } = id;
    const row = new Map([...this.rowAt(id), ...change]);
    entry(this.pending, table.name, () => new Map()).set(index, row);
    const rows = this.planned[table.name] ?? [];
    rows[index] = { ...rows[index], ...plainCells(table, change) };
  }

  tableNamed(name: string): Table {
    return tableOf(this.model.schema, name);
  }

  private readersOf(table: string, columns: readonly string[]): Reader[] {
    return this.readers.filter(({ reads }) => columns.some((column) => reads(table, column)));
  }

  private current(): State {
    for (const [name, changed] of this.pending)
      this.state.set(
        name,
        rowsOf(this.state, name).map((row, index) => changed.get(index) ?? row),
      );
    this.pending.clear();
    return this.state;
  }
}

export function plainCells(table: Table, change: Change): PlainRow {
  return Object.fromEntries(
    [...change].map(([name, value]) => [name, toPlain(value, columnOf(table, name).domain)]),
  );
}
