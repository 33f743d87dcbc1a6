import { analyze, readsColumn } from '../../analyze/analyze';
import { columnsOfRule, withAssumptions } from '../../model/assumptions';
import { casesByName, expressionsOf, type Case, type Model } from '../../model/case';
import type { Value } from '../../model/domain';
import { fieldFault } from '../../model/evaluate/fields';
import { brokenCheck, referenceFault, uniqueFault } from '../../model/evaluate/integrity';
import { caseFault } from '../../model/evaluate/steps';
import { nodes } from '../../model/expression';
import { entry } from '../../model/memo';
import { fromPlain, toPlain } from '../../model/plain';
import type { Group } from '../../model/plan';
import { timeOf, type Setting } from '../../model/reading';
import {
  columnOf,
  keysOf,
  tableOf,
  type Check,
  type Column,
  type ForeignKey,
  type PlainRow,
  type Table,
} from '../../model/schema';
import {
  isExisting,
  readState,
  readValues,
  rowsOf,
  type Inputs,
  type Row,
  type State,
} from '../../model/state';

/** New values for some cells of a row, by column. */
export type Change = ReadonlyMap<string, Value>;

/** A row of the state, by its table and its position there. */
export interface RowId {
  readonly table: Table;
  readonly index: number;
}

interface RowChange {
  readonly id: RowId;
  readonly change: Change;
}

/** A change with all that follows from it. */
export interface Edit {
  readonly changes: readonly RowChange[];
  /** The cases that need other inputs. Undefined for one that no longer holds. */
  readonly inputs: ReadonlyMap<CaseWithInputs, Inputs | undefined>;
}

interface Reference {
  readonly child: Table;
  readonly key: ForeignKey;
}

interface CaseWithInputs {
  readonly case: Case;
  inputs: Inputs;
}

/** A group's state, whose cells can be changed wherever its cases and the modelled rules still hold. */
export class EditableState {
  readonly setting: Setting;
  /** The cells that were changed, by table and position. */
  readonly changed = new Map<string, Map<number, PlainRow>>();
  /** The inputs that were changed, by case. */
  readonly changedInputs = new Map<string, PlainRow>();
  private readonly state: Map<string, readonly Row[]>;
  private readers: readonly CaseWithInputs[];
  /** Changes that `state` does not have yet. Most changes are judged by their own row, and need no copy of the table. */
  private readonly pending = new Map<string, Map<number, Row>>();
  private readonly references: readonly Reference[];

