import { expressionsOf, isNested, sourcesOf, withQuery, type Search, type Step } from './case';
import {
  aliasesOf,
  and,
  byCodePoint,
  call,
  compare,
  integer,
  isNull,
  nodes,
  not,
  or,
  same,
  TRUE,
  type ColumnRef,
  type Expr,
} from './expression';
import { FUNCTIONS } from './functions';
import { entry, memo } from './memo';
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
  const { captures = [], set = [], purpose: _purpose, order: _order, ...rest } = search;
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

/** That no rows at all make the condition true, whether or not they are hits. */
function banOn(condition: Expr, step: Step, origin: Pick<Step, 'text' | 'isProviso'>): Step {
  const aliases = aliasesOf(condition);
  const written = { ...origin, place: step.place };
  if (aliases.size === 0)
    return { ...written, kind: 'guard', condition: or([not(condition), isNull(condition)]) };
  const from = [...sourcesOf(step).values()]
    .filter(({ alias }) => aliases.has(alias))
    .map((source) => ({ ...source, join: 'inner' as const, on: TRUE }));
  const query = { from, where: condition, distinct: false };
  return { ...written, kind: 'search', query, count: { op: '=', value: integer(0) } };
}

/** The divisor of an average is a sum of ones. */
function mayBeZero(divisor: Expr): boolean {
  if (divisor.kind === 'constant') return divisor.value === 0n;
  const isOne = (operand: Expr): boolean => operand.kind === 'constant' && operand.value === 1n;
  if (divisor.kind === 'aggregate')
    return divisor.name !== 'sum' || !divisor.parts.every(({ operand }) => isOne(operand));
  return true;
}

function divisorDemands(node: Expr, step: Step): Step[] {
  if (node.kind !== 'arithmetic' || '+-*'.includes(node.op) || !mayBeZero(node.right)) return [];
  const text = `no division by zero in ${step.text}`;
  const ban = banOn(compare(node.right, '=', integer(0)), step, {
    text,
    ...(isNested(step) && { isProviso: true }),
  });
  return [ban.kind === 'guard' ? { ...ban, condition: not(same(node.right, integer(0))) } : ban];
}

function provisosOf(node: Expr, step: Step): Step[] {
  const ban = (proviso: Expr, what: string): Step[] => [
    banOn(not(proviso), step, { text: `${what} in ${step.text}`, isProviso: true }),
  ];
  if (node.kind === 'aggregate' && node.proviso)
    return ban(
      node.proviso,
      node.name === 'value' ? 'at most one row for a subquery' : 'an order with no ties',
    );
  const test = node.kind === 'call' && FUNCTIONS[node.name].definedWhere;
  return test ? ban(call(test, node.args), 'one type at each JSON path') : [];
}

const knownDemands = memo((_step: Step) => new Map<boolean, readonly Step[]>());

/**
 * Everything that a step demands, as plain guards and searches. Captures and set values become one more search.
 * PostgreSQL fails on a zero divisor, in whatever order it tests conditions, so there none may exist. Provisos are
 * demanded of every row in the same way.
 */
export function demandsOf(step: Step, dialect: Semantics | undefined): readonly Step[] {
  const { failsOnZeroDivisor } = semanticsOf(dialect);
  return entry(knownDemands(step), failsOnZeroDivisor, () => [
    ...(step.kind === 'search' ? captureDemand(step) : [step]),
    ...expressionsOf(step)
      .flatMap((expr) => nodes(expr))
      .flatMap((node) => [
        ...(failsOnZeroDivisor ? divisorDemands(node, step) : []),
        ...provisosOf(node, step),
      ]),
  ]);
}
