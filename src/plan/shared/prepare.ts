import { mayBreak } from '../../analyze/effect';
import type { Task, SoftConstraint } from '../../minizinc/program';
import type { StateProblem } from '../../minizinc/state-problem';
import { labelOf, withInputs, type Goal, type GoalPart } from '../goals';
import { tableBoundsFor, SEARCH_BOUNDS, type SearchBounds } from '../table-bounds';
import type { Assignment, CandidateState } from './assignment';
import { emptyState } from '../../model/state';
import { isEncodable } from '../../analyze/encodable';

/** A try at placing goals, by solving some tables of some states again. */
export interface Attempt {
  /** The tables that may change. */
  readonly tables: ReadonlySet<string>;
  /** Whether they keep their rows and gain more, instead of being solved from nothing. */
  readonly appends: boolean;
  /** The goals to place, each with the states to try. */
  readonly offers: ReadonlyMap<Goal, readonly CandidateState[]>;
  /** Whether goals that are already placed may move to another of the states. */
  readonly movable?: boolean;
  readonly bounds?: SearchBounds;
}

export interface Prepared {
  readonly attempt: Attempt;
  readonly task: Task;
  readonly problems: ReadonlyMap<CandidateState, StateProblem>;
  readonly goals: ReadonlyMap<SoftConstraint, Goal>;
}

interface Choice {
  readonly candidate: CandidateState;
  readonly parts: readonly GoalPart[];
}

/** The states that one attempt tries a goal on. */
export const STATES_A_GOAL = 4;

/** The parts that the solver must see to. Undefined if one that it cannot change fails on the state. */
function openParts(
  assignment: Assignment,
  goal: Goal,
  candidate: CandidateState,
  tables: ReadonlySet<string>,
): GoalPart[] | undefined {
  const { checker } = assignment.planner;
  const open = goal.parts.filter(
    (part) => part.tables.some((table) => tables.has(table)) || !checker.inputsFor(part, candidate.state),
  );
  const isStuck = (part: GoalPart): boolean =>
    part.tables.length > 0 && !part.tables.some((table) => tables.has(table));
  return open.some(isStuck) ? undefined : open.filter(isEncodable);
}

/** The placed goals that the attempt could break, each with the states that it may end up in. */
function protectedGoals(
  assignment: Assignment,
  attempt: Attempt,
  candidates: readonly CandidateState[],
): Map<Goal, readonly CandidateState[]> {
  const { tables, offers, movable } = attempt;
  const rank = assignment.rankCandidates();
  const movesTo = (goal: Goal): CandidateState[] =>
    rank(goal)
      .filter(({ candidate }) => candidates.includes(candidate))
      .slice(0, STATES_A_GOAL)
      .map(({ candidate }) => candidate);
  const kept = new Map<Goal, readonly CandidateState[]>();
  for (const goal of assignment.touching(tables)) {
    const homes = offers.has(goal) ? [] : assignment.homesOf(goal);
    const pin = homes.find((candidate) => candidate === assignment.pinned.get(goal));
    const otherHome = homes.find((candidate) => !candidates.includes(candidate));
    if (pin && otherHome && candidates.includes(pin) && pin.id === undefined)
      assignment.pinned.set(goal, otherHome);
    const stays = pin?.id !== undefined && candidates.includes(pin);
    if (homes.length === 0 || (otherHome && !stays)) continue;
    if (movable)
      kept.set(
        goal,
        candidates.filter((candidate) => homes.includes(candidate) || movesTo(goal).includes(candidate)),
      );
    else kept.set(goal, pin ? [pin] : homes.slice(-1));
  }
  return kept;
}

/** States the attempt as a task for the solver. */
export function prepare(assignment: Assignment, attempt: Attempt): Prepared {
  const { tables, appends, offers } = attempt;
  const { checker, facts } = assignment.planner;
  const offered = new Set([...offers.values()].flat());
  const candidates = assignment.candidates.filter((candidate) => offered.has(candidate));
  const met = new Set<GoalPart>();

  /** When rows stay, a part that already holds only has to go on holding, and may as well keep its inputs. */
  const reduce = (part: GoalPart, candidate: CandidateState): GoalPart[] => {
    const inputs = appends && checker.inputsFor(part, candidate.state);
    if (!inputs) return [part];
    if (!part.steps.some((step) => mayBreak('insert', tables, step))) return [];
    const fixed = { ...part, inputs: [], steps: withInputs(part, inputs) };
    met.add(fixed);
    return [fixed];
  };
  const entries = [...protectedGoals(assignment, attempt, candidates), ...offers]
    .map(([goal, options]) => ({
      goal,
      choices: options.flatMap((candidate): Choice[] => {
        const parts = openParts(assignment, goal, candidate, tables);
        return parts ? [{ candidate, parts: parts.flatMap((part) => reduce(part, candidate)) }] : [];
      }),
    }))
    .filter(({ goal, choices }) => offers.has(goal) || choices.every(({ parts }) => parts.length > 0));

  const problemFor = (candidate: CandidateState): StateProblem => {
    const present = entries.flatMap(({ goal, choices }) =>
      choices.flatMap((choice) => (choice.candidate === candidate ? [{ goal, parts: choice.parts }] : [])),
    );
    const unmet = new Set(present.flatMap(({ parts }) => parts.filter((part) => !met.has(part))));
    const searchBounds = [
      attempt.bounds ?? SEARCH_BOUNDS[0],
      ...present.flatMap(({ goal }) => assignment.searchBounds.get(goal) ?? []),
    ];
    const bounds = SEARCH_BOUNDS.findLast((each) => searchBounds.includes(each)) ?? SEARCH_BOUNDS[0];
    return {
      base: appends
        ? candidate.state
        : new Map([
            ...emptyState(facts.context.schema),
            ...[...candidate.state].filter(([table]) => !tables.has(table)),
          ]),
      open: tableBoundsFor([...unmet], tables, bounds, facts, appends ? undefined : candidate.state),
      domains: searchBounds.some(({ domains }) => domains === 'full') ? 'full' : 'reduced',
    };
  };
  const problems = new Map(candidates.map((candidate) => [candidate, problemFor(candidate)]));
  const goals = new Map(
    entries.map(({ goal, choices }): [SoftConstraint, Goal] => [
      {
        label: labelOf(goal),
        required: !offers.has(goal),
        choices: choices.flatMap(({ candidate, parts }) =>
          [...problems].flatMap(([each, problem]) => (each === candidate ? [{ problem, parts }] : [])),
        ),
      },
      goal,
    ]),
  );
  return {
    attempt,
    task: { problems: [...problems.values()], constraints: [...goals.keys()] },
    problems,
    goals,
  };
}
