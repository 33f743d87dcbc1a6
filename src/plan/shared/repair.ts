import { entry } from '../../model/memo';
import { connected } from '../../model/union-find';
import { tableOf } from '../../model/schema';
import { tablesNeededBy } from '../columns';
import type { Goal } from '../goals';
import { SEARCH_BOUNDS } from '../table-bounds';
import { run } from './attempt';
import type { Assignment, CandidateState } from './assignment';
import { STATES_A_GOAL, type Attempt } from './prepare';
import { isEncodable } from '../../analyze/encodable';

/**
 * Ways of making room for goals that hold nowhere, from the cheapest up: add rows; solve the goals'
 * tables again; do that, and let the goals that are placed move between states.
 */
export type Remedy = 'append' | 'replace' | 'rearrange';

/** In dead ends. */
const EFFORT = { append: 1000, replace: 3000, rearrange: 6000 };
/** A model grows with its pairs of a goal and a state. An attempt aims at the first number, and is not made past the second. */
const [USUAL_PAIRS, MOST_PAIRS] = [80, 900];
/** Up to this many goals on the tables, the search can afford every value and more rows. */
const FEW_GOALS = 12;

/** Goals that hold nowhere, and the tables that may change for them. */
interface Gap {
  readonly tables: ReadonlySet<string>;
  readonly goals: readonly Goal[];
}

/** Splits goals so that the tables of one set share no goal and no foreign key with another's. */
function independent(assignment: Assignment, goals: readonly Goal[]): Gap[] {
  const { schema } = assignment.planner.context;
  const items = goals.map((goal) => ({
    goal,
    tables: tablesNeededBy([goal], schema),
  }));
  const open = new Set(items.flatMap(({ tables }) => [...tables]));
  const neighbours = new Map(
    [...open].map((table) => {
      const tied = [
        ...assignment.touching([table]).flatMap((goal) => goal.tables),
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
function lightCandidates(
  assignment: Assignment,
  { tables }: Gap,
  untried: ReadonlySet<CandidateState>,
): CandidateState[] {
  const homes = assignment.touching(tables).map((goal) => assignment.homesOf(goal));
  const loads = [...untried]
    .map((candidate) => ({
      candidate,
      load: homes.filter((each) => each.length === 1 && each[0] === candidate).length,
    }))
    .filter(({ load }) => load <= MOST_PAIRS)
    .sort((a, b) => a.load - b.load);
  let total = 0;
  return loads
    .filter(({ load }, at) => (total += load) <= USUAL_PAIRS || at === 0)
    .map(({ candidate }) => candidate);
}

function attemptFor(
  assignment: Assignment,
  gap: Gap,
  remedy: Remedy,
  untried: (goal: Goal) => readonly CandidateState[],
): Attempt | undefined {
  const { tables, goals } = gap;
  const placed = assignment.touching(tables).length;
  const [appends, movable] = [remedy === 'append', remedy === 'rearrange'];
  if (movable && placed * Math.min(STATES_A_GOAL, assignment.candidates.length) > MOST_PAIRS)
    return undefined;
  // Tables that MiniZinc solves from nothing would lose the goals that it cannot see.
  if (!appends && !assignment.touching(tables).every(isEncodable)) return undefined;
  const allowed =
    remedy === 'replace'
      ? lightCandidates(assignment, gap, new Set(goals.flatMap(untried)))
      : assignment.candidates;
  const offers = new Map<Goal, CandidateState[]>();
  let choices = 0;
  for (const goal of goals) {
    const candidates = untried(goal)
      .filter((candidate) => allowed.includes(candidate))
      .slice(0, STATES_A_GOAL);
    if (candidates.length > 0) offers.set(goal, candidates);
    if ((choices += candidates.length) >= USUAL_PAIRS) break;
  }
  // An allowance pays for few calls, so the first that solves the tables again must be thorough.
  const isThorough = movable || (!appends && assignment.planner.constructs);
  const bounds = isThorough && placed <= FEW_GOALS ? SEARCH_BOUNDS[1] : SEARCH_BOUNDS[0];

  return offers.size > 0 ? { tables, offers, appends, movable, bounds } : undefined;
}

/** Applies a remedy to the goals that hold nowhere, until each has tried these states or has a place. */
export async function repair(
  assignment: Assignment,
  remedy: Remedy,
  candidates = assignment.candidates,
): Promise<void> {
  const tried = new Map<Goal, Set<CandidateState>>();
  while (assignment.planner.mayOptimize()) {
    const rank = assignment.rankCandidates();
    const untried = (goal: Goal): CandidateState[] =>
      rank(goal).flatMap(({ candidate, clashes }) =>
        (remedy === 'rearrange' ? !tried.has(goal) : clashes === 0 && !tried.get(goal)?.has(candidate)) &&
        candidates.includes(candidate)
          ? [candidate]
          : [],
      );
    const goals = assignment.pending().filter((goal) => isEncodable(goal) && untried(goal).length > 0);
    const attempts = independent(assignment, goals).flatMap(
      (gap) => attemptFor(assignment, gap, remedy, untried) ?? [],
    );
    if (attempts.length === 0) return;
    for (const [goal, offered] of attempts.flatMap(({ offers }) => [...offers]))
      for (const candidate of offered) entry(tried, goal, () => new Set()).add(candidate);
    const adopted = await run(assignment, attempts, remedy, EFFORT[remedy]);
    // New rows may have been too few for all the goals, so those that are left may ask again.
    for (const [at, { appends, offers }] of attempts.entries())
      if (appends && adopted[at] && assignment.pending([...offers.keys()]).length < offers.size)
        for (const goal of offers.keys()) tried.delete(goal);
    assignment.report();
  }
}
