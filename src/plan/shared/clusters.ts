import { searchesOf, type Search } from '../../model/case';
import { and, integer } from '../../model/expression';
import { entry } from '../../model/memo';
import { selectFrom } from '../../model/query';
import { connected } from '../../model/union-find';
import { Usage } from '../columns';
import { countRange, wantsOneHit } from '../counts';
import type { Need } from '../facts/extract';
import { tablesOf, type Goal } from '../goals';
import type { PlannerContext } from '../planner-context';

/** Tables that are solved together, and the goals that they decide. */
export interface Cluster {
  readonly tables: ReadonlySet<string>;
  readonly goals: readonly Goal[];
}

/** A cluster with more goals than this is worth splitting; and again, if it also has more tables. */
const [CLUSTER_GOALS, CLUSTER_TABLES] = [150, 3];
/** Parents to provide for rows that conditions tell apart by their parent. */
const DISTINCT_PARENTS = 3;

export function onlyNeedHits(goals: readonly Goal[]): boolean {
  return goals.every(({ parts }) => parts.every(({ steps }) => searchesOf(steps).every(wantsOneHit)));
}

/** Groups the goals by the tables that they tie together, leaving out the tables in `solved`. */
export function clustersOf(goals: readonly Goal[], usage: Usage, solved: ReadonlySet<string>): Cluster[] {
  const reach = (goal: Goal): string[] =>
    [...usage.withParents(goal.tables)].filter((table) => !solved.has(table));
  const items = goals.map((goal) => ({ goal, tables: reach(goal) }));
  // Goals that no table can help still need the solver for their inputs, and may as well ask together.
  return connected(items, ({ tables }) => (tables.length > 0 ? tables : [''])).map((group) => ({
    tables: new Set(group.flatMap(({ tables }) => tables).sort()),
    goals: group.map(({ goal }) => goal),
  }));
}

/** The table that goals tie to the most others, leaving out the tables in `solved`. */
function busiestOf(goals: readonly Goal[], usage: Usage, solved: ReadonlySet<string>): string {
  const neighbours = new Map<string, Set<string>>();
  for (const goal of goals) {
    const tables = [...usage.withParents(goal.tables)].filter((table) => !solved.has(table));
    for (const table of tables)
      for (const other of tables) entry(neighbours, table, () => new Set()).add(other);
  }
  const degree = (table: string): number => neighbours.get(table)?.size ?? 0;
  return [...neighbours.keys()].sort().sort((a, b) => degree(b) - degree(a))[0] ?? '';
}

/**
 * The few tables that tie a large suite together, such as its users. Once their rows are settled,
 * the other tables fall into small clusters. Empty if the suite is small, or has no such tables.
 */
export function hubsOf(goals: readonly Goal[], usage: Usage): Set<string> {
  const hubs = new Set<string>();
  const isCrowded = (cluster: Cluster): boolean => cluster.goals.length > CLUSTER_GOALS;
  // Rows for goals that only need hits are laid out along their joins, which hubs would cut.
  for (const whole of clustersOf(goals, usage, hubs).filter((each) => !onlyNeedHits(each.goals))) {
    let own = new Set<string>();
    for (let large = [whole].filter(isCrowded); large.length > 0;) {
      const crowd = large.flatMap((cluster) => cluster.goals);
      own = usage.withParents([...own, busiestOf(crowd, usage, own)]);
      large = clustersOf(crowd, usage, own).filter(
        (each) => isCrowded(each) && each.tables.size > CLUSTER_TABLES,
      );
    }
    if (own.size * 3 <= whole.tables.size) for (const table of own) hubs.add(table);
  }
  return hubs;
}

function searchFor({ table, conditions, least }: Pick<Need, 'table' | 'conditions' | 'least'>): Search {
  return {
    kind: 'search',
    text: `rows in ${table}`,
    query: selectFrom(table, and(conditions)),
    count: { op: '>=', value: integer(least) },
  };
}

/** What a goal that reaches beyond the hubs asks of them: one goal that it cannot do without, then some that may help. */
export function askedOfHubs(
  goal: Goal,
  hubs: ReadonlySet<string>,
  { goalFactory, facts, context }: PlannerContext,
): Goal[] {
  const steps = goal.parts.flatMap((part) => part.steps);
  const within = steps.filter((step) => tablesOf([step]).every((table) => hubs.has(table)));
  const beyond = searchesOf(steps).filter((step) => !within.includes(step));
  const needs = beyond.flatMap((search) => facts.needs(search, countRange(search).least));
  const essential = goalFactory.of(
    [...within, ...needs.filter(({ table }) => hubs.has(table)).map(searchFor)],
    goal.parts.flatMap(({ inputs }) => inputs),
  );
  const parts = essential.parts.filter(({ tables }) => tables.length > 0);
  const usage = new Usage(context.schema, goal.parts);
  const parents = needs
    .flatMap(({ table }) =>
      hubs.has(table)
        ? []
        : usage
            .keysOf(table)
            .filter((key) => hubs.has(key.table) && key.columns.some((name) => usage.of(table).has(name))),
    )
    .map(({ table }) => goalFactory.of([searchFor({ table, conditions: [], least: DISTINCT_PARENTS })], []));
  return [{ ...essential, parts, key: parts.map(({ key }) => key).join('\n') }, ...parents];
}
