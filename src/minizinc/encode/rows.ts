import type { Value } from '../../model/domain';
import type { ColumnRef, Expr } from '../../model/expression';
import { entry } from '../../model/memo';
import { columnOf, keysOf, tableOf, type ForeignKey, type Table, type Unique } from '../../model/schema';
import { rowsOf, type Row } from '../../model/state';
import type { Bool, Int } from '../terms/terms';
import type { Wide } from '../terms/wide';
import type { Canvas } from './canvas';
import { fixedCell, type Answer, type Cell } from './cells';
import { NULL, type Operand } from './operand';

/** A row that a search may hit: one that stays as it is, a slot, or a slot's copies. */
export interface Candidate {
  readonly exists: Bool;
  readonly value: (column: string) => Operand;
  /** How many rows it stands for, if not one. */
  readonly weight?: Wide;
}

export interface Slot extends Candidate {
  readonly cells: ReadonlyMap<string, Cell>;
}

/** The rows that the solver may add to one table. The first `size` slots exist. */
export interface Slots {
  readonly table: Table;
  readonly size: Int;
  readonly slots: readonly Slot[];
}

export function readSlot({ cells }: Slot, answer: Answer): Row {
  return new Map([...cells].map(([name, cell]) => [name, cell.read(answer)]));
}

/** Declares each open table's slots, and holds them to the table's checks and keys. */
export class Rows {
  readonly opened = new Map<string, Slots>();
  private readonly given = new Map<string, Candidate[]>();

  constructor(private readonly canvas: Canvas) {
    const { context, world, members } = canvas;
    const references = members.referencesFromBase();
    for (const [name, { slots }] of world.open) {
      const wanted = (column: string): Value[] =>
        references.flatMap(({ table, key }) =>
          key.table === name && key.references.includes(column)
            ? members.column(table.name, key.columns[key.references.indexOf(column)] ?? column).given
            : [],
        );
      this.opened.set(name, this.declare(tableOf(context.schema, name), slots, wanted));
    }
    for (const slots of this.opened.values()) this.constrain(slots);
    for (const { table, key } of references) {
      for (const row of this.baseOf(table.name))
        canvas.terms.require(
          canvas.terms.implies(canvas.inUse, this.refers(row, table, key, this.rowsOf(key.table))),
        );
    }
  }

  /** The rows that stay, then the slots. */
  rowsOf(table: string): Candidate[] {
    return [...this.baseOf(table), ...(this.opened.get(table)?.slots ?? [])];
  }

  requireChecks(table: Table, row: Candidate): void {
    const { terms } = this.canvas;
    for (const { condition } of table.checks)
      terms.require(terms.implies(row.exists, terms.not(this.mayBe(false, condition, row))));
  }

  private baseOf(name: string): Candidate[] {
    return entry(this.given, name, () => {
      const table = tableOf(this.canvas.context.schema, name);
      return rowsOf(this.canvas.world.base, name).map((row) => {
        const operands = new Map<string, Operand>();
        const value = (column: string): Operand =>
          entry(
            operands,
            column,
            () => fixedCell(row.get(column) ?? null, columnOf(table, column).domain).operand,
          );
        return { exists: true, value };
      });
    });
  }

