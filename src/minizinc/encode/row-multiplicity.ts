import type { Value } from '../../model/domain';
import { keysOf, type Table } from '../../model/schema';
import type { Row } from '../../model/state';
import type { Int } from '../terms/terms';
import { narrow } from '../terms/wide';
import type { EncodingContext } from './context';
import type { Valuation, CopiedCell } from './cells';
import { readSlot, type CandidateRow, type RowEncoder, type Slot, type Slots } from './rows';

/** More rows like a slot's, which differ from it in one column of each key. */
interface Batch extends CandidateRow {
  readonly slot: Slot;
  /** Picks the slot's weight, which is one more than `count`. */
  readonly choice: Int;
  readonly count: Int;
  readonly copies: (answer: Valuation) => number;
  readonly keys: ReadonlyMap<string, CopiedCell>;
}

type KeyMaker = (name: string) => CopiedCell;

/** Lets a slot stand for many rows, so that the size of a model does not depend on its counts. */
export class RowMultiplicity {
  private readonly batches = new Map<string, readonly Batch[]>();
  private readonly expanded = new Map<Batch, Row[] | undefined>();

  constructor(
    private readonly encoding: EncodingContext,
    private readonly rows: RowEncoder,
  ) {}

  of(table: string): readonly Batch[] {
    const known = this.batches.get(table);
    if (known) return known;
    // Empty while it is being made, which ends a cycle of keys.
    this.batches.set(table, []);
    const slots = this.rows.opened.get(table);
    const weights = this.encoding.problem.open.get(table)?.weights ?? [];
    if (slots && weights.length > 0) this.batches.set(table, this.declare(slots, weights));
    return this.batches.get(table) ?? [];
  }

  /** Undefined if a key runs out of values. */
  read(table: string, answer: Valuation): Row[] | undefined {
    const made = this.of(table).map((batch) => this.expand(batch, answer));
    return made.every((rows) => rows !== undefined) ? made.flat() : undefined;
  }

  private expand(batch: Batch, answer: Valuation): Row[] | undefined {
    if (this.expanded.has(batch)) return this.expanded.get(batch);
    const model = readSlot(batch.slot, answer);
    const rows = Array.from(
      { length: batch.copies(answer) },
      () => new Map<string, Value | undefined>(model),
    );
    for (const [name, key] of batch.keys) for (const row of rows) row.set(name, key.next(answer));
    const whole = [...batch.keys.keys()].every(
      (name) => rows.at(-1)?.get(name) !== undefined || rows.length === 0,
    );
    this.expanded.set(batch, whole ? (rows as Row[]) : undefined);
    return this.expanded.get(batch);
  }

  private declare({ table, slots }: Slots, weights: readonly number[]): Batch[] {
    const { terms, prefix, members, context } = this.encoding;
    terms.comment(
      `Rows that a slot of ${table.name} stands for: ${[1, ...weights].map((rows, at) => `${at} = ${rows}`).join(', ')}`,
    );
    const choices = slots.map((_, at) =>
      terms.range(`${prefix} ${table.name}${at + 1} weight`, 0, weights.length),
    );
    const counts = choices.map((choice) => terms.element([0, ...weights.map((rows) => rows - 1)], choice));
    const solved = context.solvedColumns(table.name);
    const makers = new Map<string, KeyMaker>();
    for (const { columns } of keysOf(table)) {
      const used = columns.map((name) => solved.has(name) && members.column(table.name, name));
      if (
        used.some(
          (member) => !member || (member.field.nullable && !member.used) || makers.has(member.field.name),
        )
      )
        continue;
      // A column that few conditions mention is the least likely to be needed the same in all copies.
      const ranked = used.filter((member) => member !== false).sort((a, b) => a.atoms.size - b.atoms.size);
      const found = ranked.some(({ field: { name } }) => {
        const maker = this.keyMaker(table, name, terms.sum(counts));
        return maker && makers.set(name, maker);
      });
      if (!found) {
        terms.require(terms.equal(terms.sum(counts), 0));
        return [];
      }
    }
    return slots.map((slot, at) => {
      const [choice = 0, count = 0] = [choices[at], counts[at]];
      const keys = new Map(
        [...makers].map(([name, make]) => [name, make(`${prefix} ${table.name}${at + 1} copies ${name}`)]),
      );
      const exists = terms.atMost(1, choice);
      const batch: Batch = {
        slot,
        choice,
        count,
        copies: (answer) => (weights[answer(choice) - 1] ?? 1) - 1,
        keys,
        exists,
        weight: narrow(count),
        value: (name) => keys.get(name)?.operand ?? slot.value(name),
      };
      terms.require(terms.implies(exists, slot.exists));
      this.rows.requireChecks(table, batch);
      return batch;
    });
  }

  /** A key that is also a foreign key takes its values from the copies of its parent's first slot. */
  private keyMaker(table: Table, name: string, total: Int): KeyMaker | undefined {
    const { terms, members } = this.encoding;
    const member = members.column(table.name, name);
    const [key, another] = table.foreignKeys.filter(({ columns }) => columns.includes(name));
    if (!key) return this.encoding.cellsOf(member).copiedKeys(member);
    const [parent] = another || key.columns.length > 1 ? [] : this.of(key.table);
    const [referenced = name] = key.references;
    const cell = parent?.keys.get(referenced);
    if (!parent || !cell) return undefined;
    terms.require(terms.atMost(total, parent.count));
    let taken = 0;
    return () => ({
      operand: cell.operand,
      next: (answer) => this.expand(parent, answer)?.[taken++]?.get(referenced),
    });
  }
}
