import { createRequire } from 'node:module';
import type { DataSource } from 'typeorm';

type ClassName =
  | 'DataSource'
  | 'EntityManager'
  | 'SqljsEntityManager'
  | 'EntitySchema'
  | 'FindOperator'
  | 'EqualOperator'
  | 'Brackets'
  | 'NotBrackets'
  | 'SelectQueryBuilder';

/** TypeORM's own test, which also holds across copies of TypeORM. */
export function isTypeormObject(value: unknown, ...types: ClassName[]): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return types.some((type) => Reflect.get(value, '@instanceof') === Symbol.for(type));
}

/** The `DataSource` of the copy of TypeORM that made this one, whatever subclasses lie between. */
export function classOf(dataSource: DataSource): typeof DataSource {
  let prototype = Object.getPrototypeOf(dataSource) as object;
  while ('createQueryRunner' in Object.getPrototypeOf(prototype))
    prototype = Object.getPrototypeOf(prototype) as object;
  return prototype.constructor as typeof DataSource;
}

/** The copy of TypeORM that a user's file gets, which need not be ours. */
export function typeormOf(file: string): typeof import('typeorm') {
  return createRequire(file)('typeorm') as typeof import('typeorm');
}
