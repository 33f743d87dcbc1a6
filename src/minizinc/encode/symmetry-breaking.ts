import type { Value } from '../../model/domain';
import type { Constant } from '../../model/expression';
import type { Source } from '../../model/query';
import { keysOf, type Table } from '../../model/schema';
import type { Member } from '../domains/classes';
import { rescale } from '../domains/numbers';
import type { PlannedRow } from '../state-problem';
import type { EncodingContext } from './context';
import type { Cell } from './cells';

/** What is known of a slot before the search. */
export interface SlotPreset {
  /** Keys that take a value of their own in each slot. */
  readonly keys: ReadonlyMap<string, Cell>;
  /** Whether conditions name its key. */
  readonly named: boolean;
  readonly plannedRows: PlannedRow[];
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
export class SymmetryBreaking {
  private readonly places = new Map<Source, SlotPreset>();

  constructor(private readonly encoding: EncodingContext) {}

  /** At least `count` seats: those with named keys, then those with lanes, then the rest. */
  add(table: Table, count: number, referenced: (column: string) => Value[]): SlotPreset[] {
    const { context, members, problem } = this.encoding;
    const keys = new Map<string, Cell[]>();
    let [named, total] = [0, count];
    for (const name of count > 0 ? context.solvedColumns(table.name) : []) {
      if (!isOwnKey(table, name)) continue;
      const member = members.column(table.name, name);
      const fixed = this.encoding.cellsOf(member).fixedKeys(member, referenced(name));
      // Values that conditions name for a second key could be needed in any row.
      if (!fixed || (keys.size > 0 && (fixed.named.length > 0 || fixed.others.length < total))) continue;
      if (keys.size === 0) [named, total] = [fixed.named.length, fixed.named.length + fixed.others.length];
      keys.set(name, [...fixed.named, ...fixed.others]);
    }
    const presets = Array.from({ length: total }, (_, at): SlotPreset => {
      const own = [...keys].flatMap(([name, cells]) => (cells[at] ? [[name, cells[at]] as const] : []));
      return { keys: new Map(own), named: at < named, plannedRows: [] };
    });

    const [key = ''] = keys.keys();
    const byKey = new Map(
      presets.slice(0, named).map((preset) => [preset.keys.get(key)?.read(Number), preset]),
    );
    const unnamed = presets.slice(named);
    for (const plannedRow of problem.open.get(table.name)?.plannedRows ?? []) {
      const own =
        named > 0 ? valueIn(members.column(table.name, key), plannedRow.values.get(key)) : undefined;
      const preset = byKey.get(own) ?? unnamed.shift();
      if (!preset) continue;
      preset.plannedRows.push(plannedRow);
      for (const source of plannedRow.sources) this.places.set(source, preset);
    }
    return presets;
  }

  /** The value that a seat's lanes need in a column, if they need one. */
  valueFor({ plannedRows }: SlotPreset, member: Member): Value | undefined {
    const { name } = member.field;
    const constants = plannedRows.map(({ values }) => valueIn(member, values.get(name)));
    const keys = plannedRows.map(({ ties }) => {
      const tie = ties.get(name);
      return tie && this.places.get(tie.source)?.keys.get(tie.column)?.read(Number);
    });
    return [...constants, ...keys].find((value) => value !== undefined);
  }
}
