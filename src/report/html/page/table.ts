import { entry } from '../../../model/memo';
import type { CaseView, Cell, StateView, TableView } from './data';
import { chip, counted, element, figure, fill } from './dom';

const PAGE_SIZE = 25;

/** A cell with more characters than this takes the spare width, and then wraps. */
const LONG_CELL = 40;

/** Further tables start folded, unless they have hits. */
const OPEN_TABLES = 12;

/** For each row that is hit, by position, the numbers of the steps that hit it. */
type Marks = ReadonlyMap<number, readonly number[]>;

function marksOf(each: CaseView | undefined, table: TableView): Marks {
  const marks = new Map<number, number[]>();
  each?.steps.forEach(({ hits }, step) => {
    for (const [first, last] of hits?.rows.find((rows) => rows.table === table.name)?.runs ?? []) {
      for (let at = first; at <= Math.min(last, table.rows.length - 1); at++)
        entry(marks, at, () => []).push(step + 1);
    }
  });
  return marks;
}

export function value(cell: Cell): HTMLElement | string {
  if (cell === 0) return element('i', 'muted', 'default');
  if (cell === null) return element('i', 'muted', 'NULL');
  return cell === '' ? element('i', 'muted', 'empty') : cell;
}

function rowOf({ rows, columns }: TableView, position: number, steps: readonly number[] = []): HTMLElement {
  const cells = (rows[position] ?? []).map((cell, at) => {
    const isLong = typeof cell === 'string' && cell.length > LONG_CELL;
    return element('td', columns[at]?.numeric ? 'number' : isLong ? 'long' : '', value(cell));
  });
  const badges = steps.map((step) => element('span', 'badge', String(step)));
  return element('tr', steps.length > 0 ? 'hit' : '', element('td', 'marks', badges), cells);
}

function button(text: string, press: () => void): HTMLButtonElement {
  const made = element('button', '', text);
  made.addEventListener('click', press);
  return made;
}

/** One page of rows at a time, starting with the page of the first hit. */
function pages(table: TableView, marks: Marks): HTMLElement[] {
  const everyRow = [...table.rows.keys()];
  const hitRows = everyRow.filter((position) => marks.has(position));
  let positions = everyRow;
  let page = 0;

  const body = element('tbody', '');
  const range = element('span', 'muted');
  const show = (wanted: number): void => {
    page = Math.max(0, Math.min(wanted, Math.ceil(positions.length / PAGE_SIZE) - 1));
    const first = page * PAGE_SIZE;
    const shown = positions.slice(first, first + PAGE_SIZE);
    fill(
      body,
      shown.map((position) => rowOf(table, position, marks.get(position))),
    );
    range.textContent = `${figure(first + 1)}–${figure(first + shown.length)} of ${figure(positions.length)}`;
  };
  const onlyHits = Object.assign(element('input', ''), { type: 'checkbox' });
  onlyHits.addEventListener('change', () => {
    positions = onlyHits.checked ? hitRows : everyRow;
    show(0);
  });
  show(Math.floor((hitRows[0] ?? 0) / PAGE_SIZE));

  const headings = table.columns.map(({ name, primary, numeric }) =>
    element('th', `${primary ? 'primary' : ''} ${numeric ? 'number' : ''}`, name),
  );
  const gutter = element('th', 'marks', marks.size > 0 && 'step');
  const grid = element('table', '', element('thead', '', element('tr', '', gutter, headings)), body);
  const pager = element(
    'div',
    'pager',
    button('First', () => show(0)),
    button('Previous', () => show(page - 1)),
    button('Next', () => show(page + 1)),
    button('Last', () => show(Infinity)),
    range,
    marks.size > 0 && element('label', '', onlyHits, 'Only hits'),
  );
  return [element('div', 'scroller', grid), ...(everyRow.length > PAGE_SIZE ? [pager] : [])];
}

function tableCard(table: TableView, marks: Marks, open: boolean): HTMLElement {
  const cut = table.count > table.rows.length ? `; the first ${figure(table.rows.length)} are shown` : '';
  const summary = element(
    'summary',
    '',
    element('b', '', table.name),
    element('span', 'muted', counted(table.count, 'row') + cut),
    table.kept && chip('kept'),
    marks.size > 0 && chip(`${figure(marks.size)} hit`, 'hit'),
  );
  const card = element('details', 'card', summary);
  const draw = (): void => {
    if (card.open && card.childElementCount === 1) card.append(...pages(table, marks));
  };
  card.addEventListener('toggle', draw);
  card.open = open;
  draw();
  return card;
}

/** A state's tables. With a case, the rows that it hits are marked and their tables come first, then others that it searches. */
export function tablesOf(state: StateView, each?: CaseView): HTMLElement[] {
  if (state.tables.length === 0) return [element('p', 'muted', 'This state has no rows.')];
  const searched = new Set(each?.steps.flatMap(({ hits }) => hits?.rows ?? []).map(({ table }) => table));
  const rank = (table: TableView, marks: Marks): number =>
    Math.sign(marks.size) + Number(searched.has(table.name));
  return state.tables
    .map((table) => ({ table, marks: marksOf(each, table) }))
    .sort((a, b) => rank(b.table, b.marks) - rank(a.table, a.marks))
    .map(({ table, marks }, at) => tableCard(table, marks, marks.size > 0 || at < OPEN_TABLES));
}
