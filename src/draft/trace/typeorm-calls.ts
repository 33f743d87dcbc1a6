import type { EntityMetadata, EntityTarget, ObjectLiteral, QueryBuilder, Repository } from 'typeorm';
import { entry } from '../../model/memo';
import { isTypeormObject } from '../../typeorm/identity';
import { constant, operator, UNKNOWN, type BuilderCall, type Query, type Term } from '../path';
import { perform, throughCallback, type Invocation } from './built-ins';
import { apply } from './frame';
import { RUNTIME } from './instrument';
import {
  foundList,
  foundNumber,
  foundOrNot,
  foundRawRow,
  foundRow,
  isCondition,
  isKnownRow,
  unknownResult,
  type Asked,
} from './searches';
import { Trace } from './trace';
import {
  arrayOf,
  copyMembers,
  isObject,
  isScalar,
  memberOf,
  promising,
  traced,
  wholeTermOf,
  type Traced,
} from './traced';
import { noteChange, noteSaved, noteValues } from './writes';

type Reading = (asked: Asked, value: unknown, column?: string) => Traced;

function withoutPage(query: Query): Query {
  const isKept = (name: string): boolean =>
    !/^(skip|take|limit|offset|order|orderBy|addOrderBy|relations)$/.test(name);
  if ('calls' in query) return { ...query, calls: query.calls.filter(({ method }) => isKept(method)) };
  return {
    ...query,
    options: Object.fromEntries(Object.entries(query.options).filter(([name]) => isKept(name))),
  };
}

const list: Reading = (asked, rows) => foundList(asked, (rows ?? []) as unknown[]);
const count: Reading = (asked, value) =>
  foundNumber({ ...asked, query: withoutPage(asked.query) }, value, 'count');
const exists: Reading = (asked, value) => (foundOrNot(asked, value === true, 'some'), traced(value));
const total =
  (verb: string): Reading =>
  (asked, value, column) =>
    foundNumber(asked, value, verb, column);
const listAndCount: Reading = (asked, value) => {
  const pair = (value ?? []) as unknown[];
  return arrayOf([list(asked, pair[0]), count(asked, pair[1])], pair);
};

/** How to record what each method gives. `By` and `OrFail` are left off the names. */
const READINGS = new Map<string, Reading>(
  Object.entries({
    findOne: foundRow,
    getOne: foundRow,
    getRawOne: foundRawRow,
    find: list,
    getMany: list,
    getRawMany: (asked, rows) => foundList(asked, (rows ?? []) as unknown[], 'rawMany'),
    findAndCount: listAndCount,
    getManyAndCount: listAndCount,
    count,
    getCount: count,
    exist: exists,
    exists,
    getExists: exists,
    ...Object.fromEntries(['sum', 'average', 'minimum', 'maximum'].map((verb) => [verb, total(verb)])),
  } satisfies Record<string, Reading>),
);

/** Makes the call, and records its result when that arrives. A query that fails has found nothing. */
function following(call: Invocation, record: (value: unknown) => Traced): Traced {
  let result: Traced | undefined;
  const promise = Promise.resolve(perform(call).value).then(
    (value) => ((result = record(value)), value),
    (error: unknown) => {
      record(undefined);
      Trace.current()?.noteFailure(error);
      throw error;
    },
  );
  return promising(promise, () => result);
}

function read(call: Invocation, asked: Asked, reading: Reading, column?: string): Traced {
  return following(call, isCondition(asked) ? (value) => reading(asked, value, column) : unknownResult);
}

/** An update or a delete, whose `affected` tells whether there was a row. */
function change(call: Invocation, asked: Asked, values: readonly (readonly [string, Traced])[]): Traced {
  const isAsked = isCondition(asked) && !isKnownRow(asked);
  noteChange(asked, values);
  return following(call, (result) => {
    const { affected } = (result ?? {}) as { affected?: number };
    // Some drivers do not count.
    if (isAsked) foundOrNot(asked, affected !== 0, 'one');
    return traced(result);
  });
}

const OPTIONS = ['where', 'withDeleted', 'relations', 'order', 'skip', 'take'];

