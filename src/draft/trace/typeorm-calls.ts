import type { EntityMetadata, EntityTarget, ObjectLiteral, Repository } from 'typeorm';
import { isTypeormObject } from '../../typeorm/identity';
import { constant, filterOf, operator, type DraftTerm } from '../path';
import { throughCallback } from './built-ins';
import { perform, type Invocation } from './frame';
import { isInstrumented } from './instrument';
import { callBuilder, isBuilder } from './query-builders';
import { callQuery } from './raw-sql';
import { change, following, read, READINGS } from './results';
import { foundRow, type Asked } from './searches';
import { Trace } from './trace';
import {
  copyMembers,
  isObject,
  isScalar,
  memberOf,
  termOf,
  traced,
  wholeTermOf,
  type Traced,
} from './traced';
import { assignmentsIn, noteSaved } from './writes';

const OPTIONS = ['where', 'withDeleted', 'relations', 'order', 'skip', 'take'];

/** TypeORM 0.3 also takes `relations` as a list of paths. */
function relationsOf(paths: readonly string[]): DraftTerm {
  const names = new Set(paths.map((path) => path.split('.')[0] ?? ''));
  const inside = (name: string): string[] =>
    paths.filter((path) => path.startsWith(`${name}.`)).map((path) => path.slice(name.length + 1));
  return {
    kind: 'object',
    entries: [...names].map((name) => [
      name,
      inside(name).length > 0 ? relationsOf(inside(name)) : constant(true),
    ]),
  };
}

function optionsOf(given: Traced | undefined): Record<string, DraftTerm> {
  const options = OPTIONS.map((name) => [name, memberOf(given ?? traced({}), name)] as const).filter(
    ([, { value }]) => value !== undefined,
  );
  return Object.fromEntries(
    options.map(([name, option]) => [
      name,
      name === 'relations' && Array.isArray(option.value) ? relationsOf(option.value) : wholeTermOf(option),
    ]),
  );
}

/** What `update` and `delete` take: a filter, a key, or a list of keys. */
function criteriaOf({ primaryColumns: [key] }: EntityMetadata, criteria: Traced): DraftTerm {
  const term = wholeTermOf(criteria);
  const isKeys = Array.isArray(criteria.value) && criteria.value.every(isScalar);
  if (!key || (!isKeys && !isScalar(criteria.value))) return term;
  return { kind: 'object', entries: [[key.propertyName, isKeys ? operator('In', term) : term]] };
}

function callRepository(
  trace: Trace,
  call: Invocation,
  entity: EntityMetadata,
  args: readonly Traced[],
): Traced | undefined {
  const { site, name } = call;
  const [first = traced(undefined), second, third] = args;
  const asking = (options: Record<string, DraftTerm>): Asked => ({
    trace,
    site,
    entity,
    query: { entity: entity.name, options },
  });
  const where = (filter: Traced | undefined): Asked =>
    asking(filter?.value === undefined ? {} : { where: wholeTermOf(filter) });
  const reading = READINGS.get(name.replace(/(By)?(OrFail)?$/, ''));
  if (/^(sum|average|minimum|maximum)$/.test(name) && reading)
    return read(call, where(second), reading, String(first.value));
  if (reading) return read(call, name.includes('By') ? where(first) : asking(optionsOf(first)), reading);
  const matching = (): Asked => asking({ where: criteriaOf(entity, first) });
  const { deleteDateColumn } = entity;
  if (name === 'restore' && deleteDateColumn)
    return change(call, matching(), [{ column: deleteDateColumn, value: traced(null) }]);
  if (/^(update|delete|softDelete)$/.test(name))
    return change(call, matching(), second ? assignmentsIn(entity, second) : []);
  const counter = /^(in|de)crement$/.test(name) && entity.findColumnWithPropertyPath(String(second?.value));
  if (counter && third)
    return change(call, matching(), [
      { column: counter, value: third, op: name === 'increment' ? '+' : '-' },
    ]);
  if (name === 'preload') {
    const keys = assignmentsIn(entity, first).filter(({ column }) => column.isPrimary);
    const byKey = filterOf(keys.map(({ column, value }) => [column.propertyPath, termOf(value)]));
    return read(call, asking({ where: byKey }), (asked, row) => {
      const found = foundRow(asked, row);
      copyMembers(row, first);
      return found;
    });
  }
  if (/^(save|insert|upsert|remove|softRemove|recover)$/.test(name)) {
    const settle = noteSaved({ trace, site, entity }, first);
    return following(call, (value) => (settle(), traced(value)));
  }
  if (name !== 'create' && name !== 'merge') return undefined;
  const result = perform(call);
  for (const source of args) copyMembers(result.value, source);
  return result;
}

