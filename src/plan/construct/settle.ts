import type { Constraint, PartialState } from './partial-state';

/** Repairs to try before a search gives up. Doubling it placed no more cases of the benchmark's models. */
const MOST_REPAIRS = 40;
/** The more that it gets once it meets a nested constraint. */
export const NESTED_REPAIRS = 110;

/**
 * Repairs the constraints that were woken, and those that the repairs wake, by depth-first search. A repair narrows a
 * variable, so that no later one undoes it. If it returns false, the caller must undo the changes.
 * `mayRepair` is asked before each one.
 */
export function settle(state: PartialState, mayRepair: () => boolean): boolean {
  let bonus = 0;
  /** The constraints that are to blame if it fails. */
  const search = (agenda: readonly Constraint[]): Set<Constraint> | undefined => {
    const obligation = state.obligations.find((constraint) => !constraint.holds());
    const at = obligation ? 0 : agenda.findIndex((constraint) => !constraint.holds());
    const broken = obligation ?? agenda[at];
    if (!broken) return undefined;
    if (broken.isNested) [state.repairsLeft, bonus] = [state.repairsLeft + bonus, 0];
    const blamed = new Set([broken]);
    for (const repair of broken.repairs()) {
      let [woken, failed] = [new Set<Constraint>(), undefined as Set<Constraint> | undefined];
      if (!mayRepair()) return blamed;
      const succeeded = state.trail.attempt(() => {
        const isMade = repair();
        woken = state.takeWoken();
        if (!isMade || state.repairsLeft-- <= 0) return false;
        failed = search([...new Set([...woken, ...agenda.slice(at)])]);
        return !failed;
      });
      if (succeeded) return undefined;
      // Backjumping: if the repair had no part in the failure, no other repair here can prevent it.
      // An obligation watches nothing, so it counts as touched whenever a nested step is.
      const touchesNested = [broken, ...woken].some(({ isNested }) => isNested);
      const isTouched = (each: Constraint): boolean =>
        each === broken || woken.has(each) || (!!each.isNested && touchesNested);
      if (failed && ![...failed].some(isTouched)) return failed;
      for (const each of failed ?? []) blamed.add(each);
      if (state.repairsLeft <= 0) break;
    }
    return blamed;
  };
  const agenda = [...state.takeWoken()];
  const settles = (tightTimes: PartialState['tightTimes']): boolean => {
    [state.repairsLeft, bonus, state.tightTimes] = [MOST_REPAIRS, NESTED_REPAIRS, tightTimes];
    return !search(agenda);
  };
  const isSettled = settles('forbidden') || (state.tightTimes === 'wanted' && settles('allowed'));
  state.narrowed.clear();
  state.timesNarrowed.clear();
  [state.obligations, state.hitRows] = [[], 0];
  return isSettled;
}
