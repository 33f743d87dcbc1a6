import type { Task, Wish } from '../../minizinc/program';
import type { World } from '../../minizinc/world';
import type { State } from '../../model/state';
import { labelOf, type Goal, type GoalPart } from '../goals';
import { openingsFor, ROOMS, type Room } from '../sizes';
import { fearsRowsIn, rowsInTheWay, withInputs } from './appending';
import type { Board, Seat } from './board';

/** A try at placing goals, by solving some tables of some states again. */
export interface Attempt {
  /** The tables that may change. */
  readonly tables: ReadonlySet<string>;
  /** Whether they keep their rows and gain more, instead of being solved from nothing. */
  readonly appends: boolean;
  /** Whether rows that hold a key which an offered goal names are solved again even so. */
  readonly evicts?: boolean;
  /** The goals to place, each with the states to try. */
  readonly offers: ReadonlyMap<Goal, readonly Seat[]>;
  /** Whether goals that are already placed may move to another of the states. */
  readonly movable?: boolean;
  readonly room?: Room;
}

export interface Prepared {
  readonly attempt: Attempt;
  readonly task: Task;
  readonly worlds: ReadonlyMap<Seat, World>;
  readonly goals: ReadonlyMap<Wish, Goal>;
}

interface Choice {
  readonly seat: Seat;
  readonly parts: readonly GoalPart[];
}

/** How many states a goal that may move is tried on. */
const MOVES = 4;

/** The parts that the solver must see to. Undefined if one that it cannot change fails on the state. */
export function openParts(
  board: Board,
  goal: Goal,
  seat: Seat,
  tables: ReadonlySet<string>,
): GoalPart[] | undefined {
  const { judge } = board.workshop;
  const open = goal.parts.filter(
    (part) => part.tables.some((table) => tables.has(table)) || !judge.inputsFor(part, seat.state),
  );
  const isStuck = (part: GoalPart): boolean =>
    part.tables.length > 0 && !part.tables.some((table) => tables.has(table));
  return open.some(isStuck) ? undefined : open;
}

/** The placed goals that the attempt could break, each with the states that it may end up in. */
function protectedGoals(board: Board, attempt: Attempt, seats: readonly Seat[]): Map<Goal, readonly Seat[]> {
  const { tables, offers, movable } = attempt;
  const rank = board.rankSeats();
  const movesTo = (goal: Goal): Seat[] =>
    rank(goal)
      .filter(({ seat }) => seats.includes(seat))
      .slice(0, MOVES)
      .map(({ seat }) => seat);
  const kept = new Map<Goal, readonly Seat[]>();
  for (const goal of board.touching(tables)) {
    const homes = offers.has(goal) ? [] : board.homesOf(goal);
    const pin = homes.find((seat) => seat === board.pinned.get(goal));
    const refuge = homes.find((seat) => !seats.includes(seat));
    if (pin && refuge && seats.includes(pin) && pin.id === undefined) board.pinned.set(goal, refuge);
    const stays = pin?.id !== undefined && seats.includes(pin);
    if (homes.length === 0 || (refuge && !stays)) continue;
    if (movable)
      kept.set(
        goal,
        seats.filter((seat) => homes.includes(seat) || movesTo(goal).includes(seat)),
      );
    else kept.set(goal, pin ? [pin] : homes.slice(-1));
  }
  return kept;
}

/** The rows of a state that the attempt leaves as they are. */
function baseOf(board: Board, { tables, appends, evicts, offers }: Attempt, seat: Seat): State {
  if (!appends) return new Map([...seat.state].filter(([table]) => !tables.has(table)));
  const offered = [...offers].flatMap(([goal, seats]) => (evicts && seats.includes(seat) ? [goal] : []));
  const evicted = rowsInTheWay(offered, seat.state, board.workshop.facts);
  return new Map(
    [...seat.state].map(([table, rows]) => [
      table,
      tables.has(table) && rows.some((row) => evicted.has(row))
        ? rows.filter((row) => !evicted.has(row))
        : rows,
    ]),
  );
}

/** States the attempt as a task for the solver. */
export function prepare(board: Board, attempt: Attempt): Prepared {
  const { tables, appends, offers } = attempt;
  const { judge, facts } = board.workshop;
  const offered = new Set([...offers.values()].flat());
  const seats = board.seats.filter((seat) => offered.has(seat));
  const bases = new Map(seats.map((seat) => [seat, baseOf(board, attempt, seat)]));
  const met = new Set<GoalPart>();

  /** When rows stay, a part that already holds only has to go on holding, and may as well keep its inputs. */
  const reduce = (part: GoalPart, seat: Seat): GoalPart[] => {
    const inputs = appends && judge.inputsFor(part, bases.get(seat) ?? seat.state);
    if (!inputs) return [part];
    if (!fearsRowsIn(part, tables)) return [];
    const fixed = { ...withInputs(part, inputs) };
    met.add(fixed);
    return [fixed];
  };
  const entries = [...protectedGoals(board, attempt, seats), ...offers]
    .map(([goal, options]) => ({
      goal,
      choices: options.flatMap((seat): Choice[] => {
        const parts = openParts(board, goal, seat, tables);
        return parts ? [{ seat, parts: parts.flatMap((part) => reduce(part, seat)) }] : [];
      }),
    }))
    .filter(({ goal, choices }) => offers.has(goal) || choices.every(({ parts }) => parts.length > 0));

  const worldFor = (seat: Seat, base: State): World => {
    const present = entries.flatMap(({ goal, choices }) =>
      choices.flatMap((choice) => (choice.seat === seat ? [{ goal, parts: choice.parts }] : [])),
    );
    const unmet = new Set(present.flatMap(({ parts }) => parts.filter((part) => !met.has(part))));
    const rooms = [attempt.room ?? ROOMS[0], ...present.flatMap(({ goal }) => board.rooms.get(goal) ?? [])];
    const room = ROOMS.findLast((each) => rooms.includes(each)) ?? ROOMS[0];
    return {
      base,
      open: openingsFor([...unmet], tables, room, facts, {
        replaced: appends ? new Map() : seat.state,
        plansAhead: !attempt.evicts,
      }),
      reach: rooms.some(({ reach }) => reach === 'full') ? 'full' : 'near',
    };
  };
  const worlds = new Map([...bases].map(([seat, base]) => [seat, worldFor(seat, base)]));
  const goals = new Map(
    entries.map(({ goal, choices }): [Wish, Goal] => [
      {
        label: labelOf(goal),
        required: !offers.has(goal),
        choices: choices.flatMap(({ seat, parts }) =>
          [...worlds].flatMap(([each, world]) => (each === seat ? [{ world, parts }] : [])),
        ),
      },
      goal,
    ]),
  );
  return { attempt, task: { worlds: [...worlds.values()], wishes: [...goals.keys()] }, worlds, goals };
}
