import type { Source } from '../../model/case';
import type { Value } from '../../model/domain';
import type { Constant } from '../../model/expression';
import { keysOf, type Table } from '../../model/schema';
import type { Member } from '../domains/classes';
import { rescale } from '../domains/numbers';
import type { Lane } from '../world';
import type { Canvas } from './canvas';
import type { Cell } from './cells';

/** What is known of a slot before the search. */
export interface Seat {
  /** Keys that take a value of their own in each slot. */
  readonly keys: ReadonlyMap<string, Cell>;
  /** Whether conditions name its key. */
  readonly named: boolean;
  readonly lanes: Lane[];
}

/** Whether the column is a key by itself, and refers to nothing. */
function isOwnKey(table: Table, name: string): boolean {
  return (
    keysOf(table).some(({ columns, where }) => !where && columns.length === 1 && columns[0] === name) &&
    !table.foreignKeys.some(({ columns }) => columns.includes(name))
  );
}

function valueIn({ field }: Member, constant: Constant | undefined): Value | undefined {
  return typeof constant?.value === 'bigint'
    ? rescale(constant.value, constant.type, field.domain)
    : constant?.value;
}

/** Hands out keys and lanes to the slots of a world. */
export class Seating {
  private readonly places = new Map<Source, Seat>();

  constructor(private readonly canvas: Canvas) {}

  /** At least `count` seats: those with named keys, then those with lanes, then the rest. */
  add(table: Table, count: number, referenced: (column: string) => Value[]): Seat[] {
    const { context, members, world } = this.canvas;
    const keys = new Map<string, Cell[]>();
    let [named, total] = [0, count];
    for (const name of count > 0 ? context.solvedColumns(table.name) : []) {
      if (!isOwnKey(table, name)) continue;
      const member = members.column(table.name, name);
      const fixed = this.canvas.cellsOf(member).fixedKeys(member, referenced(name));
      // Values that conditions name for a second key could be needed in any row.
      if (!fixed || (keys.size > 0 && (fixed.named.length > 0 || fixed.others.length < total))) continue;
      if (keys.size === 0) [named, total] = [fixed.named.length, fixed.named.length + fixed.others.length];
      keys.set(name, [...fixed.named, ...fixed.others]);
    }
    const seats = Array.from({ length: total }, (_, at): Seat => {
      const own = [...keys].flatMap(([name, cells]) => (cells[at] ? [[name, cells[at]] as const] : []));
      return { keys: new Map(own), named: at < named, lanes: [] };
    });

    const [key = ''] = keys.keys();
    const byKey = new Map(seats.slice(0, named).map((seat) => [seat.keys.get(key)?.read(Number), seat]));
    const unnamed = seats.slice(named);
    for (const lane of world.open.get(table.name)?.lanes ?? []) {
      const own = named > 0 ? valueIn(members.column(table.name, key), lane.values.get(key)) : undefined;
      const seat = byKey.get(own) ?? unnamed.shift();
      if (!seat) continue;
      seat.lanes.push(lane);
      for (const source of lane.sources) this.places.set(source, seat);
    }
    return seats;
  }

  /** The value that a seat's lanes need in a column, if they need one. */
  valueFor({ lanes }: Seat, member: Member): Value | undefined {
    const { name } = member.field;
    const constants = lanes.map(({ values }) => valueIn(member, values.get(name)));
    const keys = lanes.map(({ ties }) => {
      const tie = ties.get(name);
      return tie && this.places.get(tie.source)?.keys.get(tie.column)?.read(Number);
    });
    return [...constants, ...keys].find((value) => value !== undefined);
  }
}
