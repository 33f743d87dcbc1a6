import type { Brackets, EntityMetadata, WhereExpressionBuilder } from 'typeorm';
import { callerPlace } from '../../../decorators/place';
import type { Place } from '../../model/problem';
import { isTypeormObject } from '../../typeorm/identity';
import { didYouMean } from '../suggest';
import { mistakeAt, PROBED, snapshot } from './symbols';
import { Bracketed, type BuiltQuery, type Clause, type Join, type Parameters } from './written';

/** `db`'s verbs, given the search and the rest of their arguments. */
export type Endings<Search> = Readonly<Record<string, (search: Search, ...rest: never[]) => unknown>>;

type Method = (...args: never[]) => unknown;

/** Has `methods`, and says what to write instead of any other method of a QueryBuilder. */
function only(methods: Readonly<Record<string, Method>>): object {
  function get(_: object, key: string | symbol): unknown {
    if (typeof key === 'symbol' || PROBED.has(key)) return undefined;
    if (Object.hasOwn(methods, key)) return methods[key];
    const names = Object.keys(methods);
    const fix = didYouMean(key.replace(/^get|AndSelect$/, ''), names) ?? `It has ${names.join(', ')}.`;
    throw mistakeAt(callerPlace(get), `A scenario's query has no ${key}`, fix);
  }
  return new Proxy({}, { get });
}

function whereMethods(
  clauses: Clause[],
  setParameters: (values?: Parameters) => unknown,
  self: () => object,
): Record<string, Method> {
  const bracketed = (brackets: Brackets): Bracketed => {
    const inner: Clause[] = [];
    const builder: object = only(whereMethods(inner, setParameters, () => builder));
    brackets.whereFactory(builder as WhereExpressionBuilder);
    return new Bracketed(isTypeormObject(brackets, 'NotBrackets'), inner);
  };
  const add = (method: Clause['method']) => (given: Clause['condition'], values?: Parameters) => {
    const isBrackets = isTypeormObject(given, 'Brackets', 'NotBrackets');
    const condition = isBrackets ? bracketed(given as Brackets) : (snapshot(given) as Clause['condition']);
    if (method === 'where') clauses.length = 0;
    clauses.push({ method, condition });
    setParameters(values);
    return self();
  };
  return { where: add('where'), andWhere: add('andWhere'), orWhere: add('orWhere') };
}

/** The run-time side of `Query`. `open` notes that the query awaits an ending, which marks it as used. */
export function queryFor(
  entity: EntityMetadata,
  alias: string,
  entityOf: (target: unknown, place: Place) => EntityMetadata,
  endings: Endings<BuiltQuery>,
  open: () => { used: boolean },
): object {
  const joins: Join[] = [];
  const clauses: Clause[] = [];
  let parameters: Parameters = {};
  let withDeleted = false;
  let unended: { used: boolean } | undefined = open();

  const setParameters = (values: Parameters = {}): object => {
    unended ??= open();
    parameters = { ...parameters, ...(snapshot(values) as Parameters) };
    return query;
  };
  const joining = (method: Join['method']): Method =>
    function join(given: unknown, name: string, condition?: string, values?: Parameters) {
      const isRelation = typeof given === 'string' && given.includes('.');
      const target = isRelation ? given : entityOf(given, callerPlace(join));
      joins.push({ method, target, alias: name, condition, withDeleted });
      return setParameters(values);
    };
  const ending = (end: Endings<BuiltQuery>[string]): Method =>
    function verb(...rest) {
      if (unended) unended.used = true;
      unended = undefined;
      const written = { entity, alias, joins: [...joins], clauses: [...clauses], parameters, withDeleted };
      return end({ form: 'query', ...written, place: callerPlace(verb) }, ...rest);
    };

  const query: object = only({
    ...Object.fromEntries(Object.entries(endings).map(([name, end]) => [name, ending(end)])),
    ...whereMethods(clauses, setParameters, () => query),
    innerJoin: joining('innerJoin'),
    leftJoin: joining('leftJoin'),
    setParameters,
    setParameter: (name: string, value: unknown) => setParameters({ [name]: value }),
    withDeleted: () => {
      withDeleted = true;
      return setParameters();
    },
  });
  return query;
}