  private declare(table: Table, count: number, wanted: (column: string) => Value[]): Slots {
    const { terms, context, members, prefix, world } = this.canvas;
    terms.comment(`Table ${table.name}: up to ${count} new rows`);
    const makers = [...(count > 0 ? context.solvedColumns(table.name) : [])].map(
      (name): [string, (at: number) => Cell | undefined] => {
        const member = members.column(table.name, name);
        const cells = this.canvas.cellsOf(member);
        const isOwnKey =
          keysOf(table).some(({ columns, where }) => !where && columns.length === 1 && columns[0] === name) &&
          !table.foreignKeys.some(({ columns }) => columns.includes(name));
        const keys = isOwnKey ? cells.fixedKeys(member, wanted(name)) : undefined;
        if (keys) return [name, (at) => keys[at]];
        if (!member.used && (member.field.nullable || !member.isKey))
          return [name, () => cells.resting(member)];
        return [name, (at) => cells.variable(member, `${prefix} ${table.name}${at + 1} ${name}`)];
      },
    );
    const made = Array.from({ length: count }, (_, at) =>
      makers.map(([name, make]) => [name, make(at)] as const),
    );
    const possible = made.filter((cells): cells is (readonly [string, Cell])[] =>
      cells.every(([, cell]) => cell),
    );
    const size = terms.range(`${prefix} ${table.name} rows`, 0, possible.length);
    const arranged = [...(world.arrangement ?? [])].filter(
      ([{ sources }]) => sources[0]?.table === table.name,
    );
    const needed = Math.max(0, ...arranged.map(([, [, end]]) => end));
    terms.require(terms.implies(this.canvas.inUse, terms.atMost(needed, size)));
    const slots = possible.map((entries, at): Slot => {
      const cells = new Map(entries);
      return {
        exists: terms.atMost(at + 1, size),
        cells,
        value: (column) => cells.get(column)?.operand ?? NULL,
      };
    });
    return { table, size, slots };
  }

  private constrain({ table, slots }: Slots): void {
    const { terms, world, members, context } = this.canvas;
    terms.comment(`Checks and keys of ${table.name}`);
    for (const slot of slots) this.requireChecks(table, slot);
    const solved = context.solvedColumns(table.name);
    const rows = this.rowsOf(table.name);
    const first = rows.length - slots.length;
    for (const unique of keysOf(table).filter(({ columns }) => columns.every((name) => solved.has(name)))) {
      slots.forEach((slot, at) => {
        for (const earlier of rows.slice(0, first + at))
          terms.require(terms.not(this.collide(table, unique, slot, earlier)));
      });
    }
    for (const key of table.foreignKeys.filter((each) => members.isEnforced(table, each))) {
      // Near, nothing is its own ancestor unless it has to be.
      const ordered =
        key.table === table.name && !world.relaxation && (key.acyclic === true || world.reach === 'near');
      const itself = Number(!key.acyclic && key.columns.every((name) => !columnOf(table, name).nullable));
      slots.slice(0, world.relaxation?.supported.get(table.name)).forEach((slot, at) => {
        const parents = ordered ? rows.slice(0, first + at + itself) : this.rowsOf(key.table);
        terms.require(terms.implies(slot.exists, this.refers(slot, table, key, parents)));
      });
    }
  }

  private mayBe(outcome: boolean, condition: Expr, row: Candidate): Bool {
    const { canvas } = this;
    const scopes = canvas.scopesFor([condition], (reference) => row.value((reference as ColumnRef).column));
    return canvas.terms.or(scopes.map((scope) => canvas.conditions.is(outcome, condition, scope)));
  }

  private equal(table: Table, column: string, left: Operand, right: Operand): Bool {
    const { domain } = columnOf(table, column);
    return this.canvas.conditions.operations.compare(
      left,
      '=',
      right,
      domain.kind === 'string' ? domain.collation : undefined,
    );
  }

  private collide(table: Table, { columns, where }: Unique, slot: Candidate, earlier: Candidate): Bool {
    const same = columns.map((name) => this.equal(table, name, slot.value(name), earlier.value(name)));
    const covered =
      where && !same.includes(false) ? [slot, earlier].map((row) => this.mayBe(true, where, row)) : [];
    return this.canvas.terms.and([slot.exists, ...same, ...covered]);
  }

  private refers(row: Candidate, table: Table, key: ForeignKey, parents: readonly Candidate[]): Bool {
    const { terms, conditions } = this.canvas;
    const exempt = terms.or(
      key.columns.map((name) => terms.not(conditions.operations.isPresent(row.value(name)))),
    );
    if (exempt === true) return true;
    const isParent = (parent: Candidate): Bool =>
      terms.and([
        parent.exists,
        ...key.columns.map((name, at) =>
          this.equal(table, name, row.value(name), parent.value(key.references[at] ?? name)),
        ),
      ]);
    return terms.or([exempt, ...parents.map(isParent)]);
  }
}
