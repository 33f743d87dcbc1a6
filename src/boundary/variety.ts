import { subqueriesOf, withQuery, type Search, type Step } from '../model/case';
import {
  aliasesOf,
  and,
  compare,
  conjuncts,
  countOf,
  hasSubquery,
  integer,
  isNull,
} from '../model/expression';
import { narrowed, queriesOf, typeOf, type Expr, type Subquery } from '../model/expression';
import { isToOne } from '../model/joins';
import { sqlOf } from '../model/printer';
import type { Query } from '../model/query';
import { columnRef } from '../model/references';
import { columnOf, tableOf, type Schema } from '../model/schema';
import { countRange } from '../plan/counts';
import { certainSources } from '../plan/presolve/witnesses';

/** Rows that tell a query from one with another aggregate, another kind of join, or no DISTINCT. */
export interface Variety {
  readonly subject: string;
  readonly step: Step;
}

const SOME = { op: '>=', value: integer(1) } as const;

function someHit(step: Step, query: Query): Search {
  return { kind: 'search', query, count: SOME, text: step.text, place: step.place };
}

/** That the condition is true: for a hit of the step, if it reads that. Undefined if the step must have none. */
function somewhere(step: Step, condition: Expr): Step | undefined {
  if (step.kind === 'guard' || aliasesOf(condition).size === 0)
    return { kind: 'guard', condition, text: step.text, place: step.place };
  return countRange(step).most > 0 ? someHit(step, narrowed(step.query, condition)) : undefined;
}

function hasRepeats(queries: readonly Query[]): Expr {
  return compare(countOf(queries.map((query) => ({ ...query, group: undefined }))), '>', countOf(queries));
}

/** SUM, AVG, MIN and MAX all differ over two values that differ and are above zero. */
function ofSubquery(subquery: Subquery): (readonly [subject: string, condition: Expr])[] {
  if (subquery.kind === 'exists') return [];
  const { name, parts } = subquery;
  const operand = parts[0]?.operand ?? integer(1);
  const repeats = queriesOf(subquery).some(({ group }) => group)
    ? [['DISTINCT', hasRepeats(queriesOf(subquery))] as const]
    : [];
  if (name === 'count' || name === 'value' || operand.kind !== 'column') return repeats;
  const [least, most] = (['min', 'max'] as const).map((end): Expr => ({
    kind: 'aggregate',
    name: end,
    parts,
  })) as [Expr, Expr];
  // It follows from the rest, but the planner adds one hit at a time, and no first hit is below the greatest.
  const several = compare(countOf(queriesOf(subquery)), '>=', integer(2));
  const positive = typeOf(operand).kind === 'number' ? [compare(least, '>', integer(0))] : [];
  return [
    ...repeats,
    [`${name.toUpperCase()}(${sqlOf(operand)})`, and([several, compare(least, '<', most), ...positive])],
  ];
}

function ofDistinct(search: Search): Variety[] {
  const { query, purpose } = search;
  const { least } = countRange(search);
  const step = query.group
    ? somewhere(search, hasRepeats([query]))
    : query.distinct && query.from.length > 1 && !purpose
      ? {
          ...someHit(search, { ...query, distinct: false }),
          count: { op: '>', value: integer(least) } as const,
        }
      : undefined;
  return step && least > 0 ? [{ subject: query.group ? 'GROUP BY or DISTINCT' : 'DISTINCT', step }] : [];
}

/** A row that has no partner is a hit of a left join, and none of an inner join. */
function ofJoins(search: Search, schema: Schema): Variety[] {
  const { from, where } = search.query;
  return from.slice(1).flatMap((source, before) => {
    const earlier = from.slice(0, before + 1);
    const aliases = new Set(earlier.map(({ alias }) => alias));
    const outer = { ...source, join: 'left' as const };
    const table = tableOf(schema, source.table);
    const [key] = table.primaryKey;
    // A near miss of its ON does as much for a join to one row, and WHERE may make the two kinds the same.
    const isAlike =
      (source.join === 'inner' && isToOne(outer, [], aliases, schema)) ||
      certainSources(withQuery(search, { from: from.with(before + 1, outer) }).query).includes(outer);
    if (isAlike || key === undefined) return [];
    const filters = conjuncts(where).filter((test) =>
      [...aliasesOf(test)].every((alias) => aliases.has(alias)),
    );
    const unmatched = and([...filters, isNull(columnRef(source.alias, columnOf(table, key)))]);
    const step = someHit(search, { from: [...earlier, outer], where: unmatched, distinct: false });
    return [{ subject: `${source.join.toUpperCase()} JOIN ${source.alias}`, step }];
  });
}

export function varietiesOf(step: Step, schema: Schema): Variety[] {
  const nested = subqueriesOf(step)
    .flatMap(ofSubquery)
    .flatMap(([subject, condition]) => {
      const added = somewhere(step, condition);
      return added ? [{ subject, step: added }] : [];
    });
  return step.kind === 'guard' ? nested : [...nested, ...ofDistinct(step), ...ofJoins(step, schema)];
}

/** Each subquery as a search of its own, joined to the step's rows if it reads them. `own` are its conditions. */
export function innerSearches(step: Step): { search: Search; own: Expr }[] {
  return subqueriesOf(step).flatMap((subquery) =>
    queriesOf(subquery).flatMap(({ from, where }) => {
      const outer = step.kind === 'search' && aliasesOf(subquery).size > 0 ? step.query : undefined;
      const filters = outer ? conjuncts(outer.where).filter((test) => !hasSubquery(test)) : [];
      const query = {
        from: [...(outer?.from ?? []), ...from],
        where: and([...filters, where]),
        distinct: false,
      };
      return from.length > 0 ? [{ search: someHit(step, query), own: where }] : [];
    }),
  );
}
