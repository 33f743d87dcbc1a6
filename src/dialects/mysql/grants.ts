import type { QueryRunner } from 'typeorm';
import { select } from '../syntax';

/** Whether the user has a privilege on a table, on all of a database, or with neither given, on the whole server. */
export type HasPrivilege = (privilege: 'SELECT' | 'TRIGGER', database?: string, table?: string) => boolean;

const NAME = '(\\*|`(?:[^`]|``)*`|"(?:[^"]|"")*")';
const GRANT = new RegExp(`^(GRANT|REVOKE) (.+?) ON ${NAME}\\.${NAME} (?:TO|FROM) `);

function unquote(name: string): string {
  const mark = name.charAt(0);
  return name.slice(1, -1).replaceAll(mark + mark, mark);
}

/** A grant on a whole database names it by a LIKE pattern. */
function matchesPattern(name: string, pattern: string): boolean {
  const source = pattern.replace(/\\?[^]/gu, (token) => {
    if (token === '%' || token === '_') return token === '%' ? '.*' : '.';
    return `\\u{${token.codePointAt(token.startsWith('\\') ? 1 : 0)?.toString(16)}}`;
  });
  return new RegExp(`^${source}$`, 'su').test(name);
}

/** Unlike information_schema, SHOW GRANTS includes the privileges of the session's roles. */
export async function readGrants(runner: QueryRunner): Promise<HasPrivilege> {
  const lines = (await select<Record<string, string>>(runner, 'SHOW GRANTS')).flatMap((row) =>
    Object.values(row),
  );
  const grants = lines.flatMap((line) => {
    const [, verb, list = '', database = '', table = ''] = GRANT.exec(line) ?? [];
    return verb ? { revoked: verb === 'REVOKE', privileges: list.split(', '), database, table } : [];
  });
  return (privilege, database, table) => {
    const applying = grants.filter((grant) => {
      if (!grant.privileges.some((each) => each === privilege || each === 'ALL PRIVILEGES')) return false;
      if (grant.database === '*') return true;
      if (database === undefined) return grant.revoked;
      if (grant.table === '*') return matchesPattern(database, unquote(grant.database));
      return unquote(grant.database) === database && unquote(grant.table) === table;
    });
    return applying.length > 0 && !applying.some(({ revoked }) => revoked);
  };
}
