import { createRequire } from 'node:module';

/** TypeORM's own test, which also holds across copies of TypeORM. */
export function isTypeormObject(value: unknown, type: 'DataSource' | 'EntitySchema'): boolean {
  return Reflect.get(Object(value), '@instanceof') === Symbol.for(type);
}

/** The copy of TypeORM that a user's file gets, which need not be ours. */
export function typeormOf(file: string): typeof import('typeorm') {
  return createRequire(file)('typeorm') as typeof import('typeorm');
}
