import { expressionKey } from '../analyze/key';
import { withQuery, type Search } from '../model/case';
import { aliasesOf, and, children, conjuncts, integer, type Expr } from '../model/expression';
import { determinedBy, filtersOf } from '../model/joins';
import { equalitiesIn } from '../model/references';
import { columnOf, isReferring, tableOf, type Schema } from '../model/schema';
import { normal } from './logic';

/** One of the conditions that a search joins with AND, in its WHERE or in an ON. */
export interface Site {
  readonly condition: Expr;
  /** A search for at least one row that meets the other conditions, and `instead` in place of this one. */
  readonly replaced: (instead: Expr) => Search;
  /** Whether it decides which rows are hits. The ON of a left join decides only what they are joined with. */
  readonly filters: boolean;
}

const SOME = { op: '>=', value: integer(1) } as const;

/** NOT IN is a run of `!=` on one operand, and stays one condition. */
function conditionsIn(expr: Expr): Expr[] {
  const subject = (test: Expr | undefined): string | undefined =>
    test?.kind === 'compare' && test.op === '!=' ? expressionKey(test.left) : undefined;
  const runs: Expr[][] = [];
  for (const test of conjuncts(normal(expr))) {
    const run = runs.at(-1);
    if (run && subject(test) !== undefined && subject(test) === subject(run[0])) run.push(test);
    else runs.push([test]);
  }
  return runs.map(and);
}

function sitesIn(expr: Expr, filters: boolean, rebuild: (expr: Expr) => Search): Site[] {
  const all = conditionsIn(expr);
  return all.map((condition, at) => ({
    condition,
    filters,
    replaced: (instead) => ({
      ...rebuild(and(all.with(at, instead))),
      count: SOME,
      captures: undefined,
      set: undefined,
      order: undefined,
    }),
  }));
}

/** The search as far as a left join, with only the rows that the join finds a partner for. */
function upTo(search: Search, last: number, on: Expr): Search {
  const earlier = search.query.from.slice(0, last);
  const isEarlier = (test: Expr): boolean =>
    [...aliasesOf(test)].every((alias) => earlier.some((source) => source.alias === alias));
  const joined = search.query.from
    .slice(last, last + 1)
    .map((source) => ({ ...source, join: 'inner' as const, on }));
  return withQuery(search, {
    from: [...earlier, ...joined],
    where: and(conjuncts(search.query.where).filter(isEarlier)),
    group: undefined,
  });
}

/** Whether it is an IS NOT NULL that the column's type or a comparison beside it makes needless. */
function isNeedless(test: Expr, search: Search, schema: Schema): boolean {
  const column = test.kind === 'not' && test.operand.kind === 'isNull' ? test.operand.operand : undefined;
  if (column?.kind !== 'column') return false;
  const source = search.query.from.find(({ alias }) => alias === column.alias);
  if (source?.join === 'inner' && !columnOf(tableOf(schema, source.table), column.column).nullable)
    return true;
  return filtersOf(search.query).some(
    (other) =>
      other.kind === 'compare' &&
      children(other).some((side) => expressionKey(side) === expressionKey(column)),
  );
}

export function sitesOf(search: Search, schema: Schema): Site[] {
  const { from, where } = search.query;
  const joins = from.flatMap((source, at) =>
    source.join === 'left'
      ? sitesIn(source.on, false, (on) => upTo(search, at, on))
      : sitesIn(source.on, true, (on) => withQuery(search, { from: from.with(at, { ...source, on }) })),
  );
  return [...sitesIn(where, true, (changed) => withQuery(search, { where: changed })), ...joins].filter(
    ({ condition }) => !isNeedless(condition, search, schema),
  );
}

/** Whether the other conditions name, by keys, the only rows that this one can be about. */
export function isAboutKeyedRows({ condition, replaced }: Site, schema: Schema): boolean {
  const rest = replaced(and([]));
  const keyed = determinedBy('', rest.query.from, filtersOf(rest.query), schema);
  return [...aliasesOf(condition)].every((alias) => keyed.has(alias));
}

/** Whether the condition ties a foreign key to one parent. */
export function namesOwner({ condition }: Site, { query }: Search, schema: Schema): boolean {
  return equalitiesIn(aliasesOf(condition).size === 1 ? [condition] : []).some(
    ({ column: { alias, column } }) =>
      query.from.some(
        (source) => source.alias === alias && isReferring(tableOf(schema, source.table), column),
      ),
  );
}
