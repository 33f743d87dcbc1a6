import { analyze } from '../../analyze/analyze';
import { expressionKey } from '../../analyze/key';
import type { Search } from '../../model/case';
import { isDeterministic } from '../../model/collation';
import {
  aliasesOf,
  compare,
  conjuncts,
  inputsOf,
  isNull,
  not,
  rewrite,
  type ColumnRef,
  type Constant,
  type Expr,
} from '../../model/expression';
import { determinedBy, filtersOf, isToOne } from '../../model/joins';
import { entry } from '../../model/memo';
import type { Source } from '../../model/query';
import { equalitiesIn } from '../../model/references';
import { columnOf, tableOf, type Schema } from '../../model/schema';
import { countRange } from '../counts';

/** Some rows of one table, described by conditions that need no inputs and use the table's name as alias. */
export interface RowSet {
  readonly table: string;
  readonly conditions: readonly Expr[];
}

/** At least `least` rows are in the set. */
export interface Need extends RowSet {
  readonly least: number;
  /** Joins that find a match for these rows, and joins that find none. */
  readonly has: readonly string[];
  readonly lacks: readonly string[];
  /** For each join that has at most one match, what that row must be like. */
  readonly partners: ReadonlyMap<string, Need>;
}

/** At most `most` rows are in the set. */
export interface Cap extends RowSet {
  readonly most: number;
}

function renamed(expr: Expr, names: ReadonlyMap<string, string>): Expr {
  return rewrite(expr, (node) =>
    node.kind === 'column' ? { ...node, alias: names.get(node.alias) ?? node.alias } : node,
  );
}

function isOwn(condition: Expr, alias: string): boolean {
  const aliases = aliasesOf(condition);
  return aliases.size === 1 && aliases.has(alias) && inputsOf(condition).size === 0;
}

/** Whether it is a column whose values are equal only when they are the same. */
function isExact(side: Expr): boolean {
  return side.kind === 'column' && (side.type.kind !== 'string' || isDeterministic(side.type.collation));
}

/** What follows from the filters: a compared column is not NULL, and a constant carries across equalities. */
function consequences(filters: readonly Expr[]): Expr[] {
  const comparisons = filters.filter((filter) => filter.kind === 'compare');
  // A constant is carried under the column's own collation, which may be stricter than the comparison's.
  const equalities = equalitiesIn(filters).filter(({ atom }) => isDeterministic(atom.collation ?? 'binary'));
  const constants = new Map(
    equalities
      .filter(({ value }) => value.kind === 'constant')
      .map((each) => [expressionKey(each.column), each]),
  );
  for (const [key, { value }] of constants) {
    for (const each of equalities) {
      const isCarried = expressionKey(each.value) === key && isExact(each.value) && isExact(each.column);
      if (isCarried) entry(constants, expressionKey(each.column), () => ({ ...each, value }));
    }
  }
  const compared = comparisons
    .filter(({ right }) => right.kind !== 'constant')
    .flatMap(({ left, right }) => [left, right]);
  return [
    ...Array.from(constants.values(), ({ column, value }) => compare(column, '=', value)),
    ...compared.filter(({ kind }) => kind === 'column').map((column) => not(isNull(column))),
  ];
}

/** Names a join from `alias` to `other` by its table and condition, if it involves nothing else. */
function joinKey(alias: string, other: Source): string[] {
  const aliases = aliasesOf(other.on);
  if (
    other.alias === alias ||
    aliases.size !== 2 ||
    !aliases.has(alias) ||
    !aliases.has(other.alias) ||
    inputsOf(other.on).size > 0
  )
    return [];
  const names = new Map([
    [alias, 'from'],
    [other.alias, 'to'],
  ]);
  return [
    JSON.stringify([
      other.table,
      conjuncts(other.on)
        .map((each) => expressionKey(renamed(each, names)))
        .sort(),
    ]),
  ];
}

