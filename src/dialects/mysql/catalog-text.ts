// information_schema holds its text in utf8mb3, which has no room for an emoji. MariaDB puts `?` in its place. MySQL
// does so in types and plain defaults, and gives an expression as its bytes, each taken for one character.

/** A rule's SQL as the server runs it. */
export interface CatalogSql {
  readonly sql: string;
  /** Some of its characters could not be recovered. */
  readonly lossy: boolean;
}

const ESCAPES: Readonly<Record<string, string>> = { 0: '\0', n: '\n', r: '\r', Z: '\x1a' };

/** A quoted name, or a string with the character set that may introduce it. */
const QUOTED = /`[^`]*`|(?:\b_([a-z\d]+))?('(?:[^'\\]|\\[^])*')/g;

/** MariaDB writes one `?` for each of the four bytes. */
const LOST_CHARACTER = '????';

/** The content of a string, as the catalog escapes it. */
export function unescaped(text: string): string {
  return text.replace(/\\([^])/g, (_, character: string) => ESCAPES[character] ?? character);
}

/** Text that is not the bytes of UTF-8 was not encoded twice, and stays as it is. */
function fromBytes(text: string): string {
  const decoded = Buffer.from(text, 'latin1').toString();
  return Buffer.from(decoded).toString('latin1') === text ? decoded : text;
}

function withRegexpOperator(sql: string): string {
  return sql.replace(/regexp_like\((`[^`]*`),('(?:[^'\\]|\\.)*')\)/g, '($1 REGEXP $2)');
}

/** MySQL's catalog writes a string inside an expression as `_utf8mb4\'text\'`, and REGEXP as a function. */
export function mysqlExpression(stored: string): CatalogSql {
  let lossy = false;
  const sql = unescaped(stored).replace(QUOTED, (whole, charset = 'utf8', text = whole) => {
    if (String(charset).startsWith('utf8')) return fromBytes(String(text));
    // These encodings give an ASCII character its usual byte. MySQL's latin1 departs from Unicode below 0xA0.
    const isKnown = /^(?:ascii|latin\d|cp\d+)$/.test(String(charset));
    lossy ||= !isKnown || (charset === 'latin1' ? /[\x80-\x9f]/ : /[^ -~]/).test(String(text));
    return String(text);
  });
  return { sql: withRegexpOperator(sql), lossy };
}

/** The same as the first release read it. */
export function mysqlExpressionUndecoded(stored: string): string {
  return withRegexpOperator(
    stored.replace(/\\(['\\])/g, '$1').replace(/\b_(?:utf8\w*|latin1|ascii)(?=')/g, ''),
  );
}

export function mayHaveLostCharacters(stored: string): boolean {
  return stored.includes(LOST_CHARACTER);
}

/** SHOW CREATE TABLE has the characters that MariaDB's information_schema lost. */
export function mariadbExpression(stored: string, createTable: string): CatalogSql {
  if (!mayHaveLostCharacters(stored)) return { sql: stored, lossy: false };
  const pattern = stored
    .replace(/[\\^$.*+()[\]{}|]/g, '\\$&')
    .replace(/\?+/g, (marks) =>
      marks.length < LOST_CHARACTER.length ? '\\?'.repeat(marks.length) : '[?\\u{10000}-\\u{10ffff}]+',
    );
  const asStored = (sql: string): string => sql.replace(/[\u{10000}-\u{10ffff}]/gu, LOST_CHARACTER);
  const matches = createTable.match(new RegExp(pattern, 'gu')) ?? [];
  const [sql, other] = new Set(matches.filter((match) => asStored(match) === stored));
  // The same text in both may be lost in both, as it is on a connection in utf8mb3.
  return sql === undefined || other !== undefined || sql === stored
    ? { sql: stored, lossy: true }
    : { sql, lossy: false };
}
