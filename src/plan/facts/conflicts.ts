import type { Field } from '../../model/domain';
import { isTrue } from '../../model/evaluate/expression';
import { conjuncts, nodes, type Expr } from '../../model/expression';
import { filtersOf } from '../../model/joins';
import { entry, groupBy } from '../../model/memo';
import { MODES } from '../../model/mode';
import { columnOf, keysOf, tableOf, type Table } from '../../model/schema';
import { searchesOf } from '../../model/case';
import { countRange } from '../counts';
import { hitsKey, type Goal } from '../goals';
import type { Fact, Facts } from './facts';
import { certainSteps } from '../presolve/relax';

function valuesIn({ domain, oneOf, nullable }: Field): number {
  if (nullable) return Infinity;
  if (oneOf) return oneOf.length;
  if (domain.kind === 'boolean') return 2;
  return 'min' in domain && !(domain.kind === 'number' && domain.approximate)
    ? Number((domain.max - domain.min) / ('step' in domain ? domain.step : 1n)) + 1
    : Infinity;
}

/** The most rows that a table's keys leave room for. */
export function capacityOf(table: Table): number {
  const sizes = keysOf(table).flatMap(({ columns, where }) =>
    where ? [] : [columns.reduce((product, name) => product * valuesIn(columnOf(table, name)), 1)],
  );
  return Math.min(table.kept?.length ?? Infinity, ...sizes);
}

/** The pairs of facts that cannot both be true. */
function* contradictions(all: readonly Fact[], facts: Facts): Generator<[Fact, Fact]> {
  const needs = all.filter((fact) => fact.kind === 'need');
  const needsByTable = groupBy(needs, ({ table }) => table);
  for (const cap of all.filter((fact) => fact.kind === 'cap')) {
    for (const need of needsByTable.get(cap.table) ?? [])
      if (need.least > cap.most && facts.isWithin(need, cap)) yield [need, cap];
  }
  const pinned = needs.flatMap((need) => facts.pinsOf(need).map((pin) => ({ need, pin })));
  for (const sameRow of groupBy(pinned, ({ pin }) => pin).values()) {
    for (const [at, a] of sameRow.entries())
      for (const b of sameRow.slice(0, at)) if (!facts.mayOverlap(a.need, b.need)) yield [a.need, b.need];
  }
  for (const sameHits of groupBy(
    all.filter((fact) => fact.kind === 'tally'),
    ({ hits }) => hits,
  ).values()) {
    for (const a of sameHits) for (const b of sameHits) if (a.least > b.most) yield [a, b];
  }
}

/** Why a goal can hold on no state, if its facts alone show it. */
export function plainContradiction(goal: Goal, facts: Facts): string | undefined {
  for (const alike of groupBy(
    searchesOf(goal.steps.filter(({ isProviso }) => !isProviso)),
    hitsKey,
  ).values()) {
    const ranges = alike.map(countRange);
    if (Math.max(...ranges.map(({ least }) => least)) > Math.min(...ranges.map(({ most }) => most))) {
      return `no number of rows meets ${alike.map(({ text }) => text).join(' and ')}`;
    }
  }
  const { setting } = facts.context;
  const isNever = (condition: Expr): boolean =>
    nodes(condition).every(({ kind }) => kind !== 'column' && kind !== 'input' && kind !== 'now') &&
    MODES.every(
      (mode) => !isTrue(condition, { rows: new Map(), inputs: new Map(), reading: { ...setting, mode } }),
    );
  for (const step of certainSteps(goal.steps)) {
    const conditions =
      step.kind === 'guard'
        ? conjuncts(step.condition)
        : countRange(step).least > 0
          ? filtersOf(step.query)
          : [];
    if (conditions.some(isNever)) return `a condition in ${step.text} is never true`;
  }
  for (const need of facts.of(goal).filter((fact) => fact.kind === 'need')) {
    const [empty] = [...facts.shapeOf(need).sets].filter(([, set]) => set.isEmpty);
    if (empty)
      return `no value of ${need.table}.${empty[0]} meets both its conditions and the column's rules`;
    const capacity =
      facts.pinsOf(need).length > 0 ? 1 : capacityOf(tableOf(facts.context.schema, need.table));
    if (need.least > capacity)
      return `it needs ${need.least} such rows in ${need.table}, which has room for ${capacity}`;
  }
  const [clash] = contradictions(facts.of(goal), facts);
  return (
    clash && `its searches${clash[0].kind === 'tally' ? '' : ` of ${clash[0].table}`} contradict each other`
  );
}

/** Which goals are known never to hold on the same state. */
export class Conflicts {
  /** A mark is a fact, or a goal that the solver has proved a conflict for. */
  private readonly opposed = new Map<object, Set<object>>();
  private readonly marks = new Map<Goal, object[]>();

  /** Notes the conflicts that the goals' facts show. */
  facts(goals: readonly Goal[], facts: Facts): this {
    for (const [a, b] of contradictions([...new Set(goals.flatMap(facts.of))], facts)) this.oppose(a, b);
    for (const goal of goals)
      this.marks.set(
        goal,
        facts.of(goal).filter((fact) => this.opposed.has(fact)),
      );
    return this;
  }

  add(a: Goal, b: Goal): void {
    this.oppose(a, b);
    for (const goal of [a, b]) this.marks.set(goal, [...new Set([...this.marksOf(goal), goal])]);
  }

  /** What the goal brings to a state that others may conflict with. */
  marksOf(goal: Goal): readonly object[] {
    return this.marks.get(goal) ?? [];
  }

  /** The marks that the goal conflicts with. */
  against(goal: Goal): object[] {
    return this.marksOf(goal).flatMap((mark) => [...(this.opposed.get(mark) ?? [])]);
  }

  between(a: Goal, b: Goal): boolean {
    const others = this.marksOf(b);
    return this.marksOf(a).some((mark) => others.some((other) => this.opposed.get(mark)?.has(other)));
  }

  private oppose(a: object, b: object): void {
    entry(this.opposed, a, () => new Set()).add(b);
    entry(this.opposed, b, () => new Set()).add(a);
  }
}
