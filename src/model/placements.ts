import { casesByName, type Case, type Model } from './case';
import type { Group } from './plan';
import { readState, readValues, unlessMistyped, type Inputs, type State } from './state';

/** The state and the inputs that the groups give each of the model's cases, wherever the model can still read them. */
export function readPlacements(
  groups: readonly Group[],
  model: Model,
  now: bigint,
): Map<Case, { readonly state: State; readonly inputs: Inputs }> {
  const placements = new Map<Case, { state: State; inputs: Inputs }>();
  for (const group of groups) {
    const state = unlessMistyped(() => readState(group.rows, model.schema, now));
    for (const placed of group.cases) {
      const each = casesByName(model).get(placed.name);
      const inputs = each && unlessMistyped(() => readValues(placed.inputs, each.inputs, now));
      if (state && each && inputs) placements.set(each, { state, inputs });
    }
  }
  return placements;
}
