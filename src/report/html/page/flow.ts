import { groupBy } from '../../../model/memo';
import type { CaseView } from './data';
import { element } from './dom';
import { link } from './route';
import { isDead, toneOf } from './suite';

function ending(each: CaseView, current: CaseView | undefined): HTMLElement {
  const anchor = link(
    'case',
    each.name,
    `chip ${toneOf(each)}`,
    each.unsolved?.reason ?? `Group ${each.state}`,
  );
  anchor.title = each.name;
  anchor.ariaLabel = `${each.name}: ${anchor.textContent}`;
  return element(
    'li',
    `${isDead(each) ? 'dead' : ''} ${each === current ? 'taken' : ''}`,
    anchor,
    each.outcome !== undefined && element('code', 'returns', each.outcome),
  );
}

/** What follows `depth` branches that these paths have in common. A branch is dead if all its paths are. */
function branches(paths: readonly CaseView[], depth: number, current: CaseView | undefined): HTMLElement {
  const items = [...groupBy(paths, ({ path }) => path?.branches[depth])].flatMap(([label, onward]) => {
    if (label === undefined) return onward.map((each) => ending(each, current));
    const classes = `${onward.every(isDead) ? 'dead' : ''} ${current && onward.includes(current) ? 'taken' : ''}`;
    return element('li', classes, element('span', 'branch', label), branches(onward, depth + 1, current));
  });
  return element('ul', '', items);
}

/** A flow as a tree, from left to right. Each path ends in a link to its case. */
export function drawFlow(name: string, paths: readonly CaseView[], current?: CaseView): HTMLElement {
  return element('div', 'card flow', link('flow', name, 'branch start', name), branches(paths, 0, current));
}
