import { searchesOf, type Case, type Model } from '../../model/case';
import type { Plan } from '../../model/plan';
import { timeLimits, type Solve, type SolveOptions } from '../../plan/make-plan';
import { grantPreferences } from '../../plan/preferences';
import { settingFor } from '../../plan/session';
import { createValues } from '../../values/values';
import { OrdinaryValues } from './ordinary';
import { requestFor } from './request';

function hasRows({ steps, unsupported }: Case): boolean {
  return !unsupported && searchesOf(steps).some(({ purpose }) => purpose !== undefined);
}

/**
 * Solves with steps added to each scenario's cases that keep other cases' values out of its rows: see docs/values.md.
 * A step is added only if the case has a state with it, so no case is lost or called infeasible by this.
 */
export async function solveWithOwnRows(model: Model, options: SolveOptions, solve: Solve): Promise<Plan> {
  const { schema, cases } = model;
  if (options.ownRows === false || options.strategy === 'halving' || !cases.some(hasRows))
    return solve(model, options);
  const timeLeft = timeLimits(options);
  const ordinary = new OrdinaryValues(model, settingFor(model, options), createValues(options).suggest);
  const isAdded = ({ name }: Case): boolean => !!options.previous && options.changed?.has(name) !== false;
  const requests = new Map(
    cases.filter(hasRows).map((each) => [each, requestFor(each, schema, ordinary, isAdded(each))]),
  );

  const trials = { ...options, timeLimit: timeLeft(0.5), emitMzn: undefined };
  const granted = await grantPreferences(requests, model, trials);
  const own = cases.map((each) => granted.cases.get(each) ?? each);
  const plan = await solve({ ...model, cases: own }, { ...options, timeLimit: timeLeft() });
  return { ...plan, cutShort: plan.cutShort || granted.cutShort };
}
