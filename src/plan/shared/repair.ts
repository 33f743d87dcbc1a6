import { connected } from '../../model/partition';
import { tableOf } from '../../model/schema';
import { Usage } from '../columns';
import type { Goal } from '../goals';
import { ROOMS } from '../sizes';
import { run, type Attempt } from './attempt';
import type { Board, Seat } from './board';

/** One way of making room for goals that hold nowhere. */
export interface Remedy {
  /** Whether a table keeps its rows and only gains more. */
  readonly appends: (table: string) => boolean;
  /** Whether placed goals may move to make way. */
  readonly movable: boolean;
  /** The only states to try. Default: those with the fewest known conflicts. */
  readonly seats?: readonly Seat[];
}

const EFFORT = 6000;
const OFFERS = 120;
const SEATS = 6;
/** The most pairs of a goal and a state to consider when goals may move. */
const MOVABLE_CHOICES = 900;
/** Up to this many goals on the tables, the search can afford every value and more rows. */
const FEW_GOALS = 12;

/** Splits goals so that the tables of one set share no goal and no foreign key with another's. */
function independent(board: Board, goals: readonly Goal[]): { tables: Set<string>; goals: Goal[] }[] {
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

/** Applies a remedy for as long as it places more goals. */
export async function repair(board: Board, remedy: Remedy): Promise<void> {
  for (let more = true; more;) {
    const rank = board.rankSeats();
    const sets = independent(board, board.pending());
    const attempts = sets.flatMap(({ tables, goals }): Attempt[] => {
      const choices = goals
        .map(
          (goal) =>
            [
              goal,
              rank(goal).flatMap(({ seat, clashes }) =>
                (remedy.movable || clashes === 0) && (remedy.seats?.includes(seat) ?? true) ? [seat] : [],
              ),
            ] as const,
        )
        .filter(([, seats]) => seats.length > 0)
        .slice(0, OFFERS);
      const placed = board.touching(tables).length;
      const affordable = remedy.movable ? Math.floor(MOVABLE_CHOICES / placed) : SEATS;
      if (affordable < 2) return [];
      const offers = new Map(
        choices.map(([goal, seats]) => [goal, seats.slice(0, Math.min(SEATS, affordable))]),
      );
      const room = remedy.movable && placed <= FEW_GOALS ? ROOMS[1] : ROOMS[0];
      return offers.size > 0
        ? [
            {
              tables,
              offers,
              appended: new Set([...tables].filter(remedy.appends)),
              movable: remedy.movable,
              room,
            },
          ]
        : [];
    });
    const before = sets.reduce((sum, { goals }) => sum + goals.length, 0);
    await run(board, attempts, 'repair', EFFORT);
    board.report();
    more = sets.some(({ goals }) => goals.length > OFFERS) && board.pending().length < before;
  }
}
