import type { EventEmitter } from 'node:events';
import { cannotRollBack, type RawMethods, type RawRoute } from '../../isolation';

type Callback = (error: unknown, result?: unknown) => void;

/** What `pg` takes as a query. One with `submit` is a cursor, a stream or a COPY, which drives the protocol itself. */
interface QueryConfig {
  readonly text?: string;
  readonly values?: unknown;
  readonly callback?: Callback;
  /** The cursor of a `pg-query-stream`. */
  readonly cursor?: QueryConfig;
  readonly submit?: unknown;
  handleError?(error: unknown, connection: unknown): void;
}

interface Client extends EventEmitter {
  readonly connection: unknown;
  query(config: QueryConfig, values?: unknown): Promise<unknown>;
}

/** Holds the connection until the object has finished with it. */
function submit(client: Client, query: QueryConfig, callback: unknown): Promise<unknown> {
  return new Promise((resolve, reject) => {
    let failure: { readonly error: unknown } | undefined;
    const handleError = query.handleError?.bind(query);
    query.handleError = (error, connection) => {
      failure = { error };
      handleError?.(error, connection);
    };
    const done = (): void => {
      client.off('drain', done).off('end', done);
      if (failure) reject(failure.error);
      else resolve(query);
    };
    client.on('drain', done).on('end', done);
    void client.query(query, callback);
  });
}

function routeSubmittable(route: RawRoute, query: QueryConfig, callback: unknown): void {
  const { text, values } = query.cursor ?? query;
  if (text === undefined) throw cannotRollBack('The SQL of this query object cannot be read');
  let submitted = false;
  const fail = (error: unknown): void => {
    // A cursor's error handler expects a connection only once it has been given one.
    if (!submitted) query.handleError?.(error, (route.target() as Client).connection);
  };
  const send = async (client: object): Promise<unknown> => {
    if (submitted) throw new Error('A cursor, a stream or a COPY cannot be repeated.');
    submitted = true;
    return submit(client as Client, query, callback);
  };
  route.query(text, values, send).then(() => fail(cannotRollBack('A query object ends a transaction')), fail);
}

export function rawMethods(route: RawRoute): RawMethods {
  return {
    query(given: string | QueryConfig, ...rest: unknown[]) {
      const config = typeof given === 'string' ? { text: given } : given;
      const callback = (rest.find((each) => typeof each === 'function') ?? config.callback) as
        | Callback
        | undefined;
      if (config.submit) {
        routeSubmittable(route, config, callback);
        return config;
      }
      const values = (typeof rest[0] === 'function' ? undefined : rest[0]) ?? config.values;
      // Template tags give `text` and `name` as getters of a class, which a spread would lose.
      const plain = Object.create(config, { callback: { value: undefined } }) as QueryConfig;
      const result = route
        .query(config.text ?? '', values, (client) => (client as Client).query(plain, values))
        .then((answer) => answer ?? { command: '', rowCount: null, rows: [], fields: [] });
      if (!callback) return result;
      // Outside the promise, so that what the callback throws is an uncaught exception, as with the driver.
      result.then(
        (answer) => queueMicrotask(() => callback(null, answer)),
        (error: unknown) => queueMicrotask(() => callback(error)),
      );
      return undefined;
    },
  };
}
