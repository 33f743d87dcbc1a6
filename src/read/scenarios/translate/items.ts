import { expressionKey } from '../../../analyze/key';
import type { Input, Search } from '../../../model/case';
import type { Domain } from '../../../model/domain';
import {
  byCodePoint,
  compare,
  countOf,
  integer,
  narrowed,
  nodes,
  same,
  typeOf,
  type Expr,
} from '../../../model/expression';
import { allSame, precedes, type SortKey } from '../../../model/order';
import type { Query } from '../../../model/query';
import { columnOf, tableOf, type Schema } from '../../../model/schema';
import { countStep } from '../../sql';
import { distinctBy, tellApart } from '../../sql/select/block';
import { unsupported } from '../../typing/errors';
import type { Lookup } from '../written';
import type { ListedRows, Listing } from './listing';
import { TYPES } from './narrow';
import { entry } from '../../../model/memo';
import { withSources } from '../../../model/rename';

/** A step without its text. */
export type BareStep = ReturnType<typeof countStep>;

/** A value of a listed row, in whichever query the row is. */
export type RowValue = (rows: ListedRows) => Expr;

/** That so many of the listed rows, on any page, meet some conditions. */
export function rowsWhere(
  { blocks }: Listing,
  conditions: (rows: ListedRows) => Expr[],
  count: Search['count'],
): BareStep {
  return countStep({ queries: blocks.map((rows) => narrowed(rows.query, ...conditions(rows))) }, count);
}

/** That some listed row has the inputs' values. */
export function rowWith(listing: Listing, values: readonly (readonly [RowValue, Expr])[]): BareStep {
  const conditions = (rows: ListedRows): Expr[] =>
    values.map(([value, input]) => byCodePoint(same(value(rows), input)));
  return rowsWhere(listing, conditions, { op: '>=', value: integer(1) });
}

/** Whether two readings of SQL give the same value. They differ in the aliases of their subqueries. */
export function isAlike(first: Expr, second: Expr): boolean {
  const keyOf = (expr: Expr): string => {
    const numbers = new Map<string, string>();
    return expressionKey(
      withSources(expr, ({ alias }) => ({ alias: entry(numbers, alias, () => String(numbers.size)) })),
    );
  };
  return keyOf(first) === keyOf(second);
}

const WIDEST = 10n ** 30n;

/** What an input must be able to hold, to equal a value of the query's rows. */
export function holding(value: Expr, { from }: Query, schema: Schema): Omit<Input, 'name'> {
  const source = value.kind === 'column' && from.find(({ alias }) => alias === value.alias);
  if (source) {
    const { domain, nullable, oneOf, rules } = columnOf(tableOf(schema, source.table), value.column);
    return { domain, nullable: nullable || source.join === 'left', oneOf, rules, captured: true };
  }
  const type = typeOf(value);
  const domainOf = (): Domain => {
    // A quotient has more decimals than its type says.
    const more = nodes(value).some((node) => node.kind === 'arithmetic' && node.op === '/') ? 2 : 0;
    if (type.kind === 'number')
      return { kind: 'number', scale: type.scale + more, min: -WIDEST, max: WIDEST };
    if (type.kind === 'opaque') throw unsupported('Using computed JSON as a value');
    return type.kind === 'string'
      ? ({ ...TYPES.text.field.domain, ...type } as Domain)
      : TYPES[type.kind].field.domain;
  };
  return { domain: domainOf(), nullable: true, captured: true };
}

/** The order of a list. One that has none is loaded by its primary key, and a raw one is told apart by its groups. */
export function orderOf(lookup: Lookup, rows: ListedRows): readonly SortKey[] {
  const keys = rows.sortKeys();
  if (keys.length > 0) return keys;
  const isRaw = lookup.form === 'query' && lookup.raw;
  const values = isRaw ? (rows.query.group?.values ?? []) : lookup.entity.primaryColumns.map(rows.field);
  return values.map((value) => ({ value, descending: false, nullsFirst: true }));
}

const valuesOf = (keys: readonly SortKey[]): Expr[] => keys.map(({ value }) => value);

/** False if the tables' keys leave the order no ties. */
export function mayTie({ blocks }: Listing, lookup: Lookup, schema: Schema): boolean {
  const [rows, another] = blocks;
  const keys = rows?.sortKeys() ?? [];
  if (!rows || keys.length === 0) return false;
  const key =
    lookup.form === 'query' && lookup.raw
      ? []
      : lookup.entity.primaryColumns.map(rows.field).map(expressionKey);
  const holdsKey =
    key.length > 0 && key.every((column) => valuesOf(keys).map(expressionKey).includes(column));
  return !holdsKey && (!!another || !tellApart(valuesOf(keys), rows.query, schema));
}

/** That no two listed rows have the same place in the order. */
export function withoutTies({ blocks }: Listing, schema: Schema): BareStep {
  const [rows, another] = blocks;
  if (!rows || another)
    throw unsupported(
      'A list in an order that may have ties, over a union or an outer join to a subquery,',
      'Add the primary key to the order.',
    );
  const places = distinctBy(
    () => [rows],
    (each) => valuesOf(each.sortKeys()),
    schema,
  ).map(({ query }) => query);
  return { kind: 'guard', condition: compare(countOf(places), '>=', countOf([rows.query])) };
}

/** Where a row stands: so many rows come before it or, if that is fewer, after it. */
export interface Position {
  readonly before: Expr;
  readonly after?: number;
}

/** That the row with these values of the keys has the position. */
export function atPosition(
  listing: Listing,
  lookup: Lookup,
  values: readonly Expr[],
  { before, after }: Position,
): BareStep {
  const flipped = (key: SortKey): SortKey => ({
    ...key,
    descending: !key.descending,
    nullsFirst: !key.nullsFirst,
  });
  const keysOf = (rows: ListedRows): readonly SortKey[] =>
    orderOf(lookup, rows).map((key) => (after === undefined ? key : flipped(key)));
  return rowsWhere(listing, (rows) => [precedes(keysOf(rows), values)], {
    op: '=',
    value: after === undefined ? before : integer(after),
  });
}

/** That no other row has these values of the keys. */
export function aloneAt(listing: Listing, values: readonly Expr[]): BareStep {
  return rowsWhere(listing, (rows) => allSame(valuesOf(rows.sortKeys()), values), {
    op: '=',
    value: integer(1),
  });
}
