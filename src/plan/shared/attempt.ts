import type { Solution, Task, Wish } from '../../minizinc/program';
import type { World } from '../../minizinc/world';
import { searchesOf } from '../../model/case';
import { rowsOf, type State } from '../../model/state';
import { onlyGains } from '../counts';
import { labelOf, type Goal, type GoalPart } from '../goals';
import { openingsFor, ROOMS, type Room } from '../sizes';
import type { Board, Seat } from './board';

/** A try at placing goals, by solving some tables of some states again. */
export interface Attempt {
  /** The tables that may change. */
  readonly tables: ReadonlySet<string>;
  /** Those of them that keep their rows, and can only gain more. */
  readonly appended?: ReadonlySet<string>;
  /** The goals to place, each with the states to try. */
  readonly offers: ReadonlyMap<Goal, readonly Seat[]>;
  /** States to solve besides those offered. */
  readonly seats?: readonly Seat[];
  /** Whether goals that are already placed may move to another of the states. */
  readonly movable?: boolean;
  /** How many placed goals to protect besides the pinned ones. The others may have to be placed again. */
  readonly protect?: number;
  readonly room?: Room;
}

interface Prepared {
  readonly attempt: Attempt;
  readonly task: Task;
  readonly worlds: ReadonlyMap<Seat, World>;
  readonly goals: ReadonlyMap<Wish, Goal>;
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
  const { tables, appended, offers, movable, protect = Infinity } = attempt;
  const isSafe = (goal: Goal): boolean =>
    searchesOf(goal.parts.flatMap(({ steps }) => steps)).every((search) =>
      search.sources.every(({ table }) => !tables.has(table) || (appended?.has(table) && onlyGains(search))),
    );
  const rank = board.rankSeats();
  const movesTo = (goal: Goal): Seat[] =>
    rank(goal)
      .filter(({ seat }) => seats.includes(seat))
      .slice(0, MOVES)
      .map(({ seat }) => seat);
  const kept = new Map<Goal, readonly Seat[]>();
  let unpinned = 0;
  for (const goal of board.touching(tables)) {
    const homes = offers.has(goal) || isSafe(goal) ? [] : board.homesOf(goal);
    const pin = homes.find((seat) => seat === board.pinned.get(goal));
    const refuge = homes.find((seat) => !seats.includes(seat));
    if (pin && refuge && seats.includes(pin) && pin.id === undefined) board.pinned.set(goal, refuge);
    const stays = pin?.id !== undefined && seats.includes(pin);
    if (homes.length === 0 || (refuge && !stays) || (!pin && unpinned++ >= protect)) continue;
    kept.set(
      goal,
      movable
        ? seats.filter((seat) => homes.includes(seat) || movesTo(goal).includes(seat))
        : stays
          ? [pin]
          : [...new Set([...homes.slice(-1), pin ?? homes[0]])].filter((seat) => seat !== undefined),
    );
  }
  return kept;
}

