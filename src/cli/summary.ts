import { casesByName, type Model } from '../model/case';
import {
  countRows,
  isDeadPath,
  timeoutCause,
  timeoutFix,
  timeoutsIn,
  type Plan,
  type Unsolved,
} from '../model/plan';
import { describeProblem } from '../model/problem';
import { counted, paint } from '../terminal/output';

const GROUPS_SHOWN = 20;
const TIMEOUTS_SHOWN = 10;

const VERDICTS: Record<Unsolved['reason'], string> = {
  infeasible: 'has no solution',
  timeout: 'was not solved',
  unsupported: 'is not supported',
};

export function hasFailures(plan: Plan, model: Model): boolean {
  return plan.unsolved.some((each) => !isDeadPath(each, model));
}

export function describeUnsolved(unsolved: Unsolved, plan: Plan, model: Model): string {
  const { name, reason, detail } = unsolved;
  const each = casesByName(model).get(name);
  const place = each?.unsupported?.place ?? each?.place;
  const dead = isDeadPath(unsolved, model);
  const fixes = {
    infeasible: dead
      ? undefined
      : 'Run `typeorm-scenarios explain` on it to see the conditions that conflict.',
    timeout: timeoutFix(plan),
    unsupported: each?.unsupported?.fix,
  };
  const cause = `${JSON.stringify(name)} ${dead ? 'can never be taken' : VERDICTS[reason]}: ${each?.unsupported?.cause ?? detail}`;
  const label = dead ? paint('yellow', 'dead path:') : paint('red', 'unsolved:');
  return `${label} ${describeProblem({ place, cause, fix: fixes[reason] })}`;
}

function groupTable({ groups }: Plan): string[] {
  if (groups.length === 0) return [];
  const line = (...cells: (string | number)[]): string =>
    cells.map((cell) => cell.toLocaleString('en').padStart(9)).join('');
  const more = groups.length - GROUPS_SHOWN;
  return [
    paint('dim', line('group', 'cases', 'rows')),
    ...groups.slice(0, GROUPS_SHOWN).map((group) => line(group.id, group.cases.length, countRows(group))),
    ...(more > 0 ? [`    and ${counted(more, 'more group')}`] : []),
  ];
}

function totals(plan: Plan): string[] {
  const { groups, lowerBound, perCaseRows } = plan;
  const cases = groups.reduce((sum, group) => sum + group.cases.length, 0);
  const rows = groups.reduce((sum, group) => sum + countRows(group), 0);
  if (cases === 0) return ['No case has a state.'];
  const bound = groups.length <= lowerBound ? 'the minimum' : `at least ${lowerBound}`;
  const states = `${counted(groups.length, 'state')} (${bound})`;
  const timeouts = timeoutsIn(plan).length;
  const missing = timeouts > 0 ? ` ${counted(timeouts, 'other case')} ${timeoutCause(plan)}.` : '';
  return [
    paint('bold', `${counted(cases, 'case')} in ${states}, with ${counted(rows, 'row')}.${missing}`),
    `One state per case would take ${counted(cases, 'state')} and at least ${counted(perCaseRows, 'row')}.`,
  ];
}

function boundaryTotals({ boundaries }: Plan): string[] {
  if (!boundaries) return [];
  const { met, givenUp } = boundaries;
  const all = (met + givenUp.length).toLocaleString('en');
  const rest = givenUp.length > 0 ? ' The plan and --json list the others under "givenUp".' : '';
  return [`Met ${met.toLocaleString('en')} of ${all} edges and near misses.${rest}`];
}

/** A time limit can leave hundreds of cases, all with the same cause and fix. */
function unsolvedLines(plan: Plan, model: Model): string[] {
  const hidden = new Set(timeoutsIn(plan).slice(TIMEOUTS_SHOWN));
  const more = `${counted(hidden.size, 'more case')} ${timeoutCause(plan)}. The plan and --json list them under "unsolved".`;
  return [
    ...plan.unsolved.filter((each) => !hidden.has(each)).map((each) => describeUnsolved(each, plan, model)),
    ...(hidden.size > 0 ? [more] : []),
  ];
}

/** The groups, the totals beside one state per case, and the cases that have no state. */
export function summarize(plan: Plan, model: Model): string {
  const cutShort =
    'A time limit cut the search short, so another run may give a different or a smaller plan.';
  return [
    ...groupTable(plan),
    ...totals(plan),
    ...boundaryTotals(plan),
    ...(plan.cutShort ? [paint('yellow', cutShort)] : []),
    ...unsolvedLines(plan, model),
  ].join('\n');
}
