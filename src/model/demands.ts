import { expressionsOf, withQuery, type Search, type Step } from './case';
import {
  aliasesOf,
  and,
  byCodePoint,
  compare,
  integer,
  nodes,
  not,
  same,
  TRUE,
  type Expr,
} from './expression';
import { semanticsOf, type Semantics } from './semantics';

function captureDemand(search: Search): Step[] {
  const { captures = [], ...rest } = search;
  if (captures.length === 0) return [search];
  const matches = captures.map(({ input, column }) =>
    byCodePoint(same(column, { kind: 'input', name: input, type: column.type })),
  );
  return [
    rest,
    {
      ...withQuery(rest, { where: and([search.query.where, ...matches]) }),
      count: { op: '>=', value: integer(1) },
    },
  ];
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
 * Everything that a step demands, as plain guards and searches. A capture becomes one more search.
 * PostgreSQL fails on a zero divisor, in whatever order it tests conditions, so there none may exist.
 */
export function demandsOf(step: Step, dialect: Semantics | undefined): Step[] {
  const own = step.kind === 'search' ? captureDemand(step) : [step];
  return semanticsOf(dialect).failsOnZeroDivisor ? [...own, ...divisorDemands(step)] : own;
}
