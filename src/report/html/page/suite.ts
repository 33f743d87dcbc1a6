import { groupBy } from '../../../model/memo';
import { DATA_ID, type CaseView, type Report } from './data';

export const report = JSON.parse(document.getElementById(DATA_ID)?.textContent ?? '') as Report;

const byState = groupBy(report.cases, ({ state }) => state);

/** Each flow's paths, by its name. */
export const flows = groupBy(
  report.cases.filter(({ path }) => path),
  ({ path }) => path?.flow ?? '',
);

/** The cases of a state, or those that have none. */
export function casesOf(state: number | undefined): readonly CaseView[] {
  return byState.get(state) ?? [];
}

export function isDead({ unsolved }: CaseView): boolean {
  return unsolved?.reason === 'dead path';
}

/** The class that colours what is said of a case. */
export function toneOf(each: CaseView): string {
  if (!each.unsolved) return 'solved';
  return isDead(each) ? 'dead' : 'failed';
}
