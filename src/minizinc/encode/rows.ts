import { collatorOf } from '../../model/collation';
import type { Value } from '../../model/domain';
import type { ColumnRef, Expr } from '../../model/expression';
import { entry } from '../../model/memo';
import { columnOf, keysOf, tableOf, type ForeignKey, type Table, type Unique } from '../../model/schema';
import { rowsOf, type Row } from '../../model/state';
import type { Member } from '../domains/classes';
import type { Bool, Int } from '../terms/terms';
import type { Wide } from '../terms/wide';
import type { EncodingContext } from './context';
import { fixedCell, type Valuation, type EncodedCell } from './cells';
import { NULL, type Operand } from './operand';
import { presetSlots, type SlotPreset } from './symmetry-breaking';

/** A row that a search may hit: one that stays as it is, a slot, or a slot's copies. */
export interface CandidateRow {
  readonly exists: Bool;
  readonly value: (column: string) => Operand;
  /** How many rows it stands for, if not one. */
  readonly weight?: Wide;
}

export interface Slot extends CandidateRow {
  readonly cells: ReadonlyMap<string, EncodedCell>;
  /** It exists if this variable is at least `least`. */
  readonly counter: Int;
  readonly least: number;
}

/** The rows that the solver may add to one table. Slots that are alike share a counter, and so fill up in order. */
export interface Slots {
  readonly table: Table;
  /** The slots' counters, which add up to the number of new rows. */
  readonly sizes: readonly Int[];
  readonly slots: readonly Slot[];
}

export function readSlot({ cells }: Slot, answer: Valuation): Row {
  return new Map([...cells].map(([name, cell]) => [name, cell.read(answer)]));
}

/** Declares each open table's slots, and holds them to the table's checks and keys. */
export class RowEncoder {
  readonly opened = new Map<string, Slots>();
  private readonly given = new Map<string, CandidateRow[]>();

  constructor(private readonly encoding: EncodingContext) {
    const { context, problem, members } = encoding;
    const references = members.referencesFromBase();
    for (const [name, { slots }] of problem.open) {
      const wanted = (column: string): Value[] =>
        references.flatMap(({ table, key }) =>
          key.table === name && key.references.includes(column)
            ? members.column(table.name, key.columns[key.references.indexOf(column)] ?? column).given
            : [],
        );
      const table = tableOf(context.schema, name);
      this.opened.set(name, this.declare(table, presetSlots(encoding, table, slots, wanted)));
    }
    for (const slots of this.opened.values()) this.constrain(slots);
    for (const { table, key } of references) {
      for (const row of this.baseOf(table.name))
        encoding.terms.require(
          encoding.terms.implies(encoding.inUse, this.refers(row, table, key, this.rowsOf(key.table))),
        );
    }
  }

  /** The rows that stay, then the slots. */
  rowsOf(table: string): CandidateRow[] {
    return [...this.baseOf(table), ...(this.opened.get(table)?.slots ?? [])];
  }

  requireChecks(table: Table, row: CandidateRow): void {
    const { terms } = this.encoding;
    for (const { condition } of table.checks)
      terms.require(terms.implies(row.exists, terms.not(this.mayBe(false, condition, row))));
  }

