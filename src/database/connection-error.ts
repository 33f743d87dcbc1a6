import { unescape } from 'node:querystring';
import type { DataSourceOptions } from 'typeorm';
import { InputError } from '../model/problem';
import { isEmbedded } from '../typeorm/sqlite-drivers';

interface Address {
  readonly url?: string;
  readonly host?: string;
  readonly port?: number;
  readonly database?: unknown;
  readonly location?: string;
  readonly password?: unknown;
  readonly replication?: { readonly master?: Address };
}

const FIXES: readonly (readonly [RegExp, string])[] = [
  [
    /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ETIMEDOUT)$/,
    "Start the server, or correct the data source's host and port.",
  ],
  [/^(28P01|28000|ER_(DB)?ACCESS_DENIED.*)$/, "Correct the data source's user name and password."],
  [/^(3D000|ER_BAD_DB_ERROR)$/, "Create the database, or correct the data source's name for it."],
];

/** Everything up to the last `@` may be a password, however badly it is escaped. */
const CREDENTIALS = /^(?:\w+:\/\/)?[^:]*(?::(.*))?@/s;

function addressOf(options: DataSourceOptions): Address {
  const given = options as Address;
  return given.replication?.master ?? given;
}

/** Such as "the postgres database at localhost:5432/shop", with no password. */
export function describeDatabase(options: DataSourceOptions): string {
  const { url, host = 'localhost', port, database, location } = addressOf(options);
  const name = location ?? (typeof database === 'string' ? database : '');
  const server =
    url?.replace(CREDENTIALS, '').replace(/\?.*/s, '') ?? `${host}${port ? `:${port}` : ''}/${name}`;
  return `the ${options.type} database ${isEmbedded(options) ? name || 'in memory' : `at ${server}`}`;
}

function redact(text: string, { url = '', password }: Address): string {
  const secrets = [password, CREDENTIALS.exec(url)?.[1], /[?&]password=([^&]*)/.exec(url)?.[1]]
    .filter((secret) => typeof secret === 'string')
    .filter((secret) => secret !== '')
    .flatMap((secret) => [secret, unescape(secret)]);
  return secrets.reduce((shown, secret) => shown.replaceAll(secret, '***'), text);
}

/** For `catch`: says what could not be done to which database, and why, with no password. */
export function connectionFailure(action: string, options: DataSourceOptions): (error: unknown) => never {
  return (error) => {
    if (error instanceof InputError) throw error;
    // With several addresses to try, Node's error has a code and no message.
    const { message, code = '' } = Object(error) as { message?: string; code?: string };
    const reason = redact(message || code || String(error), addressOf(options));
    const cause = `Cannot ${action} ${describeDatabase(options)}: ${reason}`;
    throw new InputError([{ cause, fix: FIXES.find(([codes]) => codes.test(code))?.[1] }]);
  };
}
