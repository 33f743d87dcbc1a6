import { randomBytes } from 'node:crypto';
import type { DataSourceOptions } from 'typeorm';
import type { DialectName } from '../../src/model/semantics';
import type { Scratch } from '../support/databases';
import { runAll } from './support';

/** A row trigger, such as one `AFTER INSERT ON customer`. On PostgreSQL it runs with its owner's rights, as on MySQL. */
export function triggerSql(dialect: DialectName, name: string, when: string, body: string, deferred = false) {
  if (dialect !== 'postgres') return [`CREATE TRIGGER ${name} ${when} FOR EACH ROW BEGIN ${body}; END`];
  const kind = deferred ? `CONSTRAINT TRIGGER ${name} ${when} INITIALLY DEFERRED` : `TRIGGER ${name} ${when}`;
  return [
    `CREATE FUNCTION ${name}() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER
     AS $$ BEGIN ${body}; RETURN coalesce(NEW, OLD); END $$`,
    `CREATE ${kind} FOR EACH ROW EXECUTE FUNCTION ${name}()`,
  ];
}

export function raiseSql(dialect: DialectName) {
  if (dialect === 'sqlite') return `SELECT RAISE(ABORT, 'not allowed')`;
  return dialect === 'mysql'
    ? `SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'not allowed'`
    : `RAISE 'not allowed'`;
}

export function databaseNameOf({ options }: Scratch) {
  return new URL((options as { url: string }).url).pathname.slice(1);
}

/** A role that owns nothing. It may keep a ledger, and do what `grants` lists, such as `SELECT ON customer`. */
export async function createRole(scratch: Scratch, grants: readonly string[], { ledger = true } = {}) {
  const [name, password] = [`role_${randomBytes(6).toString('hex')}`, randomBytes(9).toString('hex')];
  const isPostgres = scratch.dialect === 'postgres';
  const admin = await scratch.open({ synchronize: false });
  const forLedger = isPostgres
    ? 'CREATE ON SCHEMA public'
    : 'CREATE, SELECT, INSERT, DELETE ON typeorm_scenarios_ledger';
  await runAll(
    admin,
    isPostgres
      ? `CREATE ROLE ${name} LOGIN PASSWORD '${password}'`
      : `CREATE USER ${name} IDENTIFIED BY '${password}'`,
    ...(isPostgres ? ['REVOKE CREATE ON SCHEMA public FROM PUBLIC'] : []),
    ...[...grants, ...(ledger ? [forLedger] : [])].map((grant) => `GRANT ${grant} TO ${name}`),
  );
  const url = Object.assign(new URL((scratch.options as { url: string }).url), { username: name, password });
  // MySQL 8 sends a password over a connection without TLS only with the server's key.
  const extra = isPostgres ? {} : { allowPublicKeyRetrieval: true };
  return {
    url: url.href,
    open: (entities: DataSourceOptions['entities'], settings = {}) =>
      scratch.open({ url: url.href, entities, synchronize: false, extra, ...settings }),
    drop: () =>
      runAll(admin, ...(isPostgres ? [`DROP OWNED BY ${name}`, `DROP ROLE ${name}`] : [`DROP USER ${name}`])),
  };
}

/** What an application's role has on the shop's tables. */
export function shopGrants(dialect: DialectName, sequences = 'USAGE, SELECT') {
  const tables = ['customer', 'purchase'].map((table) => `SELECT, INSERT, UPDATE, DELETE ON ${table}`);
  return dialect === 'postgres' && sequences
    ? [...tables, `${sequences} ON ALL SEQUENCES IN SCHEMA public`]
    : tables;
}

/** Gives a `createRole` whose roles are dropped after each test of the enclosing block. */
export function useRoles(database: { readonly scratch: Scratch }) {
  const made: Awaited<ReturnType<typeof createRole>>[] = [];
  afterEach(async () => {
    for (const role of made.splice(0)) await role.drop();
  });
  return async (grants: readonly string[], options?: { ledger: boolean }) => {
    const role = await createRole(database.scratch, grants, options);
    made.push(role);
    return role;
  };
}
