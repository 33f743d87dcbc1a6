import { searchesOf, type Case, type Model } from '../model/case';
import { caseFault } from '../model/evaluate/steps';
import { entry } from '../model/memo';
import type { Setting } from '../model/reading';
import type { Inputs, State } from '../model/state';
import { usualSteps } from './construct/embedding';
import { countRange } from './counts';
import type { Goal } from './goals';
import type { PlannerContext } from './planner-context';
import { MOST_WITNESSES } from './presolve/witnesses';
import type { SolveOptions } from './make-plan';
import { settingFor, withSession, type SessionOptions } from './session';
import { easyGoals, NOT_FOUND, outcomeWithoutSolver } from './single-goal';
import { readPlacements } from '../model/placements';

/** A case, and what it would rather have than not. Of two preferences that exclude each other, the earlier wins. */
export interface Request<Preference> {
  readonly preferences: readonly Preference[];
  /** The case with some of the preferences, in their order, as steps of its own. */
  readonly withSteps: (chosen: readonly Preference[]) => Case;
}

/** Yields sets of preferences, is told for each whether the case has a state with it, and returns the set to keep. */
type Bisection<Preference> = Generator<readonly Preference[], readonly Preference[], boolean>;

/** Keeps each open preference that can hold with those kept before it. */
function* bisect<Preference>(
  kept: readonly Preference[],
  open: readonly Preference[],
): Bisection<Preference> {
  if (open.length === 0) return kept;
  if (yield [...kept, ...open]) return [...kept, ...open];
  if (open.length === 1) return kept;
  const half = Math.ceil(open.length / 2);
  return yield* bisect(yield* bisect(kept, open.slice(0, half)), open.slice(half));
}

/** Mostly all of them hold. If they do not, the case may have no state even without them. */
function* choose<Preference>(preferences: readonly Preference[]): Bisection<Preference> {
  if (preferences.length === 0 || (yield preferences)) return preferences;
  return (yield []) ? yield* bisect([], preferences) : [];
}

/** The case with the preferences that hold on a state. Undefined if the case itself does not. */
function withHeldPreferences<Preference>(
  { preferences, withSteps }: Request<Preference>,
  { state, inputs }: { readonly state: State; readonly inputs: Inputs },
  setting: Setting,
): Case | undefined {
  const bisection = choose(preferences);
  let held: Case | undefined;
  const holds = (chosen: readonly Preference[]): boolean => {
    const each = withSteps(chosen);
    const isRight = caseFault(each, state, inputs, setting) === undefined;
    if (isRight) held = each;
    return isRight;
  };
  for (let next = bisection.next(); !next.done;) next = bisection.next(holds(next.value));
  return held ?? (holds([]) ? held : undefined);
}

/** Tells whether cases have a state of their own, and remembers it by goal. */
class Trials {
  private readonly known = new Map<string, boolean | undefined>();

  constructor(private readonly planner: PlannerContext) {}

  goalOf(each: Case): Goal {
    return this.planner.goalFactory.ofCase(each);
  }

  /** Undefined if it takes the solver to tell. */
  withoutSolver(goal: Goal): boolean | undefined {
    if (!this.known.has(goal.key)) {
      // A goal that needs more steps would be as slow on every state. On app-0100, no limit doubled the time of
      // `--boundary` and caught under 1% more faults.
      const outcome = outcomeWithoutSolver(goal, this.planner, usualSteps(goal, this.planner.presolver));
      this.known.set(goal.key, outcome === NOT_FOUND ? undefined : 'state' in outcome);
    }
    return this.known.get(goal.key);
  }

  async bySolver(goals: readonly Goal[]): Promise<boolean[]> {
    const distinct = new Map<string, Goal>();
    const asked = goals.map((goal) => entry(distinct, goal.key, () => goal));
    const solved = await easyGoals([...distinct.values()], this.planner);
    return asked.map((goal) => solved.has(goal));
  }
}

/**
 * Runs one case's bisection, and yields the goals that are worth a call of the solver. If the constructor finds a state
 * for the case alone, it is trusted on the preferences too, except for counts that it never takes on.
 */
function* grant<Preference>(
  { preferences, withSteps }: Request<Preference>,
  trials: Trials,
): Generator<Goal, Case, boolean> {
  const bisection = choose(preferences);
  const bare = withSteps([]);
  let best = bare;
  for (let next = bisection.next(); !next.done;) {
    const each = withSteps(next.value);
    const goal = trials.goalOf(each);
    const isHard = (): boolean =>
      searchesOf(goal.steps).some((search) => countRange(search).least > MOST_WITNESSES) ||
      trials.withoutSolver(trials.goalOf(bare)) === undefined;
    const holds: boolean = trials.withoutSolver(goal) ?? (isHard() && (yield goal));
    if (holds) best = each;
    next = bisection.next(holds);
  }
  return best;
}

/**
 * Each case with as many of its preferences as it has a state for when it is alone. What a case is granted does not
 * depend on the others. They only share their calls of the solver.
 */
async function grantByTrial<Preference>(
  requests: readonly Request<Preference>[],
  model: Model,
  options: SessionOptions,
): Promise<{ cases: Case[]; cutShort: boolean }> {
  // The session takes the columns and constants that matter from these.
  const cases = requests.map(({ preferences, withSteps }) => withSteps(preferences));
  if (requests.every(({ preferences }) => preferences.length === 0)) return { cases, cutShort: false };
  return withSession({ ...model, cases }, { ...options, onProgress: undefined }, async ({ planner }) => {
    const trials = new Trials(planner);
    let running = requests.map((request, at) => ({ at, granting: grant(request, trials) }));
    for (let answers: boolean[] = []; running.length > 0;) {
      const goals: Goal[] = [];
      running = running.filter(({ at, granting }, position) => {
        const { done, value } = granting.next(answers[position] ?? false);
        if (done) cases[at] = value;
        else goals.push(value);
        return !done;
      });
      answers = await trials.bySolver(goals);
    }
    return { cases, cutShort: planner.solver.pool.cutShort };
  });
}

/**
 * The cases with their preferences as steps. One that has not changed since the stored plan, and still holds there,
 * keeps just those that hold too: no rows change for its sake until `--fresh`.
 */
export async function grantPreferences<Preference>(
  requests: ReadonlyMap<Case, Request<Preference>>,
  model: Model,
  options: SolveOptions,
): Promise<{ cases: Map<Case, Case>; cutShort: boolean }> {
  const { previous, changed } = options;
  const setting = settingFor(model, options);
  const cases = new Map<Case, Case>();
  const stored = [...requests].filter(
    ([{ name }]) => previous?.cutShort === false && changed?.has(name) === false,
  );
  const widest = stored.map(([, { preferences, withSteps }]) => withSteps(preferences));
  const placements = readPlacements(previous?.groups ?? [], { ...model, cases: widest }, setting.now);
  for (const [at, [each, request]] of stored.entries()) {
    const placement = placements.get(widest[at] ?? each);
    const held = placement && withHeldPreferences(request, placement, setting);
    if (held) cases.set(each, held);
  }
  const open = [...requests].filter(([each]) => !cases.has(each));
  const granted = await grantByTrial(
    open.map(([, request]) => request),
    model,
    options,
  );
  open.forEach(([each], at) => cases.set(each, granted.cases[at] ?? each));
  return { cases, cutShort: granted.cutShort };
}
