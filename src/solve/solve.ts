import { solveOnEdges } from '../boundary/solve-on-edges';
import type { Model } from '../model/case';
import type { Plan } from '../model/plan';
import { makePlan, type SolveOptions } from '../plan/make-plan';
import { hasAssumptions, solveWithAssumptions, solveWithValidators } from './assumptions';
import { solveWithOwnRows } from './own-rows';
import { withVaryingValuesFixed } from './varying-values';

export type { SolveOptions };

function solveSteps(model: Model, options: SolveOptions): Promise<Plan> {
  return options.boundary ? solveOnEdges(model, options, makePlan) : makePlan(model, options);
}

function solveAsGiven(model: Model, options: SolveOptions): Promise<Plan> {
  if (hasAssumptions(model)) return solveWithAssumptions(model, options, solveAsGiven);
  return solveWithOwnRows(model, options, solveSteps);
}

/** Finds states and inputs for the model's cases. The evaluator has checked every group that it returns. */
export function solve(model: Model, options: SolveOptions = {}): Promise<Plan> {
  return solveWithValidators(withVaryingValuesFixed(model, options), options, solveAsGiven);
}
