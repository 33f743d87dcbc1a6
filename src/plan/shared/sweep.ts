import { entry } from '../../model/memo';
import { emptyState } from '../../model/state';
import { Usage } from '../columns';
import type { Goal } from '../goals';
import { run } from './attempt';
import type { Board, Ranking, Seat } from './board';
import { askedOfHubs, clustersOf, hubsOf, onlyNeedHits, type Cluster } from './clusters';
import { colour, heavyFirst } from './colouring';
import { Supply } from './implied';
import { openParts, type Attempt } from './prepare';

const EFFORT = 1500;
/** Goals with known conflicts make a cluster hard, so each one past the usual number earns more effort. */
const [USUAL_CONTESTS, EFFORT_PER_CONTEST] = [40, 150];
/** Goals for one cluster in one round. Most of the others then hold without being asked for. */
const OFFERS = 120;
/** Up to this many pairs of a goal and a state in all, every goal is offered every state at once. */
const JOINT = 150;

/** With more placed goals than this on its states, a cluster is not solved again but added to. */
const CROWD = 60;

/** Offers each cluster's goals to one state after another, until they hold or every state has been tried. */
class Sweep {
  private readonly tried = new Map<Goal, Set<Seat>>();
  private readonly deferred = new Set<Goal>();

  constructor(
    private readonly board: Board,
    /** The state that a goal tries first. */
    private readonly first: ReadonlyMap<Goal, Seat>,
  ) {}

  async run(clusters: readonly Cluster[]): Promise<void> {
    const { board } = this;
    while (!board.workshop.isOutOfTime()) {
      const rank = board.rankSeats();
      const joint =
        clusters.flatMap(({ goals }) => board.pending(goals)).length * board.seats.length <= JOINT;
      const attempts = clusters.flatMap((cluster) => this.attemptFor(cluster, rank, joint) ?? []);
      if (attempts.length === 0) return;
      const contested = attempts
        .filter(({ offers }) => !onlyNeedHits([...offers.keys()]))
        .map(
          ({ offers }) =>
            [...offers.keys()].filter((goal) => board.conflicts.marksOf(goal).length > 0).length,
        );
      const unusual = Math.max(USUAL_CONTESTS, ...contested) - USUAL_CONTESTS;
      await run(board, attempts, 'share', EFFORT + EFFORT_PER_CONTEST * unusual);
      board.report();
    }
  }

  private attemptFor({ tables, goals }: Cluster, rank: Ranking, joint: boolean): Attempt | undefined {
    const { board, first } = this;
    // Goals that only need hits hardly disturb each other, so rows that are there can stay.
    const additive = !joint && onlyNeedHits(goals);
    const offers = new Map<Goal, Seat[]>();
    const supplies = new Map(board.seats.map((seat) => [seat, new Supply(board.workshop.facts)]));
    let choices = 0;
    for (const goal of board.pending(goals)) {
      if (choices >= (additive ? 4 * OFFERS : OFFERS) && !joint) break;
      const done = entry(this.tried, goal, () => new Set());
      const seats = rank(goal)
        .flatMap(({ seat, clashes }) =>
          clashes > 0 || done.has(seat) || !openParts(board, goal, seat, tables) ? [] : [seat],
        )
        .sort((a, b) => Number(b === first.get(goal)) - Number(a === first.get(goal)))
        .slice(0, joint ? 4 : 1 + done.size);
      const [seat] = seats;
      if (!seat || (done.size === 0 && this.defers(goal, seat, supplies.get(seat)))) continue;
      if (seats.length === 1) supplies.get(seat)?.add(goal);
      for (const each of seats) done.add(each);
      offers.set(goal, seats);
      choices += seats.length;
    }
    const offered = new Set([...offers.values()].flat());
    const load = goals.filter(
      (goal) => board.homeOf(goal) && board.homesOf(goal).every((seat) => offered.has(seat)),
    ).length;
    return offers.size > 0 ? { tables, offers, appends: additive || load > CROWD } : undefined;
  }

  /** A goal that the rows made for others are likely to serve waits one round. */
  private defers(goal: Goal, { state }: Seat, supply: Supply | undefined): boolean {
    const { judge } = this.board.workshop;
    const defers =
      !this.deferred.has(goal) &&
      goal.parts.every((part) => judge.inputsFor(part, state) ?? supply?.serves(part));
    if (defers) this.deferred.add(goal);
    return defers;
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
    conflicts.facts([...goals, ...asked.values()], workshop.facts);
    await new Sweep(board, first).run(clustersOf(board.goals, usage, new Set()));
    for (const each of asked.values()) board.pinned.delete(each);
  }
  board.goals = goals;
  await new Sweep(board, first).run(clustersOf(outer, usage, hubs));
}
