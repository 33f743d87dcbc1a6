import { casesByName, type Case, type Model } from '../model/case';
import { stateFault } from '../model/evaluate/integrity';
import { caseFault } from '../model/evaluate/steps';
import type { Group } from '../model/plan';
import { readState, readValues, unlessMistyped } from '../model/state';
import type { BoundaryTarget } from './targets';

/** For each case that holds in its group at the time `now`, the targets that hold with it. */
export function grantedIn(
  groups: readonly Group[],
  targets: ReadonlyMap<Case, readonly BoundaryTarget[]>,
  model: Model,
  now: bigint,
): Map<Case, BoundaryTarget[]> {
  const setting = { now, dialect: model.dialect };
  const granted = new Map<Case, BoundaryTarget[]>();
  for (const group of groups) {
    const state = unlessMistyped(() => readState(group.rows, model.schema, now));
    if (!state || stateFault(model.schema, state, setting) !== undefined) continue;
    for (const placed of group.cases) {
      const each = casesByName(model).get(placed.name);
      const inputs = each && unlessMistyped(() => readValues(placed.inputs, each.inputs, now));
      if (!each || !inputs || caseFault(each, state, inputs, setting) !== undefined) continue;
      const holds = ({ steps }: BoundaryTarget): boolean =>
        caseFault({ ...each, steps }, state, inputs, setting) === undefined;
      granted.set(each, targets.get(each)?.filter(holds) ?? []);
    }
  }
  return granted;
}
