import type { Case, Model } from '../../model/case';
import { counted } from '../../terminal/output';
import type { Conflict } from '../conflict';
import type { Sharing } from '../sharing';
import { conflictClaim, conflictLines } from './conflict';
import { entryAt, indented, quoted, section, spaced } from './layout';

const CASES_SHOWN = 10;

function caseList(cases: readonly Case[]): string[] {
  const more = cases.length - CASES_SHOWN;
  return indented([
    ...cases.slice(0, CASES_SHOWN).flatMap((each) => entryAt(each.place, quoted(each))),
    ...(more > 0 ? [`and ${counted(more, 'more case')}`] : []),
  ]);
}

function reasons(conflicts: readonly Conflict[], model: Model): string[][] {
  if (conflicts.length === 0) return [['The conditions that conflict could not be singled out.']];
  return conflicts.map((conflict) => [conflictClaim(conflict), ...conflictLines(conflict, model)]);
}

function untriedLines(untried: number): string[] {
  return untried > 0 ? [`The solver did not try it against ${counted(untried, 'other case')} there.`] : [];
}

function bodyOf(sharing: Sharing, model: Model, isFewest: boolean): string[] {
  const again = isFewest
    ? 'Moving it would save no state: the plan has the fewest that there can be.'
    : '`typeorm-scenarios solve --fresh` may give fewer states.';
  switch (sharing.kind) {
    case 'fits':
      return ['Nothing keeps it out: it also holds on that state.'];
    case 'possible':
      return [`Nothing keeps it out: other rows would serve it and all the cases there.`, again];
    case 'rivals': {
      const { rivals, untried, conflicts } = sharing;
      const which = rivals.length === 1 ? 'this case' : `any of these ${counted(rivals.length, 'case')}`;
      const list = [`It cannot share a state with ${which}:`, ...caseList(rivals), ...untriedLines(untried)];
      return spaced([list, ...reasons(conflicts, model)]);
    }
    case 'set': {
      const { cases, conflict } = sharing;
      const list = [`It cannot share a state with these ${cases.length} cases together:`, ...caseList(cases)];
      return spaced([list, ...reasons(conflict ? [conflict] : [], model)]);
    }
    case 'unknown':
      return [
        'No conflict was proved, and no state was found for it together with the cases there.',
        ...untriedLines(sharing.untried),
      ];
  }
}

/** `isFewest` says that the plan's number of states is proved to be the minimum. */
export function sharingLines(sharing: Sharing, model: Model, isFewest: boolean): string[] {
  return section(`Why it is not in group ${sharing.group.id}`, bodyOf(sharing, model, isFewest));
}
