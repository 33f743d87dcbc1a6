import { Brackets, NotBrackets, type EntityManager, type FindOptionsWhere } from 'typeorm';
import type { ObjectLiteral, SelectQueryBuilder, WhereExpressionBuilder } from 'typeorm';
import { describe } from './describe';
import { Bracketed, type Clause, type Lookup } from './written';

/** Gives a copy of what the scenario wrote, with values in place of its symbols. */
type Concrete = (written: unknown) => unknown;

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

function builderFor(
  manager: EntityManager,
  lookup: Lookup,
  concrete: Concrete,
): SelectQueryBuilder<ObjectLiteral> {
  const { entity, withDeleted } = lookup;
  if (lookup.form === 'find') {
    const where = concrete(lookup.where) as FindOptionsWhere<ObjectLiteral>;
    return manager
      .createQueryBuilder<ObjectLiteral>(entity.target, entity.name)
      .setFindOptions({ where, withDeleted, loadEagerRelations: false });
  }
  const builder = manager.createQueryBuilder<ObjectLiteral>(entity.target, lookup.alias);
  for (const join of lookup.joins) {
    if (join.withDeleted) builder.withDeleted();
    builder[join.method](
      typeof join.target === 'string' ? join.target : join.target.target,
      join.alias,
      join.condition,
    );
  }
  if (withDeleted) builder.withDeleted();
  builder.setParameters(concrete(lookup.parameters) as ObjectLiteral);
  addClauses(builder, lookup.clauses, concrete);
  return builder;
}

/** Has TypeORM count a search as it was written. Nothing here depends on how we translated it. */
export async function countWithTypeOrm(
  manager: EntityManager,
  lookup: Lookup,
  concrete: Concrete,
): Promise<{ count: number; sql: string }> {
  const builder = builderFor(manager, lookup, concrete).cache(false);
  const count = await builder.getCount();
  const [sql, parameters] = builder.select('1').getQueryAndParameters();
  return { count, sql: parameters.length > 0 ? `${sql} -- ${describe(parameters)}` : sql };
}
