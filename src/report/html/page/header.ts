import { counted, element, figure } from './dom';
import { link } from './route';
import { casesOf, isDead, report } from './suite';

function bar(classes: string, label: string, count: number, most: number, prefix = ''): HTMLElement {
  const filled = element('span', classes);
  filled.style.width = `${(100 * count) / Math.max(most, 1)}%`;
  return element(
    'div',
    'bar',
    element('span', 'muted', label),
    element('span', 'track', filled),
    element('b', '', prefix + figure(count)),
  );
}

function comparison(title: string, shared: number, apart: number, prefix?: string): HTMLElement {
  const most = Math.max(shared, apart);
  return element(
    'div',
    'comparison',
    element('b', 'title', title),
    element(
      'div',
      '',
      bar('shared', 'this plan', shared, most),
      bar('apart', 'a state per case', apart, most, prefix),
    ),
  );
}

/** The plan's totals, beside what one state per case would take. */
export function header(): HTMLElement {
  const { states, cases, lowerBound, perCaseRows, cutShort } = report;
  const missing = casesOf(undefined).filter((each) => !isDead(each)).length;
  const solved = cases.length - casesOf(undefined).length;
  const rows = states.reduce((sum, state) => sum + state.rows, 0);
  const bound = states.length <= lowerBound ? 'the minimum' : `at least ${figure(lowerBound)}`;
  const summary =
    solved > 0
      ? `${counted(solved, 'case')} in ${counted(states.length, 'state')} (${bound})`
      : 'No case has a state';
  return element(
    'header',
    '',
    element(
      'div',
      'brand',
      link('overview', '', '', 'typeorm-scenarios'),
      element('p', 'muted', summary),
      missing > 0 &&
        element(
          'p',
          'missing failed',
          `${counted(missing, 'case')} with no state${cutShort ? ': a time limit cut the search short' : ''}`,
        ),
    ),
    comparison('States', states.length, solved),
    comparison('Rows', rows, perCaseRows, '≥ '),
  );
}
