import type { Model } from '../model/case';
import { groupFault } from '../model/evaluate/group';

import type { Group, Plan, Strategy, Unsolved } from '../model/plan';
import { describeProblem } from '../model/problem';

import { solveEdit } from './edit';
import { byName, finish } from './finish';
import type { Goal } from './goals';
import { halving } from './halving';
import type { Placement } from './placement';
import { perCase } from './per-case';
import { leastRows, refuseHugeStates } from './row-limit';
import { withSession, type Session, type SessionOptions } from './session';

import { shared } from './shared/shared';

export interface SolveOptions extends SessionOptions {
  /** Default: `shared`. */
  readonly strategy?: Strategy;
  /** With `shared`, cases keep their groups, rows and inputs from this plan wherever they still hold. */
  readonly previous?: Plan;
  /** The cases that are new or changed since `previous`, if nothing else is. */
  readonly edited?: ReadonlySet<string>;
  /** The cases that are new or changed since `previous`, whatever else is. Default: any may be. */
  readonly changed?: ReadonlySet<string>;
  readonly boundary?: boolean;
  /** False lets a scenario's rows carry other cases' values. Default: true. */
  readonly ownRows?: boolean;
}

export type Solve = (model: Model, options: SolveOptions) => Promise<Plan>;

/** Starts the clock for a solve of several stages. The function gives a stage its share of the time that is left. */
export function timeLimits({ timeLimit }: SolveOptions): (share?: number) => number | undefined {
  const began = performance.now();
  return (share = 1) => timeLimit && Math.max(1, (timeLimit - (performance.now() - began)) * share);
}

function runStrategy(
  model: Model,
  { goals, planner }: Session,
  { strategy = 'shared', previous }: SolveOptions,
  within?: ReadonlySet<string>,
): Promise<Placement> {
  if (strategy === 'halving') return halving(goals, planner, model.cases);
  return strategy === 'per-case' ? perCase(goals, planner) : shared(goals, planner, previous, within);
}

function solveWhole(model: Model, options: SolveOptions, within?: ReadonlySet<string>): Promise<Plan> {
  return withSession(model, options, async (session) => {
    const { planner, goals, values } = session;
    // An edit leaves the other goals' figures as the plan has them.
    const fresh = within
      ? goals.filter(({ cases }) => cases.some(({ name }) => options.edited?.has(name)))
      : goals;
    refuseHugeStates(fresh, planner.facts);
    const {
      partialGroups,
      failures,
      conflictClique,
      settled = new Set(),
    } = await runStrategy(model, session, options, within);
    const groups: Group[] = [];
    const unsolved: Unsolved[] = model.cases.flatMap(({ name, unsupported }) =>
      unsupported ? [{ name, reason: 'unsupported', detail: describeProblem(unsupported) }] : [],
    );
    let lastId = Math.max(
      0,
      ...new Set(
        [...partialGroups, ...(within ? (options.previous?.groups ?? []) : [])].map(({ id = 0 }) => id),
      ),
    );
    for (const partial of partialGroups) {
      const group = finish(
        { ...partial, id: partial.id ?? ++lastId },
        settled,
        model,
        values,
        planner.context,
        () => planner.solver.pool.isOutOfTime(),
      );
      const fault = groupFault(group, model, planner.context.setting.now);
      if (fault === undefined) groups.push(group);
      else
        for (const { name } of group.cases)
          unsolved.push({ name, reason: 'unsupported', detail: `its state failed the last check: ${fault}` });
    }
    const placed = new Set(partialGroups.flatMap(({ cases }) => cases.map((each) => each.case)));
    for (const [goal, failure] of failures)
      for (const each of goal.cases) if (!placed.has(each)) unsolved.push({ name: each.name, ...failure });
    planner.report(model.cases.length);
    const solved = new Set(groups.flatMap(({ cases }) => cases.map(({ name }) => name)));
    const namesOf = (goal: Goal): string[] =>
      goal.cases.map(({ name }) => name).filter((name) => solved.has(name));
    const basis = {
      conflictClique: conflictClique.flatMap((goal) => namesOf(goal).slice(0, 1)).sort(),
      rows: new Map(
        fresh.flatMap((goal) => namesOf(goal).map((name) => [name, leastRows(goal, planner.facts)])),
      ),
    };
    return {
      groups,
      unsolved: unsolved.sort(byName),
      lowerBound: basis.conflictClique.length,
      perCaseRows: [...basis.rows.values()].reduce((sum, rows) => sum + rows, 0),
      cutShort: planner.solver.pool.cutShort,
      ...((options.strategy ?? 'shared') === 'shared' && { basis }),
    };
  });
}

/** A plan for the model as it is given, with no regard to assumptions or to `boundary`. */
export async function makePlan(model: Model, options: SolveOptions): Promise<Plan> {
  const { previous, edited, now = BigInt(Date.now()) } = options;
  if (!previous || !edited) return solveWhole(model, options);
  const timeLeft = timeLimits(options);
  const plan = await solveEdit(model, previous, edited, now, (cases, part, tables) =>
    solveWhole({ ...model, cases }, { ...options, previous: part }, tables),
  );
  // One more state may mean a higher bound, which takes all the cases to prove.
  if (plan && (plan.cutShort || plan.groups.length <= previous.groups.length)) return plan;
  return solveWhole(model, { ...options, previous: plan ?? previous, timeLimit: timeLeft() });
}