/** TypeORM 0.3 also takes `relations` as a list of paths. */
function relationsOf(paths: readonly string[]): Term {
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

function optionsOf(given: Traced | undefined): Record<string, Term> {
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
function criteriaOf({ primaryColumns: [key] }: EntityMetadata, criteria: Traced): Term {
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
  const asking = (options: Record<string, Term>): Asked => ({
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
  const matching = (): Asked =>
    asking({ where: criteriaOf(entity, first), ...(name === 'restore' && { withDeleted: constant(true) }) });
  if (/^(update|delete|softDelete|restore)$/.test(name))
    return change(call, matching(), second ? noteValues(entity, second) : []);
  if (/^(in|de)crement$/.test(name) && second && third)
    return change(call, matching(), [[`${String(second.value)} ${name === 'increment' ? '+' : '-'}`, third]]);
  if (/^(save|insert|upsert|remove|softRemove|recover)$/.test(name)) {
    const settle = noteSaved({ trace, site, entity }, first);
    return following(call, (value) => (settle(), traced(value)));
  }
  if (name !== 'create' && name !== 'merge') return undefined;
  const result = perform(call);
  for (const source of args) copyMembers(result.value, source);
  return result;
}

type Builder = QueryBuilder<ObjectLiteral>;

const chains = new WeakMap<object, BuilderCall[]>();

function isBuilder(value: unknown): value is Builder {
  return isObject(value) && 'expressionMap' in value && 'getQueryAndParameters' in value;
}

/** Stands in for a function that TypeORM hands a QueryBuilder. `term` then says what the function did. */
function watched(callback: Traced): { callback: Traced; term: () => Term } {
  let term = UNKNOWN;
  const watcher = (builder: object): unknown => {
    const before = chains.get(builder)?.length ?? 0;
    const { value } = apply(callback.value, undefined, [traced(builder)]);
    const calls = chains.get(isBuilder(value) ? value : builder)?.slice(before) ?? [];
    term = typeof value === 'string' ? constant(value) : { kind: 'chain', calls };
    return value;
  };
  return { callback: traced(watcher), term: () => term };
}

const bracketed = new WeakMap<object, () => Term>();

export function constructBrackets(target: unknown, [factory]: readonly Traced[]): Traced | undefined {
  const name = typeof target === 'function' ? target.name : '';
  if (!/^(Not)?Brackets$/.test(name) || typeof factory?.value !== 'function' || isInstrumented(target))
    return undefined;
  const { callback, term } = watched(factory);
  const brackets = Reflect.construct(target as Function, [callback.value]) as object;
  bracketed.set(brackets, () => operator(name, term()));
  return traced(brackets);
}

/** They say nothing of which rows a query is about. */
const UNRECORDED =
  /^(cache|comment|setLock|setOnLocked|maxExecutionTime|useIndex|useTransaction|clone|update|delete|softDelete|restore|returning|insert|into)$/;

function callBuilder(trace: Trace, call: Invocation, builder: Builder): Traced | undefined {
  const { site, name, args } = call;
  const { mainAlias, queryType } = builder.expressionMap;
  const calls = chains.get(builder) ?? [];
  const reading = READINGS.get(name.replace(/OrFail$/, ''));
  if (mainAlias?.hasMetadata && (reading || /^(execute|set|values)$/.test(name))) {
    const entity = mainAlias.metadata;
    const query = {
      entity: entity.name,
      alias: mainAlias.name,
      calls: calls.filter(({ method }) => method !== 'from'),
    };
    const asked = { trace, site, entity, query };
    if (reading) return read(call, asked, reading);
    if (args[0]) pendingValues.set(builder, args[0]);
    const values = pendingValues.get(builder) ?? traced({});
    if (name === 'execute' && queryType === 'insert') noteSaved(asked, values);
    else if (name === 'execute' && queryType !== 'select')
      return change(call, asked, noteValues(entity, values));
    return undefined;
  }
  const watchers = args.map((arg) =>
    typeof arg.value === 'function' && !arg.value.prototype ? watched(arg) : undefined,
  );
  const result = perform({ ...call, args: args.map((arg, at) => watchers[at]?.callback ?? arg) });
  if (!isBuilder(result.value) || name === 'subQuery' || name === 'createQueryBuilder') return result;
  const termAt = (arg: Traced, at: number): Term => {
    const { value } = arg;
    if (typeof value === 'function' && !watchers[at])
      return trace.dataSource.hasMetadata(value) ? constant(value) : UNKNOWN;
    // SQL is fixed on a path. Only parameters and numbers can be symbols.
    const isSql = typeof value === 'string' && !(name === 'setParameter' && at === 1);
    return (
      watchers[at]?.term() ??
      (isObject(value) ? bracketed.get(value)?.() : undefined) ??
      (isSql ? constant(value) : wholeTermOf(arg))
    );
  };
  const made = UNRECORDED.test(name) ? [] : [{ method: name, args: args.map(termAt) }];
  chains.set(result.value, [...calls, ...made]);
  return result;
}

const pendingValues = new WeakMap<object, Traced>();
const instrumented = new Map<unknown, boolean>();

/** A repository of the application's may have a `find` of its own, which is followed like any other function. */
function isInstrumented(callee: unknown): boolean {
  return entry(instrumented, callee, () => Function.prototype.toString.call(callee).includes(RUNTIME));
}

function findOperator(call: Invocation): Traced {
  const [first, ...rest] = call.args;
  const { value } = perform(call);
  if (!isTypeormObject(value, 'FindOperator', 'EqualOperator')) return traced(value);
  const sql = typeof first?.value === 'function' ? String(first.value('\0')).split('\0') : undefined;
  const args: Term[] = sql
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
  const isManager = isEntityManager(self);
  const isRepository =
    isObject(self) && 'target' in self && isEntityManager((self as Repository<ObjectLiteral>).manager);
  const isActiveRecord = typeof self === 'function' && 'getRepository' in self;
  const isOperator = FIND_OPERATORS.test((callee as Function).name);
  const isTransaction = name === 'transaction' && (isManager || isTypeormObject(self, 'DataSource'));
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
