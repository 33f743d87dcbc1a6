import { searchesOf, type Case } from '../model/case';
import { LIMITS } from '../model/limits';
import { groupBy } from '../model/memo';
import { InputError, type Problem } from '../model/problem';
import { countRange } from './counts';
import type { Facts, NeedFact } from './facts/facts';
import type { Goal } from './goals';
import { tableOf, type Table } from '../model/schema';

const hasRows = ({ kept, given }: Table): boolean => (kept ?? given) !== undefined;

/** No state for the goal has fewer rows: needs that no row can meet together add up. */
export function leastRows(goal: Goal, facts: Facts): number {
  const needs = facts
    .of(goal)
    .filter((fact) => fact.kind === 'need')
    .filter(({ table }) => !hasRows(tableOf(facts.context.schema, table)))
    .sort((a, b) => b.least - a.least);
  let rows = 0;
  for (const own of groupBy(needs, ({ table }) => table).values()) {
    const disjoint: NeedFact[] = [];
    for (const need of own) if (!disjoint.some((other) => facts.mayOverlap(need, other))) disjoint.push(need);
    rows += disjoint.reduce((sum, { least }) => sum + least, 0);
  }
  return rows;
}

export function refuseHugeStates(goals: readonly Goal[], facts: Facts): void {
  const spell = (rows: number): string => rows.toLocaleString('en');
  const problemOf = ({ name, place, steps }: Case, rows: number): Problem => ({
    place: searchesOf(steps).find((search) => countRange(search).least === rows)?.place ?? place,
    cause: `${name} needs ${spell(rows)} rows, and the limit for a state is ${spell(LIMITS.stateRows)}`,
    fix: 'Ask for fewer rows.',
  });
  const problems = goals.flatMap((goal) => {
    const counts = searchesOf(goal.parts.flatMap(({ steps }) => steps)).map((each) => countRange(each).least);
    const rows = Math.max(leastRows(goal, facts), ...counts);
    return rows > LIMITS.stateRows ? goal.cases.map((each) => problemOf(each, rows)) : [];
  });
  if (problems.length > 0) throw new InputError(problems);
}
