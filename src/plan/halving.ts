import type { TableBounds, StateProblem } from '../minizinc/state-problem';
import { searchesOf, type Case, type Search } from '../model/case';
import { caseFault } from '../model/evaluate/steps';
import { emptyState } from '../model/state';
import { crashOf, disprove, DISPROVED, OUT_OF_TIME, type Failure } from './single-goal';
import { Usage } from './columns';
import { wantedCount } from './counts';
import { plainContradiction } from './facts/conflicts';
import { tablesOf, type Goal, type GoalPart } from './goals';
import type { Placement, PartialGroup } from './placement';
import { withPlainBound } from './per-case';
import type { PlannerContext } from './planner-context';
import { isEncodable } from '../analyze/encodable';

/** A case as the published method takes it: nothing is shared with the cases that are like it. */
interface Entry {
  readonly case: Case;
  readonly goal: Goal;
  readonly parts: readonly GoalPart[];
}

const EFFORT = 50_000;
const MOST_ROWS = 1000;

/** Step 2: the number of rows that a search is to hit. */
export function rowsToHit(search: Search): number {
  const count = wantedCount(search)?.floor ?? 0;
  return {
    '>=': count,
    '>': count + 1,
    '<=': count,
    '<': count - 1,
    '=': count,
    '!=': count === 0 ? 1 : count - 1,
  }[search.count.op];
}

function uncovered(goal: Goal, { context }: PlannerContext): string | undefined {
  const searches = searchesOf(goal.parts.flatMap(({ steps }) => steps));
  if (!isEncodable(goal)) return 'subqueries, groups, JSON or most functions';
  if (searches.some(({ query }) => query.from.length > 1)) return 'joins';
  if (searches.some((search) => !wantedCount(search))) return 'a count that depends on an input';
  if (goal.tables.some((table) => emptyState(context.schema).has(table))) return 'searches of kept tables';
  return searches.some((search) => rowsToHit(search) > MOST_ROWS) ? `counts above ${MOST_ROWS}` : undefined;
}

/** Step 3. The method knows no foreign keys; a parent table gets a spare slot for each row that may refer to it. */
function arrange(parts: readonly GoalPart[], overlap: boolean, { context }: PlannerContext): StateProblem {
  const sizes = new Map<string, number>();
  const arrangement = new Map<Search, readonly [number, number]>();
  for (const search of searchesOf(parts.flatMap(({ steps }) => steps))) {
    const [table = ''] = tablesOf([search]);
    const [size, rows] = [sizes.get(table) ?? 0, Math.max(0, rowsToHit(search))];
    const from = overlap ? 0 : size;
    arrangement.set(search, [from, from + rows]);
    sizes.set(table, Math.max(size, from + rows));
  }
  const usage = new Usage(context.schema, parts);
  const open = new Map<string, TableBounds>([...sizes].map(([table, slots]) => [table, { slots }]));
  const most = Math.max(0, ...sizes.values());
  for (const child of usage.withParents(sizes.keys())) {
    for (const { table } of usage.keysOf(child))
      if (!context.schema.get(table)?.kept)
        open.set(table, { slots: (sizes.get(table) ?? 0) + Math.min(most, sizes.get(child) || most) });
  }
  return { base: emptyState(context.schema), open, domains: 'full', arrangement };
}

/** Step 4, with the ideal arrangement and then the compromise. */
async function solveTogether(
  entries: readonly Entry[],
  planner: PlannerContext,
): Promise<PartialGroup | Failure> {
  let failure: Failure = {
    reason: 'unsupported',
    detail: 'neither arrangement of the published method has a solution; --strategy shared may find one',
  };
  for (const overlap of [true, false]) {
    const problem = arrange(
      entries.flatMap(({ parts }) => parts),
      overlap,
      planner,
    );
    const constraints = entries.map(({ case: { name }, parts }) => ({
      label: name,
      choices: [{ problem, parts }],
      required: true,
    }));
    const [verdict] = await planner.solver.solve([{ problems: [problem], constraints }], {
      label: overlap ? 'ideal' : 'compromise',
      effort: EFFORT,
    });
    if (verdict?.kind === 'crashed') failure = crashOf(verdict.message);
    if (verdict?.kind !== 'solved') continue;
    const state = planner.stateOf(verdict, problem);
    if (typeof state === 'string') continue;
    const solved = verdict.problems.get(problem)?.inputs;
    const cases = entries.map((each) => ({
      case: each.case,
      inputs: new Map(each.parts.flatMap((part) => [...(solved?.get(part) ?? [])])),
    }));
    if (
      cases.every(
        (each) =>
          caseFault(withSolvedInputs(each.case, each.inputs), state, each.inputs, planner.context.setting) ===
          undefined,
      )
    )
      return { state, cases };
  }
  return planner.isOutOfTime() ? OUT_OF_TIME : failure;
}

function withSolvedInputs(each: Case, inputs: ReadonlyMap<string, unknown>): Case {
  return { ...each, inputs: each.inputs.filter(({ name }) => inputs.has(name)) };
}

/** The method of IPSJ Journal 58(4), 2017, pages 818-832. Its outcome depends on the order of `cases`. */
export async function halving(
  goals: readonly Goal[],
  planner: PlannerContext,
  cases: readonly Case[],
): Promise<Placement> {
  const failures = new Map<Goal, Failure>();
  const goalOf = new Map(goals.flatMap((goal) => goal.cases.map((each) => [each, goal] as const)));
  const entries = cases.flatMap((each): Entry[] => {
    const goal = goalOf.get(each);
    const beyond = goal && uncovered(goal, planner);
    if (goal && beyond !== undefined)
      failures.set(goal, { reason: 'unsupported', detail: `the published method does not cover ${beyond}` });
    if (!goal || beyond !== undefined) return [];
    return [
      {
        case: each,
        goal,
        parts: goal.parts.map((part) => ({ ...part, steps: part.steps.map((step) => ({ ...step })) })),
      },
    ];
  });

  const lost = new Map<Goal, Failure>();
  let settled = 0;
  const divide = async (group: readonly Entry[]): Promise<PartialGroup[]> => {
    if (group.length === 0) return [];
    const outcome = await solveTogether(group, planner);
    if ('state' in outcome || group.length === 1 || outcome === OUT_OF_TIME) {
      planner.report((settled += group.length));
      if ('state' in outcome) return [outcome];
      for (const { goal } of group) lost.set(goal, outcome);
      return [];
    }
    const middle = Math.ceil(group.length / 2);
    return (await Promise.all([divide(group.slice(0, middle)), divide(group.slice(middle))])).flat();
  };
  const partialGroups = await divide(entries);

  const doubtful = goals.filter((goal) => lost.has(goal));
  const proofs = await disprove(
    doubtful.map((goal) => [goal]),
    planner,
  );
  for (const [at, goal] of doubtful.entries()) {
    const detail = plainContradiction(goal, planner.facts);
    failures.set(
      goal,
      detail === undefined
        ? proofs[at]
          ? DISPROVED
          : (lost.get(goal) ?? OUT_OF_TIME)
        : { reason: 'infeasible', detail },
    );
  }
  return withPlainBound({ partialGroups, failures }, goals, planner);
}
