import type { Case, Model } from '../model/case';
import { easyGoals } from '../plan/single-goal';
import { plainContradiction } from '../plan/facts/conflicts';
import { withSession, type SessionOptions } from '../plan/session';
import type { PlannerContext } from '../plan/planner-context';
import { strengthen, type BoundaryTarget } from './targets';

/** A case's targets that are worth a try, and those of them that are known to hold together. */
export interface Request {
  readonly case: Case;
  readonly targets: readonly BoundaryTarget[];
  readonly granted: readonly BoundaryTarget[];
}

/** Yields sets of targets, is told for each whether the case has a state with it, and returns the set to keep. */
type Inquiry = Generator<
  readonly (readonly BoundaryTarget[])[],
  readonly BoundaryTarget[],
  readonly boolean[]
>;

/** Keeps each target that can hold with those kept before it, in few rounds. */
function* inquire(granted: readonly BoundaryTarget[], untried: readonly BoundaryTarget[]): Inquiry {
  let [kept, open] = [granted, untried];
  for (let round = 0; open.length > 0; round++) {
    const [all] = yield [[...kept, ...open]];
    if (all) return [...kept, ...open];
    if (open.length === 1) break;
    if (round === 0) {
      const alone = yield open.map((target) => [...kept, target]);
      open = open.filter((_, at) => alone[at]);
      if (alone.includes(false)) continue;
    }
    const prefixes = yield open.slice(1).map((_, at) => [...kept, ...open.slice(0, at + 1)]);
    const length = prefixes.lastIndexOf(true) + 1;
    [kept, open] = [[...kept, ...open.slice(0, length)], open.slice(length + 1)];
  }
  return kept;
}

/** Whether each case has a state of its own. `known` holds the answers so far, by goal. */
async function haveStates(
  cases: readonly Case[],
  planner: PlannerContext,
  known: Map<string, boolean>,
): Promise<Set<Case>> {
  const goals = planner.goalFactory.distinct(cases);
  const unknown = goals.filter(({ key }) => !known.has(key));
  const solved = await easyGoals(unknown, planner);
  for (const goal of unknown) known.set(goal.key, solved.has(goal));
  return new Set(goals.flatMap((goal) => (known.get(goal.key) ? goal.cases : [])));
}

function begin({ case: each, targets, granted }: Request, { goalFactory, facts }: PlannerContext): Inquiry {
  const isPlausible = (target: BoundaryTarget): boolean =>
    goalFactory
      .distinct([strengthen(each, [...granted, target])])
      .every((goal) => plainContradiction(goal, facts) === undefined);
  return inquire(
    granted,
    targets.filter((target) => !granted.includes(target) && isPlausible(target)),
  );
}

/** Each case with as many of its targets as it has a state for. The cases share their calls of the solver. */
export function grantTargets(
  requests: readonly Request[],
  model: Model,
  options: SessionOptions,
): Promise<{ cases: Case[]; cutShort: boolean }> {
  // The session takes the columns and constants that matter from these.
  const cases = requests.flatMap((request) => [request.case, strengthen(request.case, request.targets)]);
  return withSession({ ...model, cases }, options, async ({ planner }) => {
    const known = new Map<string, boolean>();
    const chosen = new Map<Request, readonly BoundaryTarget[]>();
    let running = requests.map((request) => ({
      request,
      inquiry: begin(request, planner),
      answers: [true],
    }));
    while (running.length > 0) {
      const asking = running.flatMap(({ request, inquiry, answers }) => {
        const { done, value } = inquiry.next(answers);
        if (done) chosen.set(request, value);
        return done
          ? []
          : [{ request, inquiry, tries: value.map((targets) => strengthen(request.case, targets)) }];
      });
      const solved = await haveStates(
        asking.flatMap(({ tries }) => tries),
        planner,
        known,
      );
      running = asking.map(({ tries, ...rest }) => ({
        ...rest,
        answers: tries.map((each) => solved.has(each)),
      }));
    }
    // In the order of the targets, so that the steps do not depend on what was granted before.
    const strong = requests.map((request) =>
      strengthen(
        request.case,
        request.targets.filter((target) => chosen.get(request)?.includes(target)),
      ),
    );
    return { cases: strong, cutShort: planner.solver.pool.cutShort };
  });
}