function findOperator(call: Invocation): Traced {
  const [first, ...rest] = call.args;
  const { value } = perform(call);
  if (!isTypeormObject(value, 'FindOperator', 'EqualOperator')) return traced(value);
  const sql = typeof first?.value === 'function' ? String(first.value('\0')).split('\0') : undefined;
  const args: DraftTerm[] = sql
    ? [{ kind: 'sql', parts: sql }, ...rest.map((arg) => wholeTermOf(arg))]
    : call.args.map((arg) => wholeTermOf(arg));
  return traced(value, { term: operator((call.callee as Function).name, ...args) });
}

const FIND_OPERATORS =
  /^(Equal|Not|(Less|More)Than(OrEqual)?|Between|In|Any|IsNull|I?Like|And|Or|Raw|JsonContains|Array(Contains|ContainedBy|Overlap))$/;

function isEntityManager(value: unknown): boolean {
  return isTypeormObject(value, 'EntityManager', 'SqljsEntityManager');
}

/** Makes a call of TypeORM's, and records what it asks or writes. Undefined for any other call. */
export function callTypeOrm(trace: Trace, call: Invocation): Traced | undefined {
  const { callee, name, args } = call;
  const self = call.self.value;
  const { dataSource } = trace;
  const isOwnWrite =
    isObject(self) &&
    /^(save|remove|softRemove|recover)$/.test(name) &&
    'getRepository' in Object(self.constructor) &&
    !isInstrumented(callee);
  if (isOwnWrite) return callRepository(trace, call, dataSource.getMetadata(self.constructor), [call.self]);
  const isManager = isEntityManager(self);
  const isRepository =
    isObject(self) && 'target' in self && isEntityManager((self as Repository<ObjectLiteral>).manager);
  const isActiveRecord = typeof self === 'function' && 'getRepository' in self;
  const isOperator = FIND_OPERATORS.test((callee as Function).name);
  const isTransaction = name === 'transaction' && (isManager || isTypeormObject(self, 'DataSource'));
  const isConnection = isTypeormObject(self, 'DataSource') || (isObject(self) && 'startTransaction' in self);
  const sql =
    name === 'query' && (isManager || isRepository || isActiveRecord || isConnection) && args[0]?.value;
  if (typeof sql === 'string' && !isInstrumented(callee)) return callQuery(trace, call, sql);
  if (
    !(isManager || isRepository || isActiveRecord || isOperator || isTransaction || isBuilder(self)) ||
    isInstrumented(callee)
  )
    return undefined;
  if (isOperator) return findOperator(call);
  if (isTransaction) return throughCallback(call);
  if (isBuilder(self)) return callBuilder(trace, call, self);
  const isEntity = (target: unknown): target is EntityTarget<ObjectLiteral> =>
    Boolean(target) && dataSource.hasMetadata(target as Function);
  const first = args[0]?.value;
  const namesEntity = isManager && (!isObject(first) || isTypeormObject(first, 'EntitySchema'));
  const target = isRepository
    ? self.target
    : !isManager
      ? self
      : namesEntity
        ? first
        : ([first].flat()[0] as object | undefined)?.constructor;
  return isEntity(target)
    ? callRepository(trace, call, dataSource.getMetadata(target), args.slice(namesEntity ? 1 : 0))
    : undefined;
}
