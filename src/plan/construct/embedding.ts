import type { Part, ProblemContext } from '../../minizinc/state-problem';
import type { Inputs, State } from '../../model/state';
import type { Presolver } from '../presolve/presolve';
import { StateBuilder, type ConstructionContext, type Embedding } from './state-builder';
import { Trail } from './trail';

export function inputsOf({ tableau, tuple }: Embedding): Inputs {
  return new Map(Array.from(tableau.inputs, ([input, { name }]) => [input, tuple.values.get(name) ?? null]));
}

/** The steps that an embedding takes if little goes wrong. */
export function usualSteps(part: Part, presolver: Presolver): number {
  const [tableau] = presolver.tableauxOf(part);
  return 60 + (tableau ? 6 * (tableau.rows.length + tableau.guards.length) + 100 * tableau.nested.length : 0);
}

export function constructionContext(
  context: ProblemContext,
  presolver: Presolver,
  isOutOfTime = (): boolean => false,
): ConstructionContext {
  return { ...context, presolver, trail: new Trail(), steps: 0, isOutOfTime };
}

/** Inputs under which the steps hold on the state as it is. It may miss some. */
export function findInputs(
  part: Part,
  state: State,
  context: ProblemContext,
  presolver: Presolver,
): Inputs | undefined {
  const embedding = new StateBuilder(state, constructionContext(context, presolver)).embed(part, 0);
  return embedding && inputsOf(embedding);
}
