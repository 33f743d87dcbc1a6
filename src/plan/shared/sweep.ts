import { entry } from '../../model/memo';
import { emptyState } from '../../model/state';
import { Usage } from '../columns';
import type { Goal } from '../goals';
import { run } from './attempt';
import type { Assignment, Ranking, CandidateState } from './assignment';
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
  private readonly tried = new Map<Goal, Set<CandidateState>>();
  private readonly deferred = new Set<Goal>();

  constructor(
    private readonly assignment: Assignment,
    /** The state that a goal tries first. */
    private readonly first: ReadonlyMap<Goal, CandidateState>,
  ) {}

  async run(clusters: readonly Cluster[]): Promise<void> {
    const { assignment } = this;
    while (!assignment.planner.isOutOfTime()) {
      const rank = assignment.rankCandidates();
      const joint =
        clusters.flatMap(({ goals }) => assignment.pending(goals)).length * assignment.candidates.length <=
        JOINT;
      const attempts = clusters.flatMap((cluster) => this.attemptFor(cluster, rank, joint) ?? []);
      if (attempts.length === 0) return;
      const contested = attempts
        .filter(({ offers }) => !onlyNeedHits([...offers.keys()]))
        .map(
          ({ offers }) =>
            [...offers.keys()].filter((goal) => assignment.conflicts.marksOf(goal).length > 0).length,
        );
      const unusual = Math.max(USUAL_CONTESTS, ...contested) - USUAL_CONTESTS;
      await run(assignment, attempts, 'share', EFFORT + EFFORT_PER_CONTEST * unusual);
      assignment.report();
    }
  }

  private attemptFor({ tables, goals }: Cluster, rank: Ranking, joint: boolean): Attempt | undefined {
    const { assignment, first } = this;
    // Goals that only need hits hardly disturb each other, so rows that are there can stay.
    const additive = !joint && onlyNeedHits(goals);
    const offers = new Map<Goal, CandidateState[]>();
    const supplies = new Map(
      assignment.candidates.map((candidate) => [candidate, new Supply(assignment.planner.facts)]),
    );
    let choices = 0;
    for (const goal of assignment.pending(goals)) {
      if (choices >= (additive ? 4 * OFFERS : OFFERS) && !joint) break;
      const done = entry(this.tried, goal, () => new Set());
      const candidates = rank(goal)
        .flatMap(({ candidate, clashes }) =>
          clashes > 0 || done.has(candidate) || !openParts(assignment, goal, candidate, tables)
            ? []
            : [candidate],
        )
        .sort((a, b) => Number(b === first.get(goal)) - Number(a === first.get(goal)))
        .slice(0, joint ? 4 : 1 + done.size);
      const [candidate] = candidates;
      if (!candidate || (done.size === 0 && this.defers(goal, candidate, supplies.get(candidate)))) continue;
      if (candidates.length === 1) supplies.get(candidate)?.add(goal);
      for (const each of candidates) done.add(each);
      offers.set(goal, candidates);
      choices += candidates.length;
    }
    const offered = new Set([...offers.values()].flat());
    const load = goals.filter(
      (goal) =>
        assignment.homeOf(goal) && assignment.homesOf(goal).every((candidate) => offered.has(candidate)),
    ).length;
    return offers.size > 0 ? { tables, offers, appends: additive || load > CROWD } : undefined;
  }

  /** A goal that the rows made for others are likely to serve waits one round. */
  private defers(goal: Goal, { state }: CandidateState, supply: Supply | undefined): boolean {
    const { checker } = this.assignment.planner;
    const defers =
      !this.deferred.has(goal) &&
      goal.parts.every((part) => checker.inputsFor(part, state) ?? supply?.serves(part));
    if (defers) this.deferred.add(goal);
    return defers;
  }
}

/** Builds as many states as the known conflicts call for: the hubs' rows first, then each cluster's. */
export async function build(assignment: Assignment): Promise<void> {
  const { planner, conflicts } = assignment;
  const { schema } = planner.context;
  const goals = heavyFirst(assignment.goals, planner.facts);
  const usage = new Usage(
    schema,
    goals.flatMap(({ parts }) => parts),
  );
  const hubs = hubsOf(goals, usage);
  const colours = colour(goals, conflicts, planner.facts);
  assignment.candidates = Array.from(new Set(colours.values()), () => ({ state: emptyState(schema) }));
  const first = new Map(
    [...colours].flatMap(([goal, at]) =>
      assignment.candidates.slice(at, at + 1).map((candidate) => [goal, candidate] as const),
    ),
  );

  const isInner = (goal: Goal): boolean =>
    goal.tables.length > 0 && goal.tables.every((table) => hubs.has(table));
  const outer = goals.filter((goal) => !isInner(goal));
  if (hubs.size > 0) {
    const asked = new Map<string, Goal>();
    for (const goal of outer) {
      const [essential, ...helpful] = askedOfHubs(goal, hubs, planner);
      for (const each of [essential, ...helpful])
        if (each && each.parts.length > 0) entry(asked, each.key, () => each);
      const candidate = first.get(goal);
      if (candidate && essential && essential.parts.length > 0 && conflicts.marksOf(goal).length > 0) {
        assignment.tied.set(
          entry(asked, `${assignment.candidates.indexOf(candidate)} ${essential.key}`, () => ({
            ...essential,
          })),
          candidate,
        );
      }
    }
    assignment.goals = heavyFirst([...goals.filter(isInner), ...asked.values()], planner.facts);
    conflicts.facts([...goals, ...asked.values()], planner.facts);
    await new Sweep(assignment, first).run(clustersOf(assignment.goals, usage, new Set()));
    for (const each of asked.values()) assignment.pinned.delete(each);
  }
  assignment.goals = goals;
  await new Sweep(assignment, first).run(clustersOf(outer, usage, hubs));
}
