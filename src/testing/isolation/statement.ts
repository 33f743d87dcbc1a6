/** What a statement does to a transaction. `read` is certain to change nothing; `write` is all else. */
export type Statement =
  | { readonly kind: 'begin' | 'commit' | 'rollback' | 'setting' | 'script' | 'read' | 'write' }
  | { readonly kind: 'savepoint' | 'release' | 'rollback to'; readonly name: string };

/** Text, quoted names and PostgreSQL's dollar quotes, or else a comment. MySQL runs one that starts with `!`. */
const QUOTED_OR_COMMENT = /('[^']*'|"[^"]*"|`[^`]*`|\$([a-z_]\w*|)\$[^]*?\$\2\$)|--.*|\/\*(?!M?!)[^]*?\*\//gi;
const END = String.raw`[\s;]*$`;
const NOISE = String.raw`(?:\s+(?:TRANSACTION|WORK))?`;
const NAME = String.raw`\s+["\x60]?([^\s;"\x60]+)["\x60]?${END}`;

const PLAIN = [
  ['begin', String.raw`(?:BEGIN|START\s+TRANSACTION)\b(?!\s+NOT\s+ATOMIC)[^;]*${END}`],
  ['commit', `(?:COMMIT|END)${NOISE}${END}`],
  ['rollback', `(?:ROLLBACK|ABORT)${NOISE}${END}`],
  ['setting', String.raw`SET\s+TRANSACTION\b[^;]*${END}`],
  ['script', String.raw`(?:BEGIN(?!\s+NOT\s+ATOMIC)|START\s+TRANSACTION|COMMIT|END|ROLLBACK|ABORT)\b`],
] as const;

const NAMED = [
  ['savepoint', `SAVEPOINT${NAME}`],
  ['release', String.raw`RELEASE(?:\s+SAVEPOINT)?${NAME}`],
  ['rollback to', String.raw`ROLLBACK${NOISE}\s+TO(?:\s+SAVEPOINT)?${NAME}`],
] as const;

const plain = PLAIN.map(([kind, pattern]) => [kind, new RegExp(`^${pattern}`, 'i')] as const);
const named = NAMED.map(([kind, pattern]) => [kind, new RegExp(`^${pattern}`, 'i')] as const);

// A function that we do not know may write, and so may SELECT INTO and a second statement.
const MAY_WRITE = /;|\bINTO\b|\b(?!(?:COUNT|SUM|MIN|MAX|AVG|COALESCE|LOWER|UPPER|ANY|IN|DISTINCT)\()\w+"?\(/i;

// The databases refuse a commit in a script by themselves, but PostgreSQL commits what follows a rollback.
const LATER_ROLLBACK = /;\s*(?:ROLLBACK|ABORT)\b(?!(?:\s+(?:TRANSACTION|WORK))?\s+TO\b)/i;

/** Without comments and leading empty statements, and with no semicolon inside quotes. */
function bare(sql: string): string {
  return sql
    .replace(QUOTED_OR_COMMENT, (_, quoted?: string) => quoted?.replaceAll(';', ',') ?? ' ')
    .replace(/^[\s;]+/, '');
}

export function classify(sql: string): Statement {
  const text = bare(sql);
  if (LATER_ROLLBACK.test(text)) return { kind: 'script' };
  if (/^SELECT\b/i.test(text)) return { kind: MAY_WRITE.test(sql) ? 'write' : 'read' };
  for (const [kind, pattern] of named) {
    const name = pattern.exec(text)?.[1];
    if (name !== undefined) return { kind, name: name.toLowerCase() };
  }
  return { kind: plain.find(([, pattern]) => pattern.test(text))?.[0] ?? 'write' };
}
