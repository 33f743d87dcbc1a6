import type { FuncCall } from 'libpg-query';
import type { Grammar } from '../../../dialects/grammar';
import { compare, countOf, integer, isNull, narrowed, not } from '../../../model/expression';
import type { Aggregate, Expr, Selected } from '../../../model/expression';
import { allSame, precedes, type SortKey } from '../../../model/order';
import type { Query } from '../../../model/query';
import type { Schema } from '../../../model/schema';
import { arithmetic, coalesce, comparison, literal, mistake } from '../../typing';
import { asNumber } from '../../typing/arithmetic';
import { unsupported } from '../../typing/errors';
import { distinctBy, tellApart, type Copies } from './block';

export type Total = 'sum' | 'avg' | 'min' | 'max';

/** SUM, AVG, MIN or MAX. An average keeps the digits that the database keeps of a quotient. */
export function totalOf(name: Total, parts: readonly Selected[], grammar: Grammar): Expr {
  if (name === 'min' || name === 'max') {
    // It throws for a type that has no order.
    for (const { operand } of parts) comparison(operand, '<', operand, grammar);
    return { kind: 'aggregate', name, parts };
  }
  const sum: Aggregate = {
    kind: 'aggregate',
    name: 'sum',
    parts: parts.map((part) => ({ ...part, operand: asNumber(part.operand) })),
  };
  if (name === 'sum') return sum;
  const ones = parts.map(({ query, operand }) => ({
    query: narrowed(query, not(isNull(operand))),
    operand: integer(1),
  }));
  return arithmetic(sum, '/', { ...sum, parts: ones }, { ...grammar, dividesIntegers: false });
}

const TOTALS: Readonly<Record<string, Total>> = {
  sum: 'sum',
  total: 'sum',
  avg: 'avg',
  min: 'min',
  max: 'max',
  bool_and: 'min',
  every: 'min',
  bool_or: 'max',
};

/** `copies` are the rows of the group, each with the value of the call's argument. */
export function readAggregate(
  name: string,
  { agg_distinct: isDistinct, args = [] }: FuncCall,
  copies: Copies<Selected>,
  grammar: Grammar,
  schema: Schema,
): Expr {
  const total = Object.hasOwn(TOTALS, name) ? TOTALS[name] : undefined;
  if (name !== 'count' && !total)
    throw unsupported(`Testing the aggregate ${name.toUpperCase()}`, 'Test the rows that it is made from.');
  if (args.length > 1 || (total && args.length === 0))
    throw mistake(`${name.toUpperCase()} takes 1 argument, not ${args.length}`);
  const present: Copies<Selected> = () =>
    copies().map(({ query, operand }) => ({
      query: total || args.length === 0 ? query : narrowed(query, not(isNull(operand))),
      operand,
    }));
  const parts = isDistinct ? distinctBy(present, ({ operand }) => [operand], schema) : present();
  if (!total) return countOf(parts.map(({ query }) => query));
  const result = totalOf(total, parts, grammar);
  return name === 'total' ? (coalesce([result, literal('0.0')], grammar) as Expr) : result;
}

/** A hit's place in an order, which starts anew for each combination of the `partition`. */
export interface Ordered {
  readonly query: Query;
  readonly partition: readonly Expr[];
  readonly keys: readonly SortKey[];
}

const valuesOf = ({ partition, keys }: Ordered): Expr[] => [...partition, ...keys.map(({ value }) => value)];

/** That no two hits have the same place. Undefined where the tables' keys see to that. */
function hasNoTies(copies: Copies<Ordered>, schema: Schema): Expr | undefined {
  const all = copies();
  const [first, second] = all;
  if (first && !second && tellApart(valuesOf(first), first.query, schema)) return undefined;
  const count = (items: readonly Ordered[]): Expr => countOf(items.map(({ query }) => query));
  return compare(count(distinctBy(copies, valuesOf, schema)), '>=', count(all));
}

/** The number of hits that come before this one. There must be no ties, unless `ties` says how they are ranked. */
export function rankOf(
  own: Ordered,
  copies: Copies<Ordered>,
  schema: Schema,
  ties?: 'dense' | 'shared',
): Expr {
  const earlier: Copies<Ordered> = () =>
    copies().map((other) => ({
      ...other,
      query: narrowed(
        other.query,
        ...allSame(other.partition, own.partition),
        precedes(
          other.keys,
          own.keys.map(({ value }) => value),
        ),
      ),
    }));
  const before = ties === 'dense' ? distinctBy(earlier, valuesOf, schema) : earlier();
  const proviso = ties ? undefined : hasNoTies(copies, schema);
  return { ...countOf(before.map(({ query }) => query)), ...(proviso && { proviso }) };
}
