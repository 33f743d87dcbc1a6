import { EventEmitter } from 'node:events';
import { Readable } from 'node:stream';
import { cannotRollBack, type RawMethods, type RawRoute } from '../../isolation';

type Callback = (error: unknown, rows?: unknown, fields?: unknown) => void;
type Answer = readonly [rows: unknown, fields: unknown];
type Method = 'query' | 'execute';
type Connection = Record<Method, (options: object, values: unknown, callback: Callback) => unknown>;

/** The options of a query. A pool passes a query object instead, which has them too and emits the events. */
interface QueryOptions {
  readonly sql: string;
  readonly values?: unknown;
  /** Where a query object of `mysql2` has its callback. */
  readonly onResult?: Callback;
  /** The same for `mysql`. */
  readonly _callback?: Callback;
}

function optionsOf(given: QueryOptions): object {
  if (!(given instanceof EventEmitter)) return given;
  const { namedPlaceholders, timeout, nestTables, typeCast } = given as unknown as Record<string, unknown>;
  const copied = Object.entries({ namedPlaceholders, timeout, nestTables, typeCast });
  return {
    ...(Reflect.get(given, '_queryOptions') as object | undefined),
    ...Object.fromEntries(copied.filter(([, value]) => value !== undefined)),
  };
}

const rowsOf = (rows: unknown): unknown[] => (Array.isArray(rows) ? rows : [rows]);

/** Runs the query to its end in its turn, and only then gives the callback, the events or the stream their rows. */
function routeQuery(
  route: RawRoute,
  method: Method,
  first: string | QueryOptions,
  rest: unknown[],
): EventEmitter {
  const given = typeof first === 'string' ? { sql: first } : first;
  const values = (typeof rest[0] === 'function' ? undefined : rest[0]) ?? given.values;
  const send = (connection: object, sql: string): Promise<Answer> =>
    new Promise((resolve, reject) => {
      (connection as Connection)[method]({ ...optionsOf(given), sql }, values, (error, rows, fields) =>
        error ? reject(error) : resolve([rows, fields]),
      );
    });
  const answer = route
    .query(given.sql, values, send)
    .then((result) => (result ?? [{ affectedRows: 0 }, undefined]) as Answer);

  const events = given instanceof EventEmitter ? given : new EventEmitter();
  const callback = (rest.find((each) => typeof each === 'function') ?? given.onResult ?? given._callback) as
    | Callback
    | undefined;
  const report = (error: unknown, [rows, fields]: Answer = [undefined, undefined]): void => {
    if (callback) callback(error, rows, fields);
    else if (error) events.emit('error', error);
    else {
      events.emit('fields', fields);
      for (const row of rowsOf(rows)) events.emit('result', row, 0);
    }
    events.emit('end');
  };
  // Outside the promise, so that what a listener throws is an uncaught exception, as with the driver.
  answer.then(
    (result) => queueMicrotask(() => report(null, result)),
    (error: unknown) => queueMicrotask(() => report(error)),
  );
  if (given instanceof EventEmitter) return events;
  const stream = (): Readable => {
    const rows = new Readable({ objectMode: true, read() {} });
    events.on('result', (row) => rows.push(row)).on('error', (error: Error) => rows.destroy(error));
    events.on('end', () => rows.push(null));
    return rows;
  };
  return Object.assign(events, { stream });
}

export function rawMethods(route: RawRoute): RawMethods {
  return {
    query: (first: string | QueryOptions, ...rest: unknown[]) => routeQuery(route, 'query', first, rest),
    execute: (first: string | QueryOptions, ...rest: unknown[]) => routeQuery(route, 'execute', first, rest),
    prepare() {
      throw cannotRollBack("A statement from the driver's `prepare` would run unchecked");
    },
  };
}
