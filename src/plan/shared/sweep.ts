import { searchesOf } from '../../model/case';
import { wantsOneHit } from '../counts';
import { entry } from '../../model/memo';
import { emptyState } from '../../model/state';
import { Usage } from '../columns';
import type { Goal, GoalPart } from '../goals';
import { run } from './attempt';
import type { Board, Seat } from './board';
import { askedOfHubs, clustersOf, hubsOf, type Cluster } from './clusters';
import { colour, heavyFirst } from './colouring';
import { Supply } from './implied';
import { openParts, type Attempt } from './prepare';

const EFFORT = 1500;
/** Goals for one cluster in one round. Most of the others then hold without being asked for. */
const OFFERS = 120;
/** Up to this many pairs of a goal and a state in all, every goal is offered every state at once. */
const JOINT = 150;

/** With more placed goals than this on its states, a cluster is not solved again but added to. */
const CROWD = 60;

/** Offers each cluster's goals to one state after another, until they hold or every state has been tried. */
async function sweep(
  board: Board,
  clusters: readonly Cluster[],
  first: ReadonlyMap<Goal, Seat>,
): Promise<void> {
  const { facts, judge } = board.workshop;
  const tried = new Map<Goal, Set<Seat>>();
  const deferred = new Set<Goal>();
  for (;;) {
    const rank = board.rankSeats();
    const pending = clusters.map(({ goals }) => board.pending(goals));
    const joint = pending.flat().length * board.seats.length <= JOINT;
    const attempts = clusters.flatMap(({ tables, goals }, at): Attempt[] => {
      // Goals that only need hits hardly disturb each other, so rows that are there can stay.
      const additive =
        !joint &&
        goals.every(({ parts }) => parts.every(({ steps }) => searchesOf(steps).every(wantsOneHit)));
      const offers = new Map<Goal, Seat[]>();
      const supplies = new Map(board.seats.map((seat) => [seat, new Supply(facts)]));
      let choices = 0;
      for (const goal of pending[at] ?? []) {
        if (choices >= (additive ? 4 * OFFERS : OFFERS) && !joint) break;
        const done = entry(tried, goal, () => new Set());
        const untried = rank(goal)
          .flatMap(({ seat, clashes }) =>
            clashes > 0 || done.has(seat) || !openParts(board, goal, seat, tables) ? [] : [seat],
          )
          .sort((a, b) => Number(b === first.get(goal)) - Number(a === first.get(goal)));
        const seats = untried.slice(0, joint ? 4 : 1 + done.size);
        const supply = seats[0] && supplies.get(seats[0]);
        const isServed = (part: GoalPart): boolean =>
          !!seats[0] && (!!judge.inputsFor(part, seats[0].state) || !!supply?.serves(part));
        if (!deferred.has(goal) && done.size === 0 && goal.parts.every(isServed)) {
          deferred.add(goal);
          continue;
        }
        if (seats.length === 1) supply?.add(goal);
        for (const seat of seats) done.add(seat);
        if (seats.length > 0) offers.set(goal, seats);
        choices += seats.length;
      }
      const offered = new Set([...offers.values()].flat());
      const load = goals.filter(
        (goal) => board.homeOf(goal) && board.homesOf(goal).every((seat) => offered.has(seat)),
      ).length;
      return offers.size > 0 ? [{ tables, offers, appends: additive || load > CROWD }] : [];
    });
    if (attempts.length === 0 || board.workshop.isOutOfTime()) return;
    await run(board, attempts, 'share', EFFORT);
    board.report();
  }
}

/** Builds as many states as the known conflicts call for: the hubs' rows first, then each cluster's. */
export async function build(board: Board): Promise<void> {
  const { workshop, conflicts } = board;
  const { schema } = workshop.context;
  const goals = heavyFirst(board.goals, workshop.facts);
  const usage = new Usage(
    schema,
    goals.flatMap(({ parts }) => parts),
  );
  const hubs = hubsOf(goals, usage);
  const colours = colour(goals, conflicts, workshop.facts);
  board.seats = Array.from(new Set(colours.values()), () => ({ state: emptyState(schema) }));
  const first = new Map(
    [...colours].flatMap(([goal, at]) => board.seats.slice(at, at + 1).map((seat) => [goal, seat] as const)),
  );

  const isInner = (goal: Goal): boolean =>
    goal.tables.length > 0 && goal.tables.every((table) => hubs.has(table));
  const outer = goals.filter((goal) => !isInner(goal));
  if (hubs.size > 0) {
    const asked = new Map<string, Goal>();
    for (const goal of outer) {
      const [essential, ...helpful] = askedOfHubs(goal, hubs, workshop);
      for (const each of [essential, ...helpful])
        if (each && each.parts.length > 0) entry(asked, each.key, () => each);
      const seat = first.get(goal);
      if (seat && essential && essential.parts.length > 0 && conflicts.marksOf(goal).length > 0) {
        board.tied.set(
          entry(asked, `${board.seats.indexOf(seat)} ${essential.key}`, () => ({ ...essential })),
          seat,
        );
      }
    }
    board.goals = heavyFirst([...goals.filter(isInner), ...asked.values()], workshop.facts);
    await sweep(board, clustersOf(board.goals, usage, new Set()), first);
    for (const each of asked.values()) board.pinned.delete(each);
  }
  board.goals = goals;
  await sweep(board, clustersOf(outer, usage, hubs), first);
}
