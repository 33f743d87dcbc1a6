import type { Brackets, DataSource, EntityMetadata, ObjectLiteral } from 'typeorm';
import type { SelectQueryBuilder, WhereExpressionBuilder } from 'typeorm';
import { callerPlace } from '../../../decorators/place';
import type { Place } from '../../model/problem';
import { isTypeormObject } from '../../typeorm/identity';
import { didYouMean } from '../suggest';
import { mistakeAt, PROBED, snapshot } from './symbols';
import {
  Bracketed,
  type BuilderCall,
  type BuiltQuery,
  type Clause,
  type Join,
  type Parameters,
} from './written';
import { builderFor } from './builder';

/** `db`'s verbs, given the search and the rest of their arguments. */
export type Endings<Search> = Readonly<Record<string, (search: Search, ...rest: never[]) => unknown>>;

type Method = (...args: never[]) => unknown;

/** Has `methods`, and says what to write instead of any other method of a QueryBuilder. */
function only(methods: Readonly<Record<string, Method>>): object {
  function get(_: object, key: string | symbol): unknown {
    if (typeof key === 'symbol' || PROBED.has(key)) return undefined;
    if (Object.hasOwn(methods, key)) return methods[key];
    const names = Object.keys(methods);
    const fix =
      didYouMean(
        key.replace(/^get(.)|AndMap.*$/, (_, first = '') => String(first).toLowerCase()),
        names,
      ) ?? `It has ${names.join(', ')}.`;
    throw mistakeAt(callerPlace(get), `A scenario's query has no ${key}`, fix);
  }
  return new Proxy({}, { get });
}

/** The methods that are recorded as they are called, and called again on a real QueryBuilder. */
const REPLAYED =
  'select addSelect distinct distinctOn groupBy addGroupBy having andHaving orHaving orderBy addOrderBy limit offset take skip addCommonTableExpression';
/** They make no difference to which rows a query returns. */
const IGNORED = 'cache comment setLock setOnLocked maxExecutionTime useIndex useTransaction';

const queries = new WeakSet<object>();

type Builder = SelectQueryBuilder<ObjectLiteral>;

/** What the methods of one query share with those inside its brackets. */
interface Chain {
  readonly setParameters: (values?: Parameters) => object;
  /** The SQL of a QueryBuilder, or of the one that a function makes of a subquery. It takes over the parameters. */
  readonly sqlOf: (subquery: unknown) => string;
  readonly subQuery: () => Builder;
  /** Stands for the query where TypeORM hands a function the QueryBuilder itself. */
  readonly real: () => Builder;
}

function whereMethods(clauses: Clause[], chain: Chain, self: () => object): Record<string, Method> {
  const bracketed = (brackets: Brackets): Bracketed => {
    const inner: Clause[] = [];
    const builder: object = only({ ...whereMethods(inner, chain, () => builder), subQuery: chain.subQuery });
    brackets.whereFactory(builder as WhereExpressionBuilder);
    return new Bracketed(isTypeormObject(brackets, 'NotBrackets'), inner);
  };
  const conditionOf = (given: unknown): Clause['condition'] => {
    if (isTypeormObject(given, 'Brackets', 'NotBrackets')) return bracketed(given as Brackets);
    return typeof given === 'function'
      ? String(given(chain.real()))
      : (snapshot(given) as Clause['condition']);
  };
  const add = (method: Clause['method']) => (given: unknown, values?: Parameters) => {
    const condition = conditionOf(given);
    if (method === 'where') clauses.length = 0;
    clauses.push({ method, condition });
    chain.setParameters(values);
    return self();
  };
  const methods = (['where', 'andWhere', 'orWhere'] as const).flatMap((method) => [
    [method, add(method)],
    [`${method}Exists`, (subquery: unknown) => add(method)(`EXISTS (${chain.sqlOf(subquery)})`)],
  ]);
  return Object.fromEntries(methods) as Record<string, Method>;
}

export interface QuerySetting {
  readonly dataSource: DataSource;
  readonly entityOf: (target: unknown, place: Place) => EntityMetadata;
  readonly endings: Endings<BuiltQuery>;
  /** Notes that the query awaits an ending, which marks it as used. */
  readonly open: () => { used: boolean };
}

