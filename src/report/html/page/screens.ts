import type { CaseView, StateView, StepView } from './data';
import { chip, counted, element, figure, section, type Child } from './dom';
import { drawFlow } from './flow';
import { link } from './route';
import { casesOf, flows, isDead, report, toneOf } from './suite';
import { tablesOf, value } from './table';

/** A flow with more paths than this is drawn only on its own screen. */
const INLINE_PATHS = 16;

function title(text: string, ...notes: Child[]): HTMLElement {
  return element('div', 'title-row', element('h1', '', text), notes);
}

function flowSummary(paths: readonly CaseView[]): Child {
  const dead = paths.filter(isDead).length;
  return [chip(counted(paths.length, 'path')), dead > 0 && chip(counted(dead, 'dead path'), 'dead')];
}

function inlineFlow(name: string, current?: CaseView): HTMLElement {
  const paths = flows.get(name) ?? [];
  if (paths.length <= INLINE_PATHS) return drawFlow(name, paths, current);
  return element('p', 'card line', link('flow', name, '', name), flowSummary(paths));
}

function stateCard({ id, rows, tables }: StateView): HTMLElement {
  const sizes = `${counted(rows, 'row')} in ${counted(tables.filter(({ kept }) => !kept).length, 'table')}`;
  return link(
    'state',
    id,
    'card tile',
    element('b', '', `Group ${id}`),
    element('span', 'large', counted(casesOf(id).length, 'case')),
    element('span', 'muted', sizes),
  );
}

function unsolvedLine(each: CaseView): HTMLElement {
  const { reason = '', detail, conflict } = each.unsolved ?? {};
  return element(
    'li',
    'line',
    chip(reason, toneOf(each)),
    link('case', each.name, '', each.name),
    element(
      'span',
      'muted',
      conflict === undefined
        ? detail
        : element('details', '', element('summary', '', 'The conflict'), element('code', '', conflict)),
    ),
  );
}

/** `missing` is what the address names, if the report has no such thing. */
export function overviewScreen(missing?: string): Child {
  const unsolved = casesOf(undefined);
  return [
    title('Overview'),
    missing !== undefined &&
      element('p', 'notice failed', `This report has no ${missing}. It may have been renamed or removed.`),
    report.cutShort &&
      element(
        'p',
        'notice dead',
        'A time limit cut the search short, so another run may give a smaller plan.',
      ),
    report.states.length > 0 && section('Groups', element('div', 'tiles', report.states.map(stateCard))),
    unsolved.length > 0 && section('Cases with no state', element('ul', 'card', unsolved.map(unsolvedLine))),
    flows.size > 0 &&
      section(
        'Flows',
        [...flows.keys()].map((name) => inlineFlow(name)),
      ),
  ];
}

export function stateScreen(state: StateView): Child {
  const sizes = [chip(counted(casesOf(state.id).length, 'case')), chip(counted(state.rows, 'row'))];
  return [title(`Group ${state.id}`, sizes), section('Tables', tablesOf(state))];
}

export function flowScreen(name: string, paths: readonly CaseView[]): Child {
  return [title(name, flowSummary(paths)), section('Paths', drawFlow(name, paths))];
}

function stepLine({ kind, text, place, wanted, hits }: StepView, at: number): HTMLElement {
  const code = Object.assign(element('code', '', text), { title: place });
  const outcome = hits
    ? `${hits.more ? 'at least ' : ''}${counted(hits.count, 'hit')}${hits.wanted ? `, wants ${hits.wanted}` : ''}`
    : wanted === undefined
      ? kind
      : `must find ${wanted}`;
  return element(
    'li',
    'line',
    element('span', hits?.count ? 'badge' : 'badge quiet', figure(at + 1)),
    code,
    element('span', 'muted outcome', outcome),
  );
}

function inputList({ inputs }: CaseView): HTMLElement {
  const pairs = inputs.map((input) =>
    element('div', '', element('dt', 'muted', input.name), element('dd', '', value(input.value))),
  );
  return element('dl', 'inputs', pairs);
}

export function caseScreen(each: CaseView): Child {
  const { name, place, path, outcome, steps, inputs, unsolved } = each;
  const state = report.states.find(({ id }) => id === each.state);
  const verdict = state
    ? link('state', state.id, 'chip solved', `Group ${state.id}`)
    : chip(unsolved?.reason ?? '', toneOf(each));
  return [
    title(name, verdict, element('span', 'muted', place)),
    unsolved && element('p', `notice ${toneOf(each)}`, unsolved.conflict ?? unsolved.detail),
    outcome !== undefined && section('Outcome', element('p', 'card line', element('code', '', outcome))),
    path && section('Flow', inlineFlow(path.flow, each)),
    inputs.length > 0 && section('Inputs', inputList(each)),
    steps.length > 0 && section('Steps', element('ol', 'card steps', steps.map(stepLine))),
    state && section('Tables', tablesOf(state, each)),
  ];
}
