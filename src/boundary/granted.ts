import type { Case, Model } from '../model/case';
import { stateFault } from '../model/evaluate/integrity';
import { caseFault } from '../model/evaluate/steps';
import type { Group } from '../model/plan';
import { memo } from '../model/memo';
import { readPlacements } from '../model/placements';
import type { State } from '../model/state';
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
  const isValid = memo((state: State) => stateFault(model.schema, state, setting) === undefined);
  for (const [each, { state, inputs }] of readPlacements(groups, model, now)) {
    const holds = ({ steps }: Pick<Case, 'steps'>): boolean =>
      caseFault({ ...each, steps }, state, inputs, setting) === undefined;
    if (isValid(state) && holds(each)) granted.set(each, targets.get(each)?.filter(holds) ?? []);
  }
  return granted;
}
