import { cannotRollBack, type RawMethods, type RawRoute } from '../../isolation';

/** The methods of better-sqlite3, sqlite3 and sql.js whose first argument is SQL. */
const TAKE_SQL = ['prepare', 'exec', 'run', 'all', 'get', 'each', 'map', 'iterateStatements'];

/** These drivers answer at once, or keep their own order, so their SQL is checked and sent without waiting its turn. */
export function rawMethods(route: RawRoute): RawMethods {
  const forward =
    (name: string, sqlOf: (first: unknown) => string) =>
    (...values: unknown[]): unknown =>
      route.now(sqlOf(values[0]), () => {
        const database = route.target();
        return Reflect.apply(Reflect.get(database, name) as () => unknown, database, values);
      });
  return {
    ...Object.fromEntries(TAKE_SQL.map((name) => [name, forward(name, String)])),
    pragma: forward('pragma', (source) => `PRAGMA ${String(source)}`),
    // Inside a transaction, better-sqlite3 makes this a savepoint.
    transaction: forward('transaction', () => ''),
    export() {
      throw cannotRollBack('Exporting a sql.js database ends its transaction');
    },
  };
}

interface Database {
  exec(sql: string, callback?: () => void): unknown;
}

/** Begins a transaction if there is none, so that what follows is not committed, and says whether it did. */
export function isLostAtOnce(connection: object): boolean {
  const database = connection as Database;
  // sqlite3 answers only later, but keeps the order.
  if ('parallelize' in connection) {
    database.exec('BEGIN', () => undefined);
    return false;
  }
  try {
    database.exec('BEGIN');
    return true;
  } catch {
    return false;
  }
}

export function rollBackAtOnce(connection: object): void {
  (connection as Database).exec('ROLLBACK');
}
