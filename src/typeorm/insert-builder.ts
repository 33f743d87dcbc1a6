import type { QueryRunner } from 'typeorm';

/**
 * A statement from TypeORM's insert builder, whose cells give their own SQL. It is given the table and not the
 * entity, for which it would apply transformers a second time, overwrite discriminators, and drop the columns that
 * the entity lacks.
 */
export function insertSql(
  runner: QueryRunner,
  tablePath: string,
  columns: string[],
  rows: readonly (readonly (() => string)[])[],
): string {
  const builder = runner.manager.createQueryBuilder().insert();
  const { expressionMap } = builder;
  expressionMap.setMainAlias(expressionMap.createAlias({ type: 'from', tablePath }));
  expressionMap.insertColumns = columns;
  return builder.values(rows.map((cells) => Object.fromEntries(cells.entries()))).getQuery();
}
