import { element, fill, type Child } from './dom';
import { header } from './header';
import { addressOf, selected } from './route';
import { caseScreen, flowScreen, overviewScreen, stateScreen } from './screens';
import { Sidebar } from './sidebar';
import { flows, report } from './suite';

const sidebar = new Sidebar();
const main = element('main', '');

/** An address that names nothing in this report shows the overview, and says so. */
function selection(): [address: string, screen: Child] {
  const each = report.cases.find(({ name }) => name === selected('case'));
  if (each) return [addressOf('case', each.name), caseScreen(each)];
  const state = report.states.find(({ id }) => String(id) === selected('state'));
  if (state) return [addressOf('state', state.id), stateScreen(state)];
  const flow = [...flows].find(([name]) => name === selected('flow'));
  const kind = (['case', 'state', 'flow'] as const).find((one) => selected(one) !== null);
  const missing = kind && `${kind === 'state' ? 'group' : kind} "${selected(kind)}"`;
  return [addressOf('overview'), flow ? flowScreen(...flow) : overviewScreen(missing)];
}

function show(): void {
  const [address, screen] = selection();
  const hadFocus = main.contains(document.activeElement);
  fill(main, screen);
  main.querySelector('.taken > .chip')?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  main.scrollTo(0, 0);
  if (hadFocus) main.focus();
  sidebar.show(address);
}

main.tabIndex = -1;
document.body.append(header(), sidebar.root, main);
addEventListener('hashchange', show);
addEventListener('beforeprint', () => {
  // A table is drawn when it is opened, and that event would come too late.
  for (const details of main.querySelectorAll('details'))
    Object.assign(details, { open: true }).dispatchEvent(new Event('toggle'));
});
addEventListener('keydown', (event) => {
  if (event.key !== '/' || event.target === sidebar.search) return;
  event.preventDefault();
  sidebar.search.select();
});
show();
