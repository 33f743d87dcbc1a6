import { expressionsOf, withQuery, type Search, type Step } from './case';
import {
  aliasesOf,
  and,
  byCodePoint,
  compare,
  integer,
  isNull,
  nodes,
  not,
  same,
  TRUE,
  type ColumnRef,
  type Expr,
} from './expression';
import { semanticsOf, type Semantics } from './semantics';
import type { Value } from './domain';

/** Whether the column holds just this value, whatever its collation takes for equal. */
export function holdsValue(column: ColumnRef, value: Value): Expr {
  if (value === null) return isNull(column);
  return byCodePoint(compare(column, '=', { kind: 'constant', value, type: column.type }));
}

/** Whether the count asks for some least number of hits, and so tells which rows are the search's own. */
export function requiresHits({ count: { op, value } }: Search): boolean {
  const isZero = value.kind === 'constant' && value.value === 0n;
  return op === '>' || (isZero ? op === '!=' : op === '=' || op === '>=');
}

/**
 * The search for the hits that `search` requires, with its captures and its set values, which must also meet the
 * conditions. It implies the least count of `search`, and not the most.
 */
export function requiredHits(search: Search, conditions: readonly Expr[] = []): Search {
  const { captures = [], set = [], purpose: _, ...rest } = search;
  const { query, count } = search;
  const matches = [
    ...captures.map(({ input, column }) =>
      byCodePoint(same(column, { kind: 'input', name: input, type: column.type })),
    ),
    ...set.flatMap(({ column, value, varies }) => (varies ? [] : holdsValue(column, value))),
  ];
  return {
    ...withQuery(rest, { where: and([query.where, ...matches, ...conditions]) }),
    count: count.op === '=' ? { ...count, op: '>=' } : count,
  };
}

function captureDemand(search: Search): Step[] {
  const { captures = [], set = [], ...rest } = search;
  return captures.length + set.length === 0 ? [search] : [rest, requiredHits(search)];
}

function divisorDemands(step: Step): Step[] {
  const divisors = expressionsOf(step)
    .flatMap((expr) => nodes(expr))
    .flatMap((node): Expr[] => (node.kind === 'arithmetic' && !'+-*'.includes(node.op) ? [node.right] : []))
    .filter((divisor) => divisor.kind !== 'constant' || divisor.value === 0n);
  return divisors.map((divisor) => {
    const written = { text: `no division by zero in ${step.text}`, place: step.place };
    const zero = compare(divisor, '=', integer(0));
    const aliases = aliasesOf(divisor);
    if (step.kind === 'guard' || aliases.size === 0) {
      return { ...written, kind: 'guard', condition: not(same(divisor, integer(0))) };
    }
    const from = step.query.from
      .filter(({ alias }) => aliases.has(alias))
      .map((source) => ({ ...source, join: 'inner' as const, on: TRUE }));
    return {
      ...written,
      kind: 'search',
      query: { from, where: zero, distinct: false },
      count: { op: '=', value: integer(0) },
    };
  });
}

/**
 * Everything that a step demands, as plain guards and searches. Captures and set values become one more search.
 * PostgreSQL fails on a zero divisor, in whatever order it tests conditions, so there none may exist.
 */
export function demandsOf(step: Step, dialect: Semantics | undefined): Step[] {
  const own = step.kind === 'search' ? captureDemand(step) : [step];
  return semanticsOf(dialect).failsOnZeroDivisor ? [...own, ...divisorDemands(step)] : own;
}
