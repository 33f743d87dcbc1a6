import { counted, element, figure } from './dom';
import { link } from './route';
import { casesOf, report } from './suite';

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
  const { states, cases, lowerBound, perCaseRows } = report;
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
    element('div', 'brand', link('overview', '', '', 'typeorm-scenarios'), element('p', 'muted', summary)),
    comparison('States', states.length, solved),
    comparison('Rows', rows, perCaseRows, '≥ '),
  );
}
