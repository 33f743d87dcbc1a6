import type { Task } from '../minizinc/program';
import type { Verdict } from '../minizinc/solver';
import type { World } from '../minizinc/world';
import type { Unsolved } from '../model/plan';
import { emptyState, type State } from '../model/state';
import { Usage } from './columns';
import { plainContradiction } from './facts/conflicts';
import { labelOf, type Goal } from './goals';
import { proofWorld } from './proof-size';
import { openingsFor, ROOMS, type Room } from './sizes';
import type { Workshop } from './workshop';

export type Failure = Omit<Unsolved, 'name'>;

/** A state for one goal, and the room that it took to find. */
export interface Own {
  readonly state: State;
  readonly room: Room;
}

const EFFORT = 20_000;

export const OUT_OF_TIME: Failure = { reason: 'timeout', detail: 'the time limit was reached' };
const NOT_FOUND: Failure = {
  reason: 'timeout',
  detail: 'the search found neither a state nor a proof that there is none',
};
export const DISPROVED: Failure = {
  reason: 'infeasible',
  detail: "no rows and inputs meet both its conditions and the tables' rules",
};

export function crashOf(message: string): Failure {
  return { reason: 'unsupported', detail: `the solver crashed: ${message}` };
}

function taskFor(goals: readonly Goal[], world: World): Task {
  return {
    worlds: [world],
    wishes: goals.map((goal) => ({
      label: labelOf(goal),
      choices: [{ world, parts: goal.parts }],
      required: true,
    })),
  };
}

/** A task that has a solution if any state at all satisfies the goals. */
export function proofTask(goals: readonly Goal[], { context }: Workshop): Task {
  return taskFor(goals, proofWorld([...new Set(goals.flatMap(({ parts }) => parts))], context));
}

/** For each set of goals, whether it is proved that no state satisfies them all. */
export async function disprove(
  sets: readonly (readonly Goal[])[],
  workshop: Workshop,
  effort = EFFORT,
): Promise<boolean[]> {
  const tasks = sets.map((goals) => proofTask(goals, workshop));
  const verdicts = await workshop.solve(tasks, { label: 'proof', effort, insist: true });
  return verdicts.map((verdict) => verdict.kind === 'impossible' && verdict.complete);
}

function outcomeOf(
  goal: Goal,
  world: World,
  room: Room,
  verdict: Verdict | undefined,
  workshop: Workshop,
): Own | Failure {
  if (verdict?.kind === 'crashed') return crashOf(verdict.message);
  if (verdict?.kind !== 'solved') return NOT_FOUND;
  const state = workshop.stateOf(verdict, world);
  if (typeof state !== 'string' && workshop.judge.holds(goal, state)) return { state, room };
  const cause =
    typeof state === 'string'
      ? state
      : 'it depends on rounding, letter case, the very moment, or a rule that can only be tested';
  return { reason: 'unsupported', detail: `no answer of the solver passed the evaluator: ${cause}` };
}

async function tryRoom(
  goals: readonly Goal[],
  room: Room,
  effort: number,
  workshop: Workshop,
): Promise<Map<Goal, Own | Failure>> {
  const { schema } = workshop.context;
  const base = emptyState(schema);
  const tries = goals.map((goal) => {
    const tables = new Usage(schema, goal.parts).withParents(goal.tables);
    return {
      goal,
      world: { base, open: openingsFor(goal.parts, tables, room, workshop.facts), reach: room.reach },
    };
  });
  const verdicts = await workshop.solve(
    tries.map(({ goal, world }) => taskFor([goal], world)),
    { label: 'alone', effort, insist: true },
  );
  return new Map(
    tries.map(({ goal, world }, at) => [goal, outcomeOf(goal, world, room, verdicts[at], workshop)]),
  );
}

/** The goals for which a short search finds a state. Nothing is proved of the others. */
export async function easyGoals(goals: readonly Goal[], workshop: Workshop): Promise<Set<Goal>> {
  const plausible = goals.filter((goal) => plainContradiction(goal, workshop.facts) === undefined);
  const outcomes = await tryRoom(plausible, ROOMS[0], EFFORT / 5, workshop);
  return new Set([...outcomes].flatMap(([goal, outcome]) => ('state' in outcome ? [goal] : [])));
}

/** Gives each goal a state of its own, with more room each time, or says why it has none. */
export async function solveAlone(
  goals: readonly Goal[],
  workshop: Workshop,
): Promise<Map<Goal, Own | Failure>> {
  const base = emptyState(workshop.context.schema);
  const outcomes = new Map<Goal, Own | Failure>();
  for (const goal of goals) {
    const detail = plainContradiction(goal, workshop.facts);
    if (detail !== undefined) outcomes.set(goal, { reason: 'infeasible', detail });
    else outcomes.set(goal, workshop.judge.holds(goal, base) ? { state: base, room: ROOMS[0] } : NOT_FOUND);
  }
  const open = (): Goal[] =>
    [...outcomes].flatMap(([goal, outcome]) =>
      'state' in outcome || outcome.reason === 'infeasible' ? [] : [goal],
    );

  for (const room of ROOMS) {
    for (const [goal, outcome] of await tryRoom(open(), room, EFFORT, workshop))
      if (outcome !== NOT_FOUND) outcomes.set(goal, outcome);
    if (room !== ROOMS[0]) continue;
    const doubtful = open();
    const proofs = await disprove(
      doubtful.map((goal) => [goal]),
      workshop,
    );
    for (const [at, goal] of doubtful.entries()) if (proofs[at]) outcomes.set(goal, DISPROVED);
  }
  for (const goal of open())
    if (outcomes.get(goal) === NOT_FOUND && workshop.isOutOfTime()) outcomes.set(goal, OUT_OF_TIME);
  return outcomes;
}
