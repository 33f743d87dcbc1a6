import { referenceFault } from '../../model/evaluate/integrity';
import { entry } from '../../model/memo';
import type { ForeignKey, Table } from '../../model/schema';
import { rowsOf, type State } from '../../model/state';
import type { Board, Seat } from './board';

/** Larger tables come from counts, which the solver has already met exactly. */
const MOST_ROWS = 200;

/** Drops the states that no goal needs, the last first. A state from the previous plan stays while it has its cases. */
export function dropSpareSeats(board: Board): void {
  const inUse = new Set(
    [...board.pinned].flatMap(([goal, seat]) =>
      seat.id !== undefined && board.holds(goal, seat) ? [seat] : [],
    ),
  );
  for (const seat of board.seats.toReversed()) {
    if (!inUse.has(seat) && board.dependentsOf(seat).length === 0)
      board.seats = board.seats.filter((other) => other !== seat);
  }
}

/** Deletes each row that no goal and no foreign key needs. `mustKeep` can veto a change to a table. */
export function pruneRows(
  board: Board,
  within: ReadonlySet<string> | undefined,
  mustKeep: (seat: Seat, table: string, state: State) => boolean,
): void {
  const { schema } = board.workshop.context;
  const referrers = new Map<string, { table: Table; key: ForeignKey }[]>();
  for (const table of schema.values())
    for (const key of table.foreignKeys) entry(referrers, key.table, () => []).push({ table, key });

  const pruneTable = (seat: Seat, name: string): boolean => {
    const goals = board.touching([name]);
    const before = rowsOf(seat.state, name);
    for (const row of before.toReversed()) {
      const { state } = seat;
      const smaller = new Map(state).set(
        name,
        rowsOf(state, name).filter((other) => other !== row),
      );
      if (
        referrers
          .get(name)
          ?.some(({ table, key }) => !table.kept && referenceFault(table, key, schema, smaller)) ||
        mustKeep(seat, name, smaller)
      )
        continue;
      seat.state = smaller;
      const broken = goals.findIndex((goal) => !board.homeOf(goal));
      if (broken < 0) continue;
      seat.state = state;
      // The goal that needed this row is likely to need the next one too.
      goals.unshift(...goals.splice(broken, 1));
    }
    return rowsOf(seat.state, name).length < before.length;
  };

  for (const seat of board.seats.toReversed()) {
    const queue = new Set([...(within ?? seat.state.keys())].sort());
    for (const name of queue) {
      queue.delete(name);
      const table = schema.get(name);
      if (!table || table.kept || rowsOf(seat.state, name).length > MOST_ROWS || board.workshop.isOutOfTime())
        continue;
      if (pruneTable(seat, name)) for (const key of table.foreignKeys) queue.add(key.table);
    }
  }
}
