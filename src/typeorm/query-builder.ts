import { SelectQueryBuilder, type EntityMetadata } from 'typeorm';

/** Since 1.0, TypeORM puts an inner join inside the left join that it hangs from. */
export const NESTS_JOINS = 'buildJoinClause' in SelectQueryBuilder.prototype;

/** TypeORM 1 began to reject null and undefined in a `where`. It also renamed `connection`, which shows. */
export function rejectsMissingValues(entity: EntityMetadata): boolean {
  return 'dataSource' in entity;
}