  private baseOf(name: string): CandidateRow[] {
    return entry(this.given, name, () => {
      const table = tableOf(this.encoding.context.schema, name);
      return rowsOf(this.encoding.problem.base, name).map((row) => {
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

  private declare(table: Table, presets: readonly SlotPreset[]): Slots {
    const { terms, context, members, prefix } = this.encoding;
    if (presets.length === 0) return { table, sizes: [], slots: [] };
    terms.comment(`New rows of ${table.name}`);
    const columns = [...context.solvedColumns(table.name)].map((name) => members.column(table.name, name));
    const cellFor = (member: Member, preset: SlotPreset, at: number): EncodedCell | undefined => {
      const cells = this.encoding.cellsOf(member);
      const known = preset.keys.get(member.field.name);
      if (known) return known;
      if (!member.used && (member.field.nullable || !member.isKey)) return cells.resting(member);
      return cells.variable(member, `${prefix} ${table.name}${at + 1} ${member.field.name}`);
    };
    const made = presets.map((preset, at) =>
      columns.map((member) => [member.field.name, cellFor(member, preset, at)] as const),
    );
    if (!made.every((cells): cells is (readonly [string, EncodedCell])[] => cells.every(([, cell]) => cell)))
      return { table, sizes: [], slots: [] };

    const reserved = presets.filter(({ named }) => named).length;
    const size = terms.range(`${prefix} ${table.name} rows`, 0, presets.length - reserved);
    const slots = made.map((entries, at): Slot => {
      const cells = new Map(entries);
      const [counter, least] =
        at < reserved
          ? [terms.range(`${prefix} ${table.name}${at + 1} exists`, 0, 1), 1]
          : [size, at - reserved + 1];
      return {
        counter,
        least,
        exists: terms.atMost(least, counter),
        cells,
        value: (column) => cells.get(column)?.operand ?? NULL,
      };
    });
    return { table, sizes: [...new Set(slots.map(({ counter }) => counter))], slots };
  }

  private constrain({ table, slots }: Slots): void {
    const { terms, problem, members, context } = this.encoding;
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
      // With reduced domains, a self-reference points only to an earlier row, which rules out cycles.
      const ordered =
        key.table === table.name &&
        !problem.relaxation &&
        (key.acyclic === true || problem.domains === 'reduced');
      const itself = Number(!key.acyclic && key.columns.every((name) => !columnOf(table, name).nullable));
      slots.slice(0, problem.relaxation?.supported.get(table.name)).forEach((slot, at) => {
        const parents = ordered ? rows.slice(0, first + at + itself) : this.rowsOf(key.table);
        terms.require(terms.implies(slot.exists, this.refers(slot, table, key, parents)));
      });
    }
  }

  private mayBe(outcome: boolean, condition: Expr, row: CandidateRow): Bool {
    const { encoding } = this;
    const scopes = encoding.scopesFor([condition], (reference) => row.value((reference as ColumnRef).column));
    return encoding.terms.or(scopes.map((scope) => encoding.conditions.is(outcome, condition, scope)));
  }

  /**
   * Where it is not sure that two strings are equal, a state must obey the key either way. A proof may assume
   * whichever suits the key, which is to differ for a unique and to be equal for a reference.
   */
  private equal(
    table: Table,
    column: string,
    left: Operand,
    right: Operand,
    key: 'unique' | 'reference',
  ): Bool {
    const { conditions, problem } = this.encoding;
    const { domain } = columnOf(table, column);
    const mode = key === (problem.relaxation ? 'reference' : 'unique') ? 'loose' : 'strict';
    const collator = domain.kind === 'string' ? collatorOf(domain.collation, mode) : undefined;
    return conditions.operations.compare(left, '=', right, collator);
  }

  private collide(table: Table, { columns, where }: Unique, slot: Slot, earlier: CandidateRow | Slot): Bool {
    const same = columns.map((name) =>
      this.equal(table, name, slot.value(name), earlier.value(name), 'unique'),
    );
    const covered =
      where && !same.includes(false) ? [slot, earlier].map((row) => this.mayBe(true, where, row)) : [];
    const implied = 'counter' in earlier && earlier.counter === slot.counter;
    return this.encoding.terms.and([slot.exists, implied || earlier.exists, ...same, ...covered]);
  }

  private refers(row: CandidateRow, table: Table, key: ForeignKey, parents: readonly CandidateRow[]): Bool {
    const { terms, conditions } = this.encoding;
    const exempt = terms.or(
      key.columns.map((name) => terms.not(conditions.operations.isPresent(row.value(name)))),
    );
    if (exempt === true) return true;
    const isParent = (parent: CandidateRow): Bool =>
      terms.and([
        parent.exists,
        ...key.columns.map((name, at) =>
          this.equal(table, name, row.value(name), parent.value(key.references[at] ?? name), 'reference'),
        ),
      ]);
    return terms.or([exempt, ...parents.map(isParent)]);
  }
}
