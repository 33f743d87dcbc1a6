import type { Search } from '../../../model/case';
import { DAY } from '../../../model/domain';
import { and, compare, integer, nodes, type Expr } from '../../../model/expression';
import { selectFrom, type Query } from '../../../model/query';
import type { Context } from './context';

function isSentAsText({ variables }: Context, value: Expr): boolean {
  if (value.kind !== 'input' || value.type.kind !== 'timestamp') return false;
  return typeof variables.get(value.name)?.toProperty('2000-01-01T00:00:00.000Z') === 'string';
}

/**
 * SQLite compares an input in ISO 8601 with a stored time as text, and its `T` sorts after every time of that day.
 * These searches keep rows out of the day that follows such an input. The order is then the same whether the
 * application sends the string or a Date made from it.
 */
export function gapsAfterTextTimes(context: Context, { from, where }: Query): Omit<Search, 'place'>[] {
  if (!context.grammar.storesTimesAsText) return [];
  const pairs = [where, ...from.map(({ on }) => on)]
    .flatMap((condition) => nodes(condition))
    .flatMap((test) =>
      test.kind === 'compare' && test.op !== '='
        ? [[test.left, test.right] as const, [test.right, test.left] as const]
        : [],
    );
  return pairs.flatMap(([column, input]) => {
    if (column.kind !== 'column' || input.kind !== 'input' || !isSentAsText(context, input)) return [];
    const dayLater: Expr = { kind: 'arithmetic', op: '+', left: input, right: integer(DAY) };
    return from
      .filter(({ alias }) => alias === column.alias)
      .map(({ table, alias }) => ({
        kind: 'search',
        query: selectFrom(table, and([compare(column, '>=', input), compare(column, '<', dayLater)]), alias),
        count: { op: '=', value: integer(0) },
        text: `no ${table}.${column.column} in the day after input.${input.name}, which SQLite compares as text`,
      }));
  });
}
