import { aliasesOf, and, exists, narrowed, not, type Expr } from '../../../model/expression';
import { determinedBy, filtersOf } from '../../../model/joins';
import type { Query } from '../../../model/query';
import { columnOf, keysOf, tableOf, type Schema } from '../../../model/schema';
import { allSame, type SortKey } from '../../../model/order';
import type { Term } from '../term';
import { expressionKey } from '../../../analyze/key';

/** An item of a select list. It is read only where it is used, since most make no difference to which rows exist. */
export interface Output {
  readonly name: string;
  readonly read: () => Term;
}

/** A SELECT is read as the UNION ALL of some blocks. Most are one. */
export interface Block {
  readonly query: Query;
  readonly outputs: () => readonly Output[];
  readonly sortKeys: () => readonly SortKey[];
  readonly column: (path: readonly string[]) => Expr;
}

/** Reads some SQL anew on each call, with aliases of its own, so that its rows can be compared with each other. */
export type Copies<Item> = () => Item[];

/** The aliases of whose tables the values hold a whole key. */
function keyedBy(values: readonly Expr[], { from }: Query, schema: Schema): string[] {
  return from
    .filter(({ alias, table: name }) => {
      const table = tableOf(schema, name);
      const isHeld = (column: string): boolean =>
        !columnOf(table, column).nullable &&
        values.some((each) => each.kind === 'column' && each.alias === alias && each.column === column);
      return keysOf(table).some(({ columns, where }) => !where && columns.every(isHeld));
    })
    .map(({ alias }) => alias);
}

/** The aliases that have the same row in all the hits that agree in the values. */
export function fixedBy(values: readonly Expr[], query: Query, schema: Schema): Set<string> {
  return determinedBy(keyedBy(values, query, schema), query.from, filtersOf(query), schema);
}

/** Whether no two hits can agree in the values. */
export function tellApart(values: readonly Expr[], query: Query, schema: Schema): boolean {
  const fixed = fixedBy(values, query, schema);
  const { aliases = query.from.map(({ alias }) => alias), values: keys = [] } = query.group ?? {};
  const isHeld = (key: Expr): boolean =>
    values.some((value) => expressionKey(value) === expressionKey(key)) ||
    [...aliasesOf(key)].every((alias) => fixed.has(alias));
  return aliases.every((alias) => fixed.has(alias)) && keys.every(isHeld);
}

/** One hit for each combination of the values. */
function groupedBy(query: Query, values: readonly Expr[], schema: Schema): Query {
  const { from, where } = query;
  const keyed = keyedBy(values, query, schema);
  const [first] = from;
  const isOfFirst = (value: Expr): boolean => value.kind === 'column' && value.alias === first?.alias;
  if (keyed.length < from.length && keyed[0] === first?.alias && values.every(isOfFirst))
    return { from, where, distinct: true };
  const plain = { from, where, distinct: false };
  return tellApart(values, plain, schema) ? plain : { ...plain, group: { aliases: [], values } };
}

/** The blocks with one hit for each combination of some values, in the first block that has it. */
export function distinctBy<Item extends { readonly query: Query }>(
  copies: Copies<Item>,
  valuesOf: (item: Item) => readonly Expr[],
  schema: Schema,
): Item[] {
  return copies().map((item, at) => {
    const values = valuesOf(item);
    const earlier = (at === 0 ? [] : copies().slice(0, at)).map((other) =>
      not(exists(narrowed(other.query, and(allSame(valuesOf(other), values))))),
    );
    return { ...item, query: groupedBy(narrowed(item.query, ...earlier), values, schema) };
  });
}
