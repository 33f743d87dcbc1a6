import type { Task } from '../minizinc/program';
import type { SolverCall, Verdict } from '../minizinc/solver';
import type { StateProblem } from '../minizinc/state-problem';
import { CRASH, type Unsolved } from '../model/plan';
import { emptyState, type State } from '../model/state';
import { tablesNeededBy } from './columns';
import { constructionContext } from './construct/embedding';
import { StateBuilder } from './construct/state-builder';
import { plainContradiction } from './facts/conflicts';
import { labelOf, type Goal } from './goals';
import { proofProblem } from './proof-size';
import { tableBoundsFor, SEARCH_BOUNDS, type SearchBounds } from './table-bounds';
import type { PlannerContext } from './planner-context';
import { isEncodable } from '../analyze/encodable';

export type Failure = Omit<Unsolved, 'name'>;

/** A state for one goal, and the bounds within which it was found. */
export interface SingleGoalState {
  readonly state: State;
  readonly bounds: SearchBounds;
}

/** In dead ends. */
const EFFORT = 20_000;

export const OUT_OF_TIME: Failure = { reason: 'timeout', detail: 'the time limit was reached' };
export const NOT_FOUND: Failure = {
  reason: 'timeout',
  detail: 'the search found neither a state nor a proof that there is none',
};
export const DISPROVED: Failure = {
  reason: 'infeasible',
  detail: "no rows and inputs meet both its conditions and the tables' rules",
};

export function crashOf(message: string): Failure {
  return { reason: 'unsupported', detail: `${CRASH}: ${message}` };
}

function taskFor(goals: readonly Goal[], problem: StateProblem): Task {
  return {
    problems: [problem],
    constraints: goals.map((goal) => ({
      label: labelOf(goal),
      choices: [{ problem, parts: goal.parts }],
      required: true,
    })),
  };
}

/** A task that has a solution if any state at all satisfies the goals. */
function proofTask(goals: readonly Goal[], { context }: PlannerContext): Task {
  return taskFor(goals, proofProblem([...new Set(goals.flatMap(({ parts }) => parts))], context));
}

/** For each set of goals, whether it is proved that no state satisfies them all. */
export async function disprove(
  sets: readonly (readonly Goal[])[],
  planner: PlannerContext,
  limits: Pick<SolverCall, 'effort' | 'optional'> = { effort: EFFORT },
): Promise<boolean[]> {
  const ways = sets.map((goals) =>
    goals.reduce<Goal[][]>(
      (sofar, goal) =>
        sofar.flatMap((before) => planner.goalFactory.relaxed(goal).map((own) => [...before, own])),
      [[]],
    ),
  );
  const isOpen = (goals: readonly Goal[]): boolean =>
    !(planner.constructs && planner.presolver.disproves(goals));
  const open = ways.flat().filter(isOpen);
  const tasks = open.map((goals) => proofTask(goals, planner));
  const verdicts = await planner.solver.solve(tasks, { label: 'proof', ...limits });
  const unproved = new Set(
    open.filter((_, at) => !(verdicts[at]?.kind === 'impossible' && verdicts[at].complete)),
  );
  return ways.map((own) => !own.some((goals) => unproved.has(goals)));
}

function outcomeOf(
  goal: Goal,
  problem: StateProblem,
  bounds: SearchBounds,
  verdict: Verdict | undefined,
  planner: PlannerContext,
): SingleGoalState | Failure {
  if (verdict?.kind === 'crashed') return crashOf(verdict.message);
  if (verdict?.kind !== 'solved') return NOT_FOUND;
  const state = planner.stateOf(verdict, problem);
  if (typeof state !== 'string' && planner.checker.holds(goal, state)) return { state, bounds };
  const cause =
    typeof state === 'string'
      ? state
      : 'it depends on rounding, letter case, the very moment, or a rule that can only be tested';
  return { reason: 'unsupported', detail: `no answer of the solver passed the evaluator: ${cause}` };
}

