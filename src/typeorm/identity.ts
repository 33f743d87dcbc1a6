import { createRequire } from 'node:module';

type ClassName =
  'DataSource' | 'EntitySchema' | 'FindOperator' | 'EqualOperator' | 'Brackets' | 'NotBrackets';

/** TypeORM's own test, which also holds across copies of TypeORM. */
export function isTypeormObject(value: unknown, ...types: ClassName[]): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return types.some((type) => Reflect.get(value, '@instanceof') === Symbol.for(type));
}

/** The copy of TypeORM that a user's file gets, which need not be ours. */
export function typeormOf(file: string): typeof import('typeorm') {
  return createRequire(file)('typeorm') as typeof import('typeorm');
}
