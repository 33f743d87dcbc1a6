import { solveOnEdges } from '../boundary';
import type { Model } from '../model/case';
import { groupFault } from '../model/evaluate/group';

import type { Group, Plan, Strategy, Unsolved } from '../model/plan';
import { describeProblem } from '../model/problem';

import { byName, finish } from './finish';
import { halving } from './halving';
import type { Layout } from './layout';
import { perCase } from './per-case';
import { leastRows, refuseHugeStates } from './row-limit';
import { withSession, type Session, type SessionOptions } from './session';

import { shared } from './shared/shared';

export interface SolveOptions extends SessionOptions {
  /** Default: `shared`. */
  readonly strategy?: Strategy;
  /** With `shared`, cases keep their groups, rows and inputs from this plan wherever they still hold. */
  readonly previous?: Plan;
  readonly boundary?: boolean;
}

function layOut(
  model: Model,
  { goals, workshop }: Session,
  { strategy = 'shared', previous }: SolveOptions,
): Promise<Layout> {
  if (strategy === 'halving') return halving(goals, workshop, model.cases);
  return strategy === 'per-case' ? perCase(goals, workshop) : shared(goals, workshop, previous);
}

/** Finds states and inputs for the model's cases. The evaluator has checked every group that it returns. */
export async function solve(model: Model, options: SolveOptions = {}): Promise<Plan> {
  if (options.boundary) return solveOnEdges(model, options, solve);

  return withSession(model, options, async (session) => {
    const { workshop, goals, values } = session;
    refuseHugeStates(goals, workshop.facts);
    const { sketches, failures, lowerBound, settled = new Set() } = await layOut(model, session, options);
    const groups: Group[] = [];
    const unsolved: Unsolved[] = model.cases.flatMap(({ name, unsupported }) =>
      unsupported ? [{ name, reason: 'unsupported', detail: describeProblem(unsupported) }] : [],
    );
    let lastId = Math.max(0, ...new Set(sketches.map(({ id = 0 }) => id)));
    for (const sketch of sketches) {
      const group = finish(
        { ...sketch, id: sketch.id ?? ++lastId },
        settled,
        model,
        values,
        workshop.context,
      );
      const fault = groupFault(group, model, workshop.context.setting.now);
      if (fault === undefined) groups.push(group);
      else
        for (const { name } of group.cases)
          unsolved.push({ name, reason: 'unsupported', detail: `its state failed the last check: ${fault}` });
    }
    const placed = new Set(sketches.flatMap(({ cases }) => cases.map((each) => each.case)));
    for (const [goal, failure] of failures)
      for (const each of goal.cases) if (!placed.has(each)) unsolved.push({ name: each.name, ...failure });
    workshop.report(model.cases.length);
    return {
      groups,
      unsolved: unsolved.sort(byName),
      lowerBound: Math.min(lowerBound, groups.length),
      perCaseRows: goals.reduce(
        (sum, goal) =>
          sum + goal.cases.filter((each) => placed.has(each)).length * leastRows(goal, workshop.facts),
        0,
      ),
      cutShort: workshop.solver.pool.cutShort,
    };
  });
}
