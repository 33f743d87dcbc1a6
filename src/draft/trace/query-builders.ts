import type { ObjectLiteral, QueryBuilder } from 'typeorm';
import { constant, operator, UNKNOWN, type BuilderCall, type DraftTerm } from '../path';
import { apply, perform, type Invocation } from './frame';
import { isInstrumented } from './instrument';
import { change, read, READINGS } from './results';
import type { Assignment, Trace } from './trace';
import { isObject, termOf, traced, Traced, wholeTermOf } from './traced';
import { assignmentBySql, assignmentsIn, noteSaved } from './writes';

type Builder = QueryBuilder<ObjectLiteral>;

const chains = new WeakMap<object, BuilderCall[]>();
/** What `set` or `values` has given a QueryBuilder that writes. */
const pendingValues = new WeakMap<object, Traced>();

export function isBuilder(value: unknown): value is Builder {
  return isObject(value) && 'expressionMap' in value && 'getQueryAndParameters' in value;
}

/** Stands in for a function that TypeORM hands a QueryBuilder. `term` then says what the function did. */
function watched(callback: Traced): { callback: Traced; term: () => DraftTerm } {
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

const bracketed = new WeakMap<object, () => DraftTerm>();

export function constructBrackets(target: unknown, [factory]: readonly Traced[]): Traced | undefined {
  const name = typeof target === 'function' ? target.name : '';
  if (!/^(Not)?Brackets$/.test(name) || typeof factory?.value !== 'function' || isInstrumented(target))
    return undefined;
  const { callback, term } = watched(factory);
  const brackets = Reflect.construct(target as Function, [callback.value]) as object;
  bracketed.set(brackets, () => operator(name, term()));
  return traced(brackets);
}

/** `set` takes a function for a value that is SQL, as in `() => 'stock + :quantity'`. */
function withSqlRead(assignment: Assignment, builder: Builder, calls: readonly BuilderCall[]): Assignment[] {
  const { column, value } = assignment;
  if (typeof value.value !== 'function') return [assignment];
  const parameters = new Map(
    calls.flatMap(({ method, args: [first, second] }): (readonly [unknown, DraftTerm])[] =>
      method === 'setParameter' && first?.kind === 'constant' && second
        ? [[first.value, second]]
        : [first, second].flatMap((arg) => (arg?.kind === 'object' ? arg.entries : [])),
    ),
  );
  const sql = apply(value.value, undefined, []);
  // An amount that a template has put into the SQL is read as one more parameter.
  const written = termOf(sql);
  const [text, inlined] = written.kind === 'text' ? written.parts : [written];
  if (inlined) parameters.set('inlined', inlined);
  return assignmentBySql(
    column,
    `${text?.kind === 'constant' ? String(text.value) : ''}${inlined ? ':inlined' : ''}`,
    (name) => {
      const term = parameters.get(name);
      return term && new Traced(builder.getParameters()[name], { term });
    },
  );
}

/** They say nothing of which rows a query is about. */
const UNRECORDED =
  /^(cache|comment|setLock|setOnLocked|maxExecutionTime|useIndex|useTransaction|clone|update|delete|softDelete|restore|returning|insert|into)$/;

export function callBuilder(trace: Trace, call: Invocation, builder: Builder): Traced | undefined {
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
      return change(
        call,
        asked,
        assignmentsIn(entity, values).flatMap((each) => withSqlRead(each, builder, calls)),
      );
    return undefined;
  }
  const watchers = args.map((arg) =>
    typeof arg.value === 'function' && !arg.value.prototype ? watched(arg) : undefined,
  );
  const result = perform({ ...call, args: args.map((arg, at) => watchers[at]?.callback ?? arg) });
  if (!isBuilder(result.value) || name === 'subQuery' || name === 'createQueryBuilder') return result;
  const termAt = (arg: Traced, at: number): DraftTerm => {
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
