import type { Case, Search } from '../model/case';
import { conjuncts } from '../model/expression';
import type { Condition } from './premise';

/** A count as a bound from below and the rest, which is a bound from above or a number to avoid. */
function sidesOf({ op, value }: Search['count']): Partial<Record<'least' | 'most', Search['count']>> {
  const isZero = value.kind === 'constant' && value.value === 0n;
  if (op === '=') return { least: isZero ? undefined : { op: '>=', value }, most: { op: '<=', value } };
  if (op === '!=' && isZero) return { least: { op: '>', value } };
  return op.startsWith('>') ? { least: { op, value } } : { most: { op, value } };
}

function searchConditions(each: Case, step: Search): Condition[] {
  const { least, most } = sidesOf(step.count);
  const own = { case: each, step };
  const upper: Condition[] = most ? [{ ...own, kind: 'most', count: most }] : [];
  if (!least) return upper;
  const filters = [
    ...step.query.from
      .filter(({ join }) => join === 'inner')
      .flatMap(({ alias, on }) => conjuncts(on).map((test) => ({ test, on: alias }))),
    ...conjuncts(step.query.where).map((test) => ({ test })),
  ];
  return [
    { ...own, kind: 'least', count: least },
    ...filters.map((filter): Condition => ({ ...own, kind: 'filter', ...filter })),
    ...(step.captures ?? []).map((capture): Condition => ({ ...own, kind: 'capture', capture })),
    ...upper,
  ];
}

/** A case's steps, split at their top-level ANDs. Together they say just what the steps do. */
export function conditionsOf(each: Case): Condition[] {
  return each.steps.flatMap((step) =>
    step.kind === 'search'
      ? searchConditions(each, step)
      : conjuncts(step.condition).map((test): Condition => ({ case: each, step, kind: 'guard', test })),
  );
}
