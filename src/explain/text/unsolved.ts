import type { Case, Model } from '../../model/case';
import type { Unsolved } from '../../model/plan';
import type { Problem } from '../../model/problem';
import type { Conflict } from '../conflict';
import { conflictClaim, conflictLines } from './conflict';
import { entryAt, oneLine, quoted, section, spaced, styled } from './layout';
import { countText } from './premises';

function headline(each: Case, verdict: string, style: 'red' | 'yellow' = 'red'): string[] {
  return entryAt(each.place, '').map((place) => place + styled(style, `${quoted(each)} ${verdict}.`));
}

function stepLines(each: Case): string[] {
  const remarks = (step: Case['steps'][number]): string[] =>
    step.kind === 'search' ? [oneLine(`must find ${countText(each, step)}`)] : [];
  return section(
    'Conditions',
    each.steps.flatMap((step) => entryAt(step.place ?? each.place, step.text, remarks(step))),
  );
}

function impossibleHeadline(each: Case): string[] {
  return each.path
    ? headline(each, 'is a dead path: no rows and inputs lead along it', 'yellow')
    : headline(each, 'has no solution');
}

/** For a case that uses something that cannot be modelled. */
export function unsupportedLines(each: Case, { place, cause, fix }: Problem): string[] {
  const advice =
    fix ?? 'Write it with the conditions that are supported, or make these rows in the test itself.';
  return spaced([
    headline(each, 'is not supported, so it was not solved'),
    section('Cause', entryAt(place, cause)),
    section('What to do', [advice]),
  ]);
}

/** For a case that is proved to have no solution. */
export function impossibleLines(each: Case, conflict: Conflict, model: Model): string[] {
  const advice = each.path
    ? 'A dead path is no failure, and gets no test. If it should be reachable, change one of these.'
    : 'Change or remove one of these. If the case has another conflict, that one shows next.';
  return spaced([
    impossibleHeadline(each),
    [conflictClaim(conflict), ...conflictLines(conflict, model)],
    [advice],
  ]);
}

function adviceFor({ reason }: Unsolved, hasState: boolean): string[] {
  if (hasState && reason === 'timeout')
    return [
      'A state for it alone was found just now. Run `typeorm-scenarios solve`, with more --time-limit if you set one.',
    ];
  if (hasState)
    return [
      'A state for it alone was found just now, so its conditions do not conflict.',
      'Run `typeorm-scenarios solve --fresh --strategy shared`. If it fails again, look at the cause above.',
    ];
  if (reason === 'infeasible')
    return [
      'The conditions that conflict could not be singled out. Take steps out of the case to find them.',
    ];
  return [
    'A second try found neither a state nor a conflict, so the case may well have a solution.',
    'Make it easier: narrow the ranges of what it computes with, lower its counts, or split it in two.',
  ];
}

/** For a case that has no state in the plan, and no conflict to show for it. */
export function undecidedLines(each: Case, unsolved: Unsolved, hasState: boolean): string[] {
  const { reason, detail } = unsolved;
  const verdict = reason === 'timeout' ? 'was not solved' : 'got no state';
  return spaced([
    reason === 'infeasible' && !hasState ? impossibleHeadline(each) : headline(each, verdict),
    section('Cause', [`When the plan was solved: ${oneLine(detail)}.`]),
    stepLines(each),
    section('What to do', adviceFor(unsolved, hasState)),
  ]);
}