/** The run-time side of `Query`. */
export function queryFor(entity: EntityMetadata, alias: string, setting: QuerySetting): object {
  const { dataSource, entityOf, endings, open } = setting;
  const [joins, clauses, calls] = [[] as Join[], [] as Clause[], [] as BuilderCall[]];
  let parameters: Parameters = {};
  let withDeleted = false;
  let unended: { used: boolean } | undefined = open();
  let scratch: Builder | undefined;

  const setParameters = (values: Parameters = {}): object => {
    unended ??= open();
    parameters = { ...parameters, ...(snapshot(values) as Parameters) };
    return query;
  };
  const real = (): Builder =>
    (scratch ??= dataSource.createQueryBuilder<ObjectLiteral>(entity.target, alias));
  const subQuery = (): Builder => real().subQuery();
  const sqlOf = (given: unknown): string => {
    const builder = (typeof given === 'function' ? given(subQuery()) : given) as Builder;
    const sql = builder.getQuery();
    setParameters(builder.getParameters());
    return sql;
  };
  const isSubquery = (given: unknown): boolean =>
    typeof given === 'function'
      ? !given.prototype
      : isTypeormObject(given, 'SelectQueryBuilder') || queries.has(given as object);

  const joining = (method: Join['method'], selects?: true): Method =>
    function join(given: unknown, name: string, condition?: string, values?: Parameters) {
      const isSql = typeof given === 'string' && (given.includes('.') || !dataSource.hasMetadata(given));
      const target = isSql ? given : isSubquery(given) ? sqlOf(given) : entityOf(given, callerPlace(join));
      joins.push({ method, target, alias: name, condition, withDeleted, ...(selects && { selects }) });
      return setParameters(values);
    };
  const replaying =
    (method: string): Method =>
    (...given: unknown[]) => {
      const values = method.toLowerCase().endsWith('having') ? (given.splice(1)[0] as Parameters) : undefined;
      const args = given.map((arg) => (isSubquery(arg) ? sqlOf(arg) : snapshot(arg)));
      calls.push({ method, args });
      return setParameters(values);
    };
  /** The query as it stands, which counts as ended. */
  const written = (place: Place): BuiltQuery => {
    setParameters(scratch?.getParameters());
    if (unended) unended.used = true;
    unended = undefined;
    const parts = {
      joins: [...joins],
      clauses: [...clauses],
      ...(calls.length > 0 && { calls: [...calls] }),
    };
    return { form: 'query', entity, alias, ...parts, parameters, withDeleted, place };
  };
  const ending = (end: Endings<BuiltQuery>[string] | undefined, raw?: true): Method =>
    function verb(...rest) {
      return end?.({ ...written(callerPlace(verb)), ...(raw && { raw }) }, ...rest);
    };
  function getQuery(): string {
    const builder = builderFor(dataSource.manager, written(callerPlace(getQuery)), (value) => value);
    const sql = builder.getQuery();
    parameters = builder.getParameters();
    return sql;
  }

  const query: object = only({
    ...Object.fromEntries(Object.entries(endings).map(([name, end]) => [name, ending(end)])),
    rawOne: ending(endings.first, true),
    rawMany: ending(endings.many, true),
    ...whereMethods(clauses, { setParameters, sqlOf, subQuery, real }, () => query),
    ...Object.fromEntries(REPLAYED.split(' ').map((method) => [method, replaying(method)])),
    ...Object.fromEntries(IGNORED.split(' ').map((method) => [method, () => query])),
    innerJoin: joining('innerJoin'),
    leftJoin: joining('leftJoin'),
    innerJoinAndSelect: joining('innerJoin', true),
    leftJoinAndSelect: joining('leftJoin', true),
    setParameters,
    setParameter: (name: string, value: unknown) => setParameters({ [name]: value }),
    withDeleted: () => {
      withDeleted = true;
      return setParameters();
    },
    subQuery,
    getQuery,
    getParameters: () => parameters,
  });
  queries.add(query);
  return query;
}
