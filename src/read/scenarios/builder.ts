import { Brackets, NotBrackets, type EntityManager, type FindManyOptions } from 'typeorm';
import type { ObjectLiteral, SelectQueryBuilder, WhereExpressionBuilder } from 'typeorm';
import { describe } from './describe';
import { Bracketed, countsRows, type Clause, type Lookup } from './written';

/** Gives a copy of what the scenario wrote, with values in place of its symbols. */
export type Concrete = (written: unknown) => unknown;

function addClauses(builder: WhereExpressionBuilder, clauses: readonly Clause[], concrete: Concrete): void {
  for (const { method, condition } of clauses) {
    if (condition instanceof Bracketed) {
      const Kind = condition.negated ? NotBrackets : Brackets;
      builder[method](new Kind((inner) => addClauses(inner, condition.clauses, concrete)));
    } else {
      builder[method](concrete(condition) as ObjectLiteral);
    }
  }
}

/** The search on a real QueryBuilder. */
export function builderFor(
  manager: EntityManager,
  lookup: Lookup,
  concrete: Concrete,
): SelectQueryBuilder<ObjectLiteral> {
  const { entity, withDeleted } = lookup;
  if (lookup.form === 'find') {
    const { where, order, skip, take } = lookup;
    const options = concrete({ where, order, skip, take }) as FindManyOptions<ObjectLiteral>;
    return manager
      .createQueryBuilder<ObjectLiteral>(entity.target, entity.name)
      .setFindOptions({ ...options, withDeleted, loadEagerRelations: false });
  }
  const builder = manager.createQueryBuilder<ObjectLiteral>(entity.target, lookup.alias);
  for (const join of lookup.joins) {
    if (join.withDeleted) builder.withDeleted();
    builder[join.selects ? (`${join.method}AndSelect` as const) : join.method](
      typeof join.target === 'string' ? join.target : join.target.target,
      join.alias,
      join.condition,
    );
  }
  if (withDeleted) builder.withDeleted();
  builder.setParameters(concrete(lookup.parameters) as ObjectLiteral);
  addClauses(builder, lookup.clauses, concrete);
  for (const { method, args } of lookup.calls ?? [])
    Reflect.apply(Reflect.get(builder, method) as Function, builder, args.map(concrete));
  return builder;
}

function withoutSlice(builder: SelectQueryBuilder<ObjectLiteral>): SelectQueryBuilder<ObjectLiteral> {
  return builder.limit(undefined).offset(undefined).take(undefined).skip(undefined);
}

/** Has TypeORM count a search as it was written, with all its pages. Nothing here depends on how we translated it. */
export async function countWithTypeOrm(
  manager: EntityManager,
  lookup: Lookup,
  concrete: Concrete,
): Promise<{ count: number; sql: string }> {
  const builder = withoutSlice(builderFor(manager, lookup, concrete)).cache(false);
  const isRaw = countsRows(lookup) || lookup.entity.primaryColumns.length === 0;
  const count = isRaw ? (await builder.getRawMany()).length : await builder.getCount();
  const [sql, parameters] = (isRaw ? builder : builder.select('1')).getQueryAndParameters();
  return { count, sql: parameters.length > 0 ? `${sql} -- ${describe(parameters)}` : sql };
}