/** Whether the filters hold only where a left join finds no match. */
function isUnmatched(source: Source, filters: readonly Expr[], schema: Schema): boolean {
  const compared = conjuncts(source.on).flatMap((each) =>
    each.kind === 'compare' ? [each.left, each.right].map(expressionKey) : [],
  );
  return filters.some((filter) => {
    if (filter.kind !== 'isNull' || filter.operand.kind !== 'column' || filter.operand.alias !== source.alias)
      return false;
    return (
      compared.includes(expressionKey(filter.operand)) ||
      !columnOf(tableOf(schema, source.table), filter.operand.column).nullable
    );
  });
}

/** The rows that must exist for a search to have `hits` hits. */
export function needsOf(search: Search, hits: number, schema: Schema): Need[] {
  if (hits === 0) return [];
  const sources = search.query.from;
  const filters = filtersOf(search.query);
  const known = [
    ...new Map([...filters, ...consequences(filters)].map((each) => [expressionKey(each), each])).values(),
  ];
  const inner = sources.filter(({ join }) => join === 'inner');
  const unmatched = sources.filter(
    (source) => source.join === 'left' && isUnmatched(source, filters, schema),
  );
  const needs = inner.map(({ alias, table }, at): Need => {
    const isCounted = (): boolean =>
      (search.query.distinct && at === 0) ||
      determinedBy(alias, sources, filters, schema).size === sources.length;
    return {
      table,
      conditions: known
        .filter((each) => isOwn(each, alias))
        .map((each) => renamed(each, new Map([[alias, table]]))),
      least: hits > 1 && isCounted() ? hits : 1,
      has: inner.flatMap((other) => joinKey(alias, other)),
      lacks: unmatched.flatMap((other) => joinKey(alias, other)),
      partners: new Map(),
    };
  });
  return needs.map((need, at) => {
    const alias = inner[at]?.alias ?? '';
    const partners = inner.flatMap((other, position) => {
      const [[join], partner] = [joinKey(alias, other), needs[position]];
      return join !== undefined && partner && isToOne(other, conjuncts(other.on), new Set([alias]), schema)
        ? [[join, partner] as const]
        : [];
    });
    return { ...need, partners: new Map(partners) };
  });
}

/** A left join that finds no match for a known key means that no row has that key. */
function absencesOf(search: Search, schema: Schema): Cap[] {
  const filters = filtersOf(search.query);
  const unmatched = search.query.from.filter(
    (source) => source.join === 'left' && isUnmatched(source, filters, schema),
  );
  return unmatched.flatMap(({ table, alias, on }) => {
    const known = (column: ColumnRef): Expr | undefined =>
      fixedValues(consequences(filters).filter((each) => isOwn(each, column.alias))).get(column.column);
    const conditions = conjuncts(on).map((each) =>
      rewrite(each, (node) =>
        node.kind === 'column' && node.alias !== alias && isExact(node) ? (known(node) ?? node) : node,
      ),
    );
    if (!conditions.every((each) => isOwn(each, alias))) return [];
    return [
      { table, conditions: conditions.map((each) => renamed(each, new Map([[alias, table]]))), most: 0 },
    ];
  });
}

export function capsOf(search: Search, schema: Schema): Cap[] {
  const [source, joined] = search.query.from;
  const { least, most } = countRange(search);
  if (joined) return least > 0 ? absencesOf(search, schema) : [];
  if (!source || most === Infinity || analyze(search).inputs.size > 0) return [];
  const conditions = filtersOf(search.query).map((each) =>
    renamed(each, new Map([[source.alias, source.table]])),
  );
  return [{ table: source.table, conditions, most }];
}

/** The constants that the conditions set columns equal to. */
export function fixedValues(conditions: readonly Expr[]): Map<string, Constant> {
  return new Map(
    equalitiesIn(conditions).flatMap(({ column, value }) =>
      value.kind === 'constant' ? [[column.column, value] as const] : [],
    ),
  );
}
