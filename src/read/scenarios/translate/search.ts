import { aliasesOf, and, not, or, TRUE, type Expr } from '../../../model/expression';
import { NESTS_JOINS } from '../../../typeorm/query-builder';
import { expressionWithoutGenerated, queryWithoutGenerated } from '../../generated';
import { didYouMean } from '../../suggest';
import { mistake } from '../../typing';
import { unsupported } from '../../typing/errors';
import { Bracketed, type BuiltQuery, type Clause, type Join, type Lookup } from '../written';
import type { Context } from './context';
import { rawParameters, whereCondition, type Finding } from './find';
import { Joins } from './joins';
import { simplify } from './simplify';
import { readSql } from './sql';
import { mainAlias, sizeOf, type ListedRows, type Listing } from './listing';
import { sortKeysOf } from './order';

/** A QueryBuilder's `where` object, or an array of them. */
export function objectCondition(finding: Finding, alias: string, condition: unknown): Expr {
  const tests = [condition].flat().map((each) => whereCondition(finding, alias, each) ?? TRUE);
  return tests.length === 0 ? TRUE : or(tests);
}

/** TypeORM joins clauses as text, so AND binds tighter than OR across them unless they are isolated. A `where` never is. */
function clausesCondition(finding: Finding, alias: string, clauses: readonly Clause[]): Expr {
  const { context, joins, parameters } = finding;
  const isolates = context.dataSource.options.isolateWhereStatements;
  const parts = clauses.flatMap(({ method, condition }, at) => {
    const connective = at === 0 ? [] : [method === 'orWhere' ? 'OR' : 'AND'];
    if (typeof condition === 'string')
      return [...connective, isolates && method !== 'where' ? `(${condition})` : condition];
    if (!(condition instanceof Bracketed)) {
      return [...connective, objectCondition(finding, alias, condition)];
    }
    const inner = clausesCondition(finding, alias, condition.clauses);
    return [...connective, condition.negated ? not(inner) : inner];
  });
  return parts.length === 0 ? TRUE : readSql(context, parts, parameters, joins);
}

function addJoin({ context, joins, parameters }: Finding, written: Join, { joins: all }: BuiltQuery): void {
  const { method, target, alias, condition, withDeleted } = written;
  const join = method === 'leftJoin' ? 'left' : 'inner';
  // The test for soft deletion is appended as text too.
  const on = (): Expr => {
    const live = withDeleted ? [] : joins.live(alias);
    return condition
      ? readSql(context, [condition, ...live.flatMap((test) => ['AND', test])], parameters, joins)
      : and(live);
  };
  if (typeof target !== 'string') return joins.joinEntity(target, alias, join, on);

  const [parent = '', ...names] = target.split('.');
  const entity = joins.entityOf(parent);
  const relation = entity.findRelationWithPropertyPath(names.join('.'));
  if (!relation) {
    const known = entity.relations.map(({ propertyPath }) => propertyPath);
    throw mistake(`${entity.name} has no relation "${names.join('.')}"`, didYouMean(names.join('.'), known));
  }
  if (
    NESTS_JOINS &&
    join === 'inner' &&
    all.some((each) => each.alias === parent && each.method === 'leftJoin')
  )
    throw unsupported(
      `An inner join from the left-joined "${parent}"`,
      'Make both joins inner, or both left.',
    );
  joins.joinRelation(parent, relation, alias, join, on);
}

export function objectsIn(clauses: readonly Clause[]): unknown[] {
  return clauses.flatMap(({ condition }) =>
    condition instanceof Bracketed ? objectsIn(condition.clauses) : [condition],
  );
}

/** A search that only joins entities and filters them, as TypeORM would count it. */
export function readJoined(context: Context, lookup: Lookup): Listing {
  const { form, entity, withDeleted } = lookup;
  const alias = mainAlias(lookup);
  const taken = new Set(form === 'query' ? lookup.joins.map((join) => join.alias) : []);
  const joins = new Joins(context, entity, alias, taken);
  const parameters =
    form === 'find'
      ? rawParameters(lookup.where)
      : { ...lookup.parameters, ...rawParameters(objectsIn(lookup.clauses)) };
  const finding: Finding = { context, joins, form, withDeleted, parameters };

  if (form === 'query') for (const join of lookup.joins) addJoin(finding, join, lookup);
  const own =
    form === 'find'
      ? whereCondition(finding, alias, lookup.where)
      : clausesCondition(finding, alias, lookup.clauses);
  const where = and([own ?? TRUE, ...(withDeleted ? [] : joins.live(alias)), ...joins.ofClass(alias, true)]);
  const { order = {}, skip, take } = form === 'find' ? lookup : {};
  const keys = sortKeysOf(finding, alias, order);
  const { schema } = context.entities;
  const joined = { from: joins.sources, where, distinct: joins.repeats };
  const plain = (value: Expr): Expr => expressionWithoutGenerated(value, schema, joined);
  const whole = queryWithoutGenerated(joined, schema);
  const ordersByJoin = keys.some(({ value }) => [...aliasesOf(value)].some((each) => each !== alias));
  const rows: ListedRows = {
    query: ordersByJoin ? whole : simplify(whole, schema),
    sortKeys: () => keys.map((key) => ({ ...key, value: plain(key.value) })),
    field: (column) => plain(joins.column(alias, column)),
  };
  return { blocks: [rows], offset: sizeOf(context, 'skip', skip), limit: sizeOf(context, 'take', take) };
}
