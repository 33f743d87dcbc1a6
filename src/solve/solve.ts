import { solveOnEdges } from '../boundary/solve-on-edges';
import type { Model } from '../model/case';
import type { Plan } from '../model/plan';
import { makePlan, type SolveOptions } from '../plan/make-plan';
import { hasAssumptions, solveWithAssumptions, solveWithValidators } from './assumptions';

export type { SolveOptions };

function solveAsGiven(model: Model, options: SolveOptions): Promise<Plan> {
  if (hasAssumptions(model)) return solveWithAssumptions(model, options, solveAsGiven);
  if (options.boundary) return solveOnEdges(model, { ...options, edited: undefined }, makePlan);
  return makePlan(model, options);
}

/** Finds states and inputs for the model's cases. The evaluator has checked every group that it returns. */
export function solve(model: Model, options: SolveOptions = {}): Promise<Plan> {
  return solveWithValidators(model, options, solveAsGiven);
}
