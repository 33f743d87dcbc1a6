import { compare, integer, type Expr } from '../../../model/expression';
import type { SortKey } from '../../../model/order';
import type { Query } from '../../../model/query';
import type { ColumnMetadata } from '../../entities/entities';
import type { Selection } from '../../sql';
import { asInteger } from '../../typing/functions';
import { mistake } from '../../typing';
import { describe } from '../describe';
import type { Lookup } from '../written';
import { narrowTo, type Context } from './context';
import { TYPES } from './narrow';
import { plainOperand } from './terms';

/** One of a search's queries, with the values of its rows. The functions throw `Unsupported` or `InputError`. */
export interface ListedRows {
  readonly query: Query;
  readonly sortKeys: () => readonly SortKey[];
  /** A column of the search's own entity. */
  readonly field: (column: ColumnMetadata) => Expr;
  /** The items of a raw query's select list, by name. */
  readonly selected?: () => ReadonlyMap<string, () => Expr>;
}

/** A search as the model has it. It is one query, unless it has an outer join to a subquery or reads a union. */
export interface Listing extends Omit<Selection, 'queries'> {
  readonly blocks: readonly ListedRows[];
}

export function mainAlias(lookup: Lookup): string {
  return lookup.form === 'query' ? lookup.alias : lookup.entity.name;
}

/** The value of `skip`, `take`, `offset` or `limit`. */
export function sizeOf(context: Context, name: string, value: unknown): Expr | undefined {
  if (value === undefined) return undefined;
  const size = asInteger(narrowTo(context, plainOperand(context, value, 'Paging by'), TYPES.integer), name);
  const least = name === 'take' || name === 'limit' ? 1n : 0n;
  if (size.kind !== 'constant')
    context.require({ condition: compare(size, '>=', integer(least)), text: `${name} is at least ${least}` });
  else if (size.value === null || BigInt(size.value) < least)
    throw mistake(`${name} is ${describe(value)}`, `Make it ${least} or more, or leave it out.`);
  return size;
}