async function solveWithin(
  goals: readonly Goal[],
  bounds: SearchBounds,
  effort: number,
  planner: PlannerContext,
): Promise<Map<Goal, SingleGoalState | Failure>> {
  const { schema } = planner.context;
  const base = emptyState(schema);
  const tries = goals.filter(isEncodable).map((goal) => {
    const tables = tablesNeededBy([goal], schema);
    return {
      goal,
      problem: {
        base,
        open: tableBoundsFor(goal.parts, tables, bounds, planner.facts),
        domains: bounds.domains,
      },
    };
  });
  const verdicts = await planner.solver.solve(
    tries.map(({ goal, problem }) => taskFor([goal], problem)),
    { label: 'alone', effort },
  );
  return new Map(
    tries.map(({ goal, problem }, at) => [goal, outcomeOf(goal, problem, bounds, verdicts[at], planner)]),
  );
}

/** Why the goal holds on no state, if that can be seen without the solver. */
export function presolveFailure(goal: Goal, planner: PlannerContext): Failure | undefined {
  const detail = plainContradiction(goal, planner.facts);
  if (detail !== undefined) return { reason: 'infeasible', detail };
  if (planner.constructs && planner.presolver.isPlainlyConsistent(goal)) return undefined;
  const isDisproved = (relaxed: Goal): boolean =>
    (relaxed !== goal && plainContradiction(relaxed, planner.facts) !== undefined) ||
    (planner.constructs && planner.presolver.disproves([relaxed]));
  return planner.goalFactory.relaxed(goal).every(isDisproved) ? DISPROVED : undefined;
}

function constructAlone(goal: Goal, planner: PlannerContext, mostSteps: number): State | undefined {
  const { context, presolver, checker } = planner;
  const builder = new StateBuilder(
    emptyState(context.schema),
    constructionContext(context, presolver, () => planner.isOutOfTime()),
  );
  const embedding = builder.embed(goal, Infinity, mostSteps);
  const state = embedding && planner.constructedState(builder, [[goal, embedding]]);
  return state && checker.holds(goal, state) ? state : undefined;
}

/** `NOT_FOUND` if it takes the solver. */
export function outcomeWithoutSolver(
  goal: Goal,
  planner: PlannerContext,
  mostSteps = Infinity,
): SingleGoalState | Failure {
  const state =
    planner.constructs || !isEncodable(goal) ? constructAlone(goal, planner, mostSteps) : undefined;
  return state ? { state, bounds: SEARCH_BOUNDS[0] } : (presolveFailure(goal, planner) ?? NOT_FOUND);
}

/** The goals for which a short search by the solver finds a state. Nothing is proved of the others. */
export async function easyGoals(goals: readonly Goal[], planner: PlannerContext): Promise<Set<Goal>> {
  const solved = await solveWithin(goals, SEARCH_BOUNDS[0], EFFORT / 5, planner);
  return new Set([...solved].flatMap(([goal, outcome]) => ('state' in outcome ? [goal] : [])));
}

/** Gives each goal a state of its own, within wider bounds each time, or says why it has none. */
export async function solveEachGoal(
  goals: readonly Goal[],
  planner: PlannerContext,
): Promise<Map<Goal, SingleGoalState | Failure>> {
  const outcomes = new Map(goals.map((goal) => [goal, outcomeWithoutSolver(goal, planner)]));
  const open = (): Goal[] =>
    [...outcomes].flatMap(([goal, outcome]) =>
      'state' in outcome || outcome.reason === 'infeasible' ? [] : [goal],
    );

  for (const bounds of SEARCH_BOUNDS) {
    for (const [goal, outcome] of await solveWithin(open(), bounds, EFFORT, planner))
      if (outcome !== NOT_FOUND) outcomes.set(goal, outcome);
    if (bounds !== SEARCH_BOUNDS[0]) continue;
    const doubtful = open();
    const proofs = await disprove(
      doubtful.map((goal) => [goal]),
      planner,
    );
    for (const [at, goal] of doubtful.entries()) if (proofs[at]) outcomes.set(goal, DISPROVED);
  }
  for (const goal of open())
    if (outcomes.get(goal) === NOT_FOUND && planner.isOutOfTime()) outcomes.set(goal, OUT_OF_TIME);
  return outcomes;
}
