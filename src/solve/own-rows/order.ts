import { sourcesOf, type Case, type Input, type Search } from '../../model/case';
import {
  compare,
  integer,
  narrowed,
  type ColumnRef,
  type Comparison,
  type Expr,
} from '../../model/expression';
import { allSame, precedes } from '../../model/order';
import { inputRef } from '../../model/references';
import { columnOf, tableOf, type Schema } from '../../model/schema';
import { countRange } from '../../plan/counts';

/** Placing a row further down a list than this takes long, so the top of the list is used instead. */
const LAST_POSITION = 12;

/** The values of a longer list are shuffled as they are made. */
const LONGEST = 50;

/**
 * Steps by which a list's first row is not the one that its keys would put there, so that a query that forgets its
 * ORDER BY fails the test. Undefined for a search with no order, or with one by computed values.
 */
export function unlikeKeyOrder(
  search: Search,
  number: number,
  schema: Schema,
): Pick<Case, 'inputs' | 'steps'> | undefined {
  const { order, query } = search;
  const columns = order?.keys.map(({ value }) => value).filter((value) => value.kind === 'column');
  if (!order || columns?.length !== order.keys.length || countRange(search).least > LONGEST) return undefined;
  const holding = ({ alias, column }: ColumnRef, at: number): Input => {
    const { domain, oneOf } = columnOf(tableOf(schema, sourcesOf(search).get(alias)?.table ?? ''), column);
    return { name: `order ${number}.${at}`, domain, oneOf, nullable: true, captured: true };
  };
  const inputs = [order.id, ...columns].map(holding);
  const [id = order.id, ...values] = inputs.map((input): Expr => inputRef(input));
  const position = order.position > LAST_POSITION ? 0 : order.position;
  const counted = (condition: readonly Expr[], op: Comparison, hits: number): Search => ({
    kind: 'search',
    query: narrowed(query, ...condition),
    count: { op, value: integer(hits) },
    text: `an order unlike that of the keys in ${search.text}`,
  });
  const steps = [
    counted([compare(order.id, '=', id), ...allSame(columns, values)], '>=', 1),
    counted([precedes(order.keys, values)], '=', position),
    counted([compare(order.id, '<', id)], '!=', position),
  ];
  return { inputs, steps };
}
