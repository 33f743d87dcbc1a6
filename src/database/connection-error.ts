import { unescape } from 'node:querystring';
import type { DataSourceOptions } from 'typeorm';
import { InputError } from '../model/problem';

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

function describe({ url, host = 'localhost', port, database, location }: Address, type: string): string {
  const name = location ?? (typeof database === 'string' ? database : '');
  if (/sql(ite|js)/.test(type)) return name || 'in memory';
  return `at ${url?.replace(CREDENTIALS, '').replace(/\?.*/s, '') ?? `${host}${port ? `:${port}` : ''}/${name}`}`;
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
  const given = options as Address;
  const address = given.replication?.master ?? given;
  return (error) => {
    if (error instanceof InputError) throw error;
    // With several addresses to try, Node's error has a code and no message.
    const { message, code = '' } = Object(error) as { message?: string; code?: string };
    const reason = redact(message || code || String(error), address);
    const cause = `Cannot ${action} the ${options.type} database ${describe(address, options.type)}: ${reason}`;
    throw new InputError([{ cause, fix: FIXES.find(([codes]) => codes.test(code))?.[1] }]);
  };
}
