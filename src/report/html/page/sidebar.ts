import type { CaseView } from './data';
import { counted, element } from './dom';
import { link } from './route';
import { casesOf, report, toneOf } from './suite';

interface Entry {
  readonly item: HTMLElement;
  /** What the search box looks in. */
  readonly text: string;
}

function entryOf(each: CaseView): Entry {
  const anchor = link('case', each.name, `case ${toneOf(each)}`, each.name);
  const text = [each.name, each.outcome, each.unsolved?.reason, ...each.steps.map((step) => step.text)].join(
    '\n',
  );
  return { item: element('li', '', anchor), text: text.toLowerCase() };
}

function listOf(heading: HTMLElement, cases: readonly CaseView[]): { block: HTMLElement; entries: Entry[] } {
  const entries = cases.map(entryOf);
  const items = element(
    'ul',
    '',
    entries.map(({ item }) => item),
  );
  return { block: element('div', '', heading, items), entries };
}

/** The list of states and cases, with its search box. It is one stop for Tab; the arrow keys move in it. */
export class Sidebar {
  readonly root: HTMLElement;
  readonly search = element('input', '');
  private readonly status = element('p', 'muted');
  private readonly lists = [
    ...report.states.map(({ id, rows }) =>
      listOf(
        link(
          'state',
          id,
          'heading',
          `Group ${id}`,
          element('span', 'muted', `${counted(casesOf(id).length, 'case')}, ${counted(rows, 'row')}`),
        ),
        casesOf(id),
      ),
    ),
    listOf(element('div', 'heading', 'No state'), casesOf(undefined)),
  ];
  private readonly links: HTMLAnchorElement[];
  private current?: HTMLAnchorElement;

  constructor() {
    Object.assign(this.search, {
      type: 'search',
      placeholder: 'Search cases, steps, outcomes  ( / )',
      ariaLabel: 'Search cases and steps',
    });
    this.status.role = 'status';
    const all = element(
      'div',
      'lists',
      link('overview', '', 'heading', 'Overview'),
      this.lists.map(({ block }) => block),
    );
    this.root = element('nav', '', this.search, this.status, all);
    this.links = [...all.querySelectorAll('a')];
    for (const each of this.links) each.tabIndex = -1;
    this.search.addEventListener('input', () => this.filter());
    this.root.addEventListener('keydown', (event) => this.move(event));
    this.filter();
  }

  /** Marks the link to this address, or else the overview's. */
  show(address: string): void {
    if (this.current) Object.assign(this.current, { ariaCurrent: null, tabIndex: -1 });
    this.current = this.links.find((each) => each.getAttribute('href') === address) ?? this.links[0];
    if (this.current)
      Object.assign(this.current, { ariaCurrent: 'page', tabIndex: 0 }).scrollIntoView({ block: 'nearest' });
  }

  private filter(): void {
    const words = this.search.value.toLowerCase().split(/\s+/).filter(Boolean);
    let shown = 0;
    for (const { block, entries } of this.lists) {
      for (const { item, text } of entries) item.hidden = !words.every((word) => text.includes(word));
      const matches = entries.filter(({ item }) => !item.hidden).length;
      block.hidden = matches === 0;
      shown += matches;
    }
    this.status.textContent = words.length > 0 ? `${counted(shown, 'case')} found` : '';
  }

  /** From the search box, Down and Enter go to the case of that very name, or else to the first that was found. */
  private move(event: KeyboardEvent): void {
    const searching = event.target === this.search;
    const step = { ArrowDown: 1, ArrowUp: -1, Enter: Number(searching) }[event.key];
    if (!step) return;
    event.preventDefault();
    const visible = this.links.filter((each) => !each.closest('[hidden]'));
    const cases = visible.filter((each) => each.classList.contains('case'));
    const typed = this.search.value.trim();
    const named =
      cases.find((each) => each.textContent === typed) ??
      cases.find((each) => each.textContent?.toLowerCase() === typed.toLowerCase());
    const next = searching
      ? (named ?? cases[0])
      : visible[visible.indexOf(event.target as HTMLAnchorElement) + step];
    (next ?? this.search).focus();
    // Back returns to where the search began, however many cases the arrow keys pass.
    if (next) location[searching ? 'assign' : 'replace'](next.href);
  }
}
