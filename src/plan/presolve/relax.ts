import { beyondMiniZinc, isEncodableStep } from '../../analyze/encodable';
import type { Search, Step } from '../../model/case';
import {
  aliasesOf,
  and,
  children,
  conjuncts,
  exists,
  integer,
  isNull,
  MIRRORED,
  not,
  OPPOSITES,
  TRUE,
} from '../../model/expression';
import type { Aggregate, Compare, Expr } from '../../model/expression';
import { memo } from '../../model/memo';
import { clausesOf, type Query, type Source } from '../../model/query';
import { countRange } from '../counts';

// Proofs know only joins and counts. So they are given consequences of a step that has more in it: whatever state meets
// the step meets all the steps of one of its relaxations. Leaving a consequence out can only lose a proof.

export type Relaxation = readonly Step[];

/** Rows that must exist, with what is known of them so far. */
interface Witness {
  readonly from: readonly Source[];
  readonly filters: readonly Expr[];
  /** What follows besides. */
  readonly steps: readonly Step[];
}

const MOST_RELAXATIONS = 8;

const isEncodable = (expr: Expr): boolean => !beyondMiniZinc(expr);

/** Each of the items after each way to go on. If those are too many, the items as they are. */
function branched<Item>(items: readonly Item[], waysOn: (item: Item) => readonly Item[]): readonly Item[] {
  const next = items.flatMap(waysOn);
  return next.length <= MOST_RELAXATIONS ? next : items;
}

class Relaxer {
  constructor(private readonly step: Step) {}

  relaxations(): readonly Relaxation[] {
    const { step } = this;
    const nothing = { from: [], filters: [], steps: [] };
    const witnesses =
      step.kind === 'guard' ? this.require(nothing, step.condition, true) : this.counted(nothing, step);
    return witnesses.map(({ from, filters, steps }) => {
      const where = and(filters);
      if (from.length > 0) return [...steps, this.search({ from, where, distinct: false }, '>=', 1)];
      return filters.length > 0 ? [...steps, { kind: 'guard', condition: where, text: step.text }] : steps;
    });
  }

  private search(query: Query, op: Search['count']['op'], hits: number): Search {
    return { kind: 'search', query, count: { op, value: integer(hits) }, text: this.step.text };
  }

  /** There are at least as many joined rows as groups, and fewer conditions leave more of them. */
  private counted(witness: Witness, search: Search): readonly Witness[] {
    const { query } = search;
    const { least, most } = countRange(search);
    if (least > most) return [];
    if (least === 0) return most === 0 ? [this.absent(witness, query)] : [witness];
    const isCountable = query.from.length > 0 && query.from.every(({ on }) => isEncodable(on));
    if (least === 1 || !isCountable || aliasesOf(exists(query)).size > 0) return this.joined(witness, query);
    const wider = { ...query, where: and(conjuncts(query.where).filter(isEncodable)), group: undefined };
    return this.joined({ ...witness, steps: [...witness.steps, this.search(wider, '>=', least)] }, query);
  }

  /** The ways for the condition to have this value. */
  private require(witness: Witness, condition: Expr, value: boolean): readonly Witness[] {
    if (condition.kind === 'constant' && condition.value === null) return [];
    if (isEncodable(condition))
      return [{ ...witness, filters: [...witness.filters, value ? condition : not(condition)] }];
    if (condition.kind === 'not') return this.require(witness, condition.operand, !value);
    if (condition.kind === 'exists')
      return value ? this.joined(witness, condition.query) : [this.absent(witness, condition.query)];
    if (condition.kind === 'compare')
      return this.compared(witness, value ? condition : { ...condition, op: OPPOSITES[condition.op] });
    if (condition.kind !== 'and' && condition.kind !== 'or') return [witness];
    if ((condition.kind === 'and') === value) return this.requireAll(witness, condition.operands, value);
    return branched([witness], () =>
      condition.operands.flatMap((operand) => this.require(witness, operand, value)),
    );
  }

  private requireAll(witness: Witness, conditions: readonly Expr[], value: boolean): readonly Witness[] {
    return conditions.reduce<readonly Witness[]>(
      (sofar, condition) => branched(sofar, (each) => this.require(each, condition, value)),
      [witness],
    );
  }

  /** Any other aggregate than a count is NULL over no rows, and so fails every comparison. */
  private compared(witness: Witness, { left, op, right }: Compare): readonly Witness[] {
    const [side, other, test] = left.kind === 'aggregate' ? [left, right, op] : [right, left, MIRRORED[op]];
    if (side.kind !== 'aggregate') return [witness];
    const some = ({ parts }: Aggregate): readonly Witness[] =>
      branched([witness], () => parts.flatMap(({ query }) => this.joined(witness, query)));
    if (side.name !== 'count') return some(side);
    const [part, another] = side.parts;
    if (!part || other.kind !== 'constant' || other.value === null) return [witness];
    const search = { ...this.search(part.query, test, 0), count: { op: test, value: other } };
    if (!another) return this.counted(witness, search);
    return countRange(search).least > 0 ? some(side) : [witness];
  }

  private canAdd({ from }: Witness, query: Query): boolean {
    return !query.from.some(({ alias }) => from.some((source) => source.alias === alias));
  }

  /** The witness with one hit of the query. */
  private joined(witness: Witness, query: Query): readonly Witness[] {
    const isLost = ({ on }: Source): boolean => !isEncodable(on);
    if (!this.canAdd(witness, query) || query.from.some((source) => source.join === 'left' && isLost(source)))
      return [witness];
    const from = [
      ...witness.from,
      ...query.from.map((source) => (isLost(source) ? { ...source, on: TRUE } : source)),
    ];
    const conditions = [...query.from.filter(isLost).map(({ on }) => on), query.where];
    return this.requireAll({ ...witness, from }, conditions.flatMap(conjuncts), true);
  }

  /** The witness with no hit of the query: a search for none, or a left join that finds no row. */
  private absent(witness: Witness, written: Query): Witness {
    const query = { ...written, group: undefined };
    const [source, another] = query.from;
    if (!source || !clausesOf(query).every(isEncodable)) return witness;
    if (aliasesOf(exists(query)).size === 0)
      return { ...witness, steps: [...witness.steps, this.search(query, '=', 0)] };
    const compared = conjuncts(query.where)
      .flatMap((test) => (test.kind === 'compare' ? children(test) : []))
      .find((side) => side.kind === 'column' && side.alias === source.alias);
    if (another || !compared || !this.canAdd(witness, query)) return witness;
    const from = [...witness.from, { ...source, join: 'left' as const, on: query.where }];
    return { ...witness, from, filters: [...witness.filters, isNull(compared)] };
  }
}

const relaxationsOfStep = memo((step: Step): readonly Relaxation[] => {
  if (step.isProviso) return [[]];
  return isEncodableStep(step) ? [[step]] : new Relaxer(step).relaxations();
});

/** If there is none, no state meets the steps. */
export function relaxationsOf(steps: readonly Step[]): readonly Relaxation[] {
  return steps.reduce<readonly Relaxation[]>(
    (sofar, step) => branched(sofar, (before) => relaxationsOfStep(step).map((own) => [...before, ...own])),
    [[]],
  );
}

/** What every state that meets the steps meets too. */
export function certainSteps(steps: readonly Step[]): Step[] {
  return steps.flatMap((step) => {
    const [only = [], another] = relaxationsOfStep(step);
    return another ? [] : only;
  });
}
