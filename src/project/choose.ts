import { casesByName, type Case, type Model } from '../model/case';
import type { Group, Plan } from '../model/plan';
import { InputError } from '../model/problem';
import { didYouMean } from '../read/suggest';
import { abridged } from '../terminal/output';

/** Throws `InputError` for an unknown name. */
export function findCase(name: string, model: Model): Case {
  const found = casesByName(model).get(name);
  if (found) return found;
  const quoted = JSON.stringify(name);
  const paths = model.cases
    .filter((each) => each.path?.flow === name)
    .map((each) => JSON.stringify(each.name));
  if (paths.length > 0) {
    throw new InputError([
      { cause: `${quoted} is a flow.`, fix: `Name one of its paths: ${abridged(paths)}.` },
    ]);
  }
  const fix = didYouMean(name, [...casesByName(model).keys()]) ?? '`typeorm-scenarios list` shows the cases.';
  throw new InputError([{ cause: `There is no case ${quoted}.`, fix }]);
}

/** Names a group by a case that runs on it, or by its id. */
export interface GroupSelector {
  readonly case?: string;
  readonly group?: number;
}

/** The chosen group, or else the first. Undefined if the case has no state, or if no case has one. */
export function chooseGroup({ groups }: Plan, model: Model, selector: GroupSelector): Group | undefined {
  if (selector.case !== undefined) {
    const { name } = findCase(selector.case, model);
    return groups.find((group) => group.cases.some((each) => each.name === name));
  }
  if (selector.group === undefined) return groups[0];
  const found = groups.find((group) => group.id === selector.group);
  if (found) return found;
  const ids = abridged(groups.map((group) => String(group.id)));
  throw new InputError([
    { cause: `There is no group ${selector.group}.`, fix: `The groups are: ${ids || 'none'}.` },
  ]);
}