  /** The group has its times resolved against `now`. */
  constructor(
    readonly model: Model,
    group: Group,
    now: bigint,
  ) {
    this.setting = { now, dialect: model.dialect };
    this.state = new Map(readState(group.rows, model.schema, now));
    this.references = [...model.schema.values()].flatMap((child) =>
      withAssumptions(child).foreignKeys.map((key) => ({ child, key })),
    );
    this.readers = group.cases.flatMap(({ name, inputs }) => {
      const each = casesByName(model).get(name);
      return each ? { case: each, inputs: readValues(inputs, each.inputs, now) } : [];
    });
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
          if (node.kind === 'now') return timeOf(node, { ...this.setting, mode: 'strict' });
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

  /**
   * The change with all that must follow it, if the modelled rules still hold then, and all but `mostLost` cases. Rows
   * that refer to a changed key follow it, and so do inputs that were equal to a changed cell.
   */
  editFor(id: RowId, change: Change, mostLost = 0): Edit | undefined {
    const changes = this.withReferrers({ id, change });
    if (!changes.every((each) => this.suitsRow(each))) return undefined;
    const isChanged = (table: string, columns: readonly string[]): boolean =>
      changes.some((each) => each.id.table.name === table && columns.some((name) => each.change.has(name)));
    const tables = [...this.model.schema.values()];
    const uniques = tables.flatMap((table) =>
      keysOf(table).flatMap((unique) =>
        isChanged(table.name, columnsOfRule(unique)) ? { table, unique } : [],
      ),
    );
    const references = this.references.filter(({ child, key }) => isChanged(child.name, key.columns));
    const readers = new Set(
      changes.flatMap((each) => this.readersOf(each.id.table.name, [...each.change.keys()])),
    );
    const inputs = new Map<CaseWithInputs, Inputs | undefined>();
    if (uniques.length + references.length + readers.size === 0) return { changes, inputs };

    const { setting, model } = this;
    const current = this.current();
    const state = new Map(current);
    for (const each of changes) {
      const { table, index } = each.id;
      const rows = rowsOf(state, table.name);
      state.set(table.name, rows.with(index, new Map([...(rows[index] ?? []), ...each.change])));
    }
    const refers = ({ child, key }: Reference, within: State): boolean =>
      referenceFault(child, key, model.schema, within) === undefined;
    const isSound =
      uniques.every(
        ({ table, unique }) => uniqueFault(table, unique, rowsOf(state, table.name), setting) === undefined,
      ) && references.every((reference) => refers(reference, state) || !refers(reference, current));
    if (!isSound) return undefined;
    let lost = 0;
    for (const reader of readers) {
      const holding = this.inputChoices(reader, { id, change }).find(
        (each) => caseFault(reader.case, state, each, setting) === undefined,
      );
      if (!holding && ++lost > mostLost) return undefined;
      if (holding !== reader.inputs) inputs.set(reader, holding);
    }
    return { changes, inputs };
  }

  /** Gives the cases that it broke, which no later change has to keep. */
  apply({ changes, inputs }: Edit): Case[] {
    for (const { id, change } of changes) {
      const { table, index } = id;
      const cells = plainCells(table, change);
      entry(this.pending, table.name, () => new Map()).set(index, new Map([...this.rowAt(id), ...change]));
      entry(this.changed, table.name, () => new Map()).set(index, {
        ...this.changed.get(table.name)?.get(index),
        ...cells,
      });
    }
    for (const [reader, values] of inputs) {
      if (!values) continue;
      for (const { name, domain } of reader.case.inputs) {
        const value = values.get(name) ?? null;
        if (value === (reader.inputs.get(name) ?? null)) continue;
        const own = this.changedInputs.get(reader.case.name);
        this.changedInputs.set(reader.case.name, { ...own, [name]: toPlain(value, domain) });
      }
      reader.inputs = values;
    }
    const lost = [...inputs].flatMap(([reader, values]) => (values ? [] : reader));
    this.readers = this.readers.filter((reader) => !lost.includes(reader));
    return lost.map((reader) => reader.case);
  }

  /** The change, and those that ON UPDATE CASCADE would make. */
  private withReferrers(first: RowChange): RowChange[] {
    const changes = [first];
    for (const { id, change } of changes) {
      const before = this.rowAt(id);
      for (const { child, key } of this.references) {
        if (key.table !== id.table.name || !key.references.some((name) => change.has(name))) continue;
        const pairs = key.columns.map((own, at) => [own, key.references[at] ?? ''] as const);
        const followed = new Map(
          pairs.flatMap(([own, referred]) =>
            change.has(referred) ? [[own, change.get(referred) ?? null]] : [],
          ),
        );
        for (const [index, row] of rowsOf(this.current(), child.name).entries()) {
          const refers = pairs.every(
            ([own, referred]) => (row.get(own) ?? null) !== null && row.get(own) === before.get(referred),
          );
          const isKnown = (each: RowChange): boolean =>
            each.id.table.name === child.name &&
            each.id.index === index &&
            [...followed.keys()].every((name) => each.change.has(name));
          if (refers && !changes.some(isKnown))
            changes.push({ id: { table: child, index }, change: followed });
        }
      }
    }
    return changes;
  }

  /** Whether the columns hold the new values, and the row meets the checks that it met before. */
  private suitsRow({ id, change }: RowChange): boolean {
    const { table } = id;
    if (
      isExisting(this.rowAt(id)) ||
      [...change].some(([name, value]) => fieldFault(columnOf(table, name), value) !== undefined)
    )
      return false;
    const breaks = (check: Check, row: Row): boolean =>
      brokenCheck({ ...table, checks: [check] }, row, this.setting) !== undefined;
    const [before, after] = [this.rowAt(id), new Map([...this.rowAt(id), ...change])];
    return withAssumptions(table).checks.every((check) => !breaks(check, after) || breaks(check, before));
  }

  /** The case's inputs as they are, then with one of them following a changed cell, then with all that can. */
  private inputChoices(
    { case: { inputs: fields }, inputs }: CaseWithInputs,
    { id, change }: RowChange,
  ): Inputs[] {
    const following = [...change].flatMap(([column, value]) => {
      const { domain } = columnOf(id.table, column);
      return fields
        .filter((field) => field.domain.kind === domain.kind)
        .flatMap((field) => {
          const [old, next] = [this.rowAt(id).get(column) ?? null, value].map((each) =>
            fromPlain(toPlain(each, domain), field.domain),
          );
          const follows =
            next !== undefined &&
            old === (inputs.get(field.name) ?? null) &&
            fieldFault(field, next) === undefined;
          return follows ? [[field.name, next] as const] : [];
        });
    });
    const subsets = [...following.map((each) => [each]), ...(following.length > 1 ? [following] : [])];
    return [inputs, ...subsets.map((subset) => new Map([...inputs, ...subset]))];
  }

  tableNamed(name: string): Table {
    return tableOf(this.model.schema, name);
  }

  private readersOf(table: string, columns: readonly string[]): CaseWithInputs[] {
    return this.readers.filter((each) =>
      columns.some((column) => readsColumn(analyze(each.case), table, column)),
    );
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
