import type { Field } from '../../model/domain';
import type { Hints } from '../../model/hints';
import type { Requirement } from './requirement';

/** These set a number's scale, which the constants in conditions depend on. */
const SETS_SCALE = /^(isInt|isNumber)$/;

/** Notes the validators that may not apply to every object. `fieldWith` gives the field for other requirements. */
export function conditionalHint(
  requirements: readonly Requirement[],
  fieldWith: (some: readonly Requirement[]) => Field,
): Hints['conditional'] {
  const conditional = requirements.filter((each) => each.conditional && !SETS_SCALE.test(each.name));
  if (conditional.length === 0) return undefined;
  return {
    without: () => fieldWith(requirements.filter((each) => !conditional.includes(each))),
  };
}
