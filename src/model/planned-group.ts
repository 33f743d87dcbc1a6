import type { Case, Model } from './case';
import { withoutConditionalValidators } from './conditional';
import { groupFault } from './evaluate/group';
import type { Group } from './plan';

/** The model with only the group's cases, and without the `onlyIfMatched` rules of inputs that match no cell. */
function withUnmatchedInputsFree(model: Model, group: Group): Model {
  const cells = new Set(Object.values(group.rows).flatMap((rows) => rows.flatMap(Object.values)));
  const planned = new Map(group.cases.map(({ name, inputs }) => [name, inputs]));
  const freed = (each: Case): Case => ({
    ...each,
    inputs: each.inputs.map((input) =>
      cells.has(planned.get(each.name)?.[input.name])
        ? input
        : { ...input, rules: input.rules?.filter(({ onlyIfMatched }) => !onlyIfMatched) },
    ),
  });
  return { ...model, cases: model.cases.filter(({ name }) => planned.has(name)).map(freed) };
}

/** As `groupFault`, for a group of a finished plan, which may break the rules that do not always apply. */
export function plannedGroupFault(group: Group, model: Model, now: bigint): string | undefined {
  return (
    groupFault(group, model, now) &&
    groupFault(group, withUnmatchedInputsFree(withoutConditionalValidators(model), group), now)
  );
}
