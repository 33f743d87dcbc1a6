import { entry } from '../../model/memo';
import { connected } from '../../model/partition';
import { tableOf } from '../../model/schema';
import { Usage } from '../columns';
import type { Goal } from '../goals';
import { ROOMS } from '../sizes';
import { run } from './attempt';
import type { Board, Seat } from './board';
import type { Attempt } from './prepare';

/**
 * Ways of making room for goals that hold nowhere, from the cheapest up: add rows; solve the goals'
 * tables again; do that, and let the goals that are placed move between states.
 */
export type Remedy = 'append' | 'replace' | 'rearrange';

const EFFORT = { append: 1000, replace: 3000, rearrange: 6000 };
/** Pairs of an offered goal and a state in one attempt. */
const OFFERS = 80;
const SEATS = 4;
/** The placed goals that one attempt is to solve again, and the most that it ever does. */
const [USUAL_LOAD, MOST_LOAD] = [80, 400];
/** The most pairs of a goal and a state to consider when goals may move. */
const MOVABLE_CHOICES = 900;
/** Up to this many goals on the tables, the search can afford every value and more rows. */
const FEW_GOALS = 12;

interface Gap {
  readonly tables: ReadonlySet<string>;
  readonly goals: readonly Goal[];
}

/** Splits goals so that the tables of one set share no goal and no foreign key with another's. */
function independent(board: Board, goals: readonly Goal[]): Gap[] {
  const { schema } = board.workshop.context;
  const items = goals.map((goal) => ({
    goal,
    tables: new Usage(schema, goal.parts).withParents(goal.tables),
  }));
  const open = new Set(items.flatMap(({ tables }) => [...tables]));
  const neighbours = new Map(
    [...open].map((table) => {
      const tied = [
        ...board.touching([table]).flatMap((goal) => goal.tables),
        ...tableOf(schema, table).foreignKeys.map((key) => key.table),
      ];
      return [table, [...new Set([table, ...tied])].filter((other) => open.has(other))];
    }),
  );
  return connected(items, ({ tables }) => [...tables].flatMap((table) => neighbours.get(table) ?? [])).map(
    (group) => ({
      tables: new Set(group.flatMap(({ tables }) => [...tables]).sort()),
      goals: group.map(({ goal }) => goal),
    }),
  );
}

/** The states that are cheapest to solve again, of those that some goal has yet to try. */
function lightSeats(board: Board, { tables }: Gap, untried: ReadonlySet<Seat>): Seat[] {
  const homes = board.touching(tables).map((goal) => board.homesOf(goal));
  const loads = [...untried]
    .map((seat) => ({ seat, load: homes.filter((each) => each.length === 1 && each[0] === seat).length }))
    .filter(({ load }) => load <= MOST_LOAD)
    .sort((a, b) => a.load - b.load);
  let total = 0;
  return loads.filter(({ load }, at) => (total += load) <= USUAL_LOAD || at === 0).map(({ seat }) => seat);
}

function attemptFor(
  board: Board,
  gap: Gap,
  remedy: Remedy,
  untried: (goal: Goal) => readonly Seat[],
): Attempt | undefined {
  const { tables, goals } = gap;
  const placed = board.touching(tables).length;
  const [appends, movable] = [remedy === 'append', remedy === 'rearrange'];
  const each = movable ? Math.min(SEATS + 2, Math.floor(MOVABLE_CHOICES / placed)) : SEATS;
  if (each < 2) return undefined;
  const allowed =
    remedy === 'replace' ? lightSeats(board, gap, new Set(goals.flatMap(untried))) : board.seats;
  const offers = new Map<Goal, Seat[]>();
  let choices = 0;
  for (const goal of goals) {
    const open = untried(goal).filter((seat) => allowed.includes(seat));
    const former = open.find((seat) => appends && seat === board.former.get(goal));
    const seats = former ? [former] : open.slice(0, each);
    if (seats.length > 0) offers.set(goal, seats);
    if ((choices += seats.length) >= OFFERS) break;
  }
  const room = movable && placed <= FEW_GOALS ? ROOMS[1] : ROOMS[0];

  return offers.size > 0 ? { tables, offers, appends, evicts: appends, movable, room } : undefined;
}

/** Applies a remedy to the goals that hold nowhere, until each has tried these states or has a place. */
export async function repair(board: Board, remedy: Remedy, seats = board.seats): Promise<void> {
  const tried = new Map<Goal, Set<Seat>>();
  while (!board.workshop.isOutOfTime()) {
    const rank = board.rankSeats();
    const untried = (goal: Goal): Seat[] =>
      rank(goal).flatMap(({ seat, clashes }) =>
        (remedy === 'rearrange' ? !tried.has(goal) : clashes === 0 && !tried.get(goal)?.has(seat)) &&
        seats.includes(seat)
          ? [seat]
          : [],
      );
    const goals = board.pending().filter((goal) => untried(goal).length > 0);
    const attempts = independent(board, goals).flatMap(
      (gap) => attemptFor(board, gap, remedy, untried) ?? [],
    );
    if (attempts.length === 0) return;
    for (const [goal, offered] of attempts.flatMap(({ offers }) => [...offers]))
      for (const seat of offered) entry(tried, goal, () => new Set()).add(seat);
    const adopted = await run(board, attempts, remedy, EFFORT[remedy]);
    // New rows may have been too few for all the goals, so those that are left may ask again.
    for (const [at, { appends, offers }] of attempts.entries())
      if (appends && adopted[at] && board.pending([...offers.keys()]).length < offers.size)
        for (const goal of offers.keys()) tried.delete(goal);
    board.report();
  }
}