function prepare(board: Board, attempt: Attempt): Prepared {
  const { tables, appended, offers } = attempt;
  const offered = new Set([...[...offers.values()].flat(), ...(attempt.seats ?? [])]);
  const seats = board.seats.filter((seat) => offered.has(seat));
  const entries = [...protectedGoals(board, attempt, seats), ...offers].map(([goal, options]) => ({
    goal,
    choices: options.flatMap((seat) => {
      const parts = openParts(board, goal, seat, tables);
      return parts ? [{ seat, parts }] : [];
    }),
  }));

  const worldFor = (seat: Seat): World => {
    const present = entries.filter(({ choices }) => choices.some((choice) => choice.seat === seat));
    const parts = new Set(
      present.flatMap(({ choices }) =>
        choices.flatMap((choice) => (choice.seat === seat ? choice.parts : [])),
      ),
    );
    const rooms = [attempt.room ?? ROOMS[0], ...present.flatMap(({ goal }) => board.rooms.get(goal) ?? [])];
    const room = ROOMS.findLast((each) => rooms.includes(each)) ?? ROOMS[0];
    const isReplaced = (table: string): boolean => tables.has(table) && !appended?.has(table);
    const split = (replaced: boolean): State =>
      new Map([...seat.state].filter(([table]) => isReplaced(table) === replaced));
    const unmet = [...parts].filter((part) => !board.workshop.judge.inputsFor(part, seat.state));
    const open = new Map([
      ...openingsFor([...parts], tables, room, board.workshop.facts, split(true)),
      ...[...(appended ? openingsFor(unmet, tables, room, board.workshop.facts) : [])].filter(
        ([table]) => !isReplaced(table),
      ),
    ]);
    return { base: split(false), open, reach: rooms.some(({ reach }) => reach === 'full') ? 'full' : 'near' };
  };
  const worlds = new Map(seats.map((seat) => [seat, worldFor(seat)]));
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

/** Takes the solver's rows if the evaluator agrees that they are an improvement. */
function adopt(board: Board, { attempt, worlds, goals }: Prepared, solution: Solution): boolean {
  const before = new Map([...worlds.keys()].map((seat) => [seat, seat.state]));
  const rows = (): number =>
    [...worlds.keys()]
      .flatMap(({ state }) => [...attempt.tables].map((table) => rowsOf(state, table).length))
      .reduce((a, b) => a + b, 0);
  const rowsBefore = rows();
  let valid = true;
  for (const [seat, world] of worlds) {
    const state = board.workshop.stateOf(solution, world);
    if (typeof state === 'string') valid = false;
    else
      seat.state = new Map([
        ...seat.state,
        ...[...attempt.tables].map((table) => [table, rowsOf(state, table)] as const),
      ]);
  }
  const placed = (required: boolean): boolean[] =>
    [...goals].flatMap(([wish, goal]) =>
      wish.required === required ? [board.homeOf(goal) !== undefined] : [],
    );
  if (!valid || placed(true).includes(false) || !(placed(false).includes(true) || rows() < rowsBefore)) {
    for (const [seat, state] of before) seat.state = state;
    return false;
  }
  for (const [wish, goal] of goals) {
    const [seat] = [...worlds].find(([, world]) => world === solution.granted.get(wish)) ?? [];
    if (seat && (!wish.required || board.pinned.has(goal))) board.pinned.set(goal, seat);
  }
  return true;
}

/** Runs attempts that change different tables, side by side. True if any of them changed the board. */
export async function run(
  board: Board,
  attempts: readonly Attempt[],
  label: string,
  effort: number,
): Promise<boolean> {
  if (attempts.length === 0 || board.workshop.isOutOfTime()) return false;
  const prepared = attempts.map((attempt) => prepare(board, attempt));
  const verdicts = await board.workshop.solve(
    prepared.map(({ task }) => task),
    { label, effort, insist: true },
  );
  const adopted = prepared.map((each, at) => {
    const verdict = verdicts[at];
    return verdict?.kind === 'solved' && adopt(board, each, verdict);
  });
  if (process.env.XL)
    console.error(
      'offers left:',
      attempts
        .flatMap((a) => board.pending([...a.offers.keys()]))
        .slice(0, 6)
        .map(labelOf)
        .join(),
    );
  if (process.env.XT)
    console.error(
      label,
      attempts.length,
      'offers',
      attempts.reduce((s, a) => s + a.offers.size, 0),
      'left',
      attempts.reduce((s, a) => s + board.pending([...a.offers.keys()]).length, 0),
      'wishes',
      prepared.reduce((s, p) => s + p.goals.size, 0),
      'adopted',
      adopted.filter(Boolean).length,
      verdicts
        .filter((v) => v.kind !== 'solved')
        .map((v) => v.kind)
        .join(),
      'rows',
      board.seats.map((s) => [...s.state.values()].reduce((n, r) => n + r.length, 0)).join('+'),
    );
  return adopted.includes(true);
}
