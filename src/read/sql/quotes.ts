import { hasSqlDetails, parseSync, type Node } from 'libpg-query';
import type { QuoteStyle } from '../../dialects/grammar';
import { mistake, unsupported } from '../typing/errors';

/** How to find and read a string or a quoted name. */
interface Quote {
  /** With `string or name`, only its position tells which it is. */
  readonly kind: 'string' | 'quoted' | 'string or name';
  /** The source of a regular expression that ignores letter case. */
  readonly pattern: string;
  readonly content: (written: string) => string;
}

const plain = (mark: string): string => `(?:${mark}[^${mark}]*${mark})+`;
const escaped = (mark: string): string => String.raw`(?:${mark}[^${mark}\\]*(?:\\[^][^${mark}\\]*)*${mark})+`;
const LINE_BREAK = String.raw`[ \t\f]*(?:--[^\n\r]*)?[\n\r](?:\s|--[^\n\r]*[\n\r])*`;
const continued = (part: string): string => `${part}(?:${LINE_BREAK}${part})*`;
const UESCAPE = String.raw`(?:\s*uescape\s*'[^']')?`;

const BACKSLASH_ESCAPES: Readonly<Record<string, string>> = {
  0: '\0',
  b: '\b',
  n: '\n',
  r: '\r',
  t: '\t',
  Z: '\x1a',
  '%': '\\%',
  _: '\\_',
};

function undoubled(written: string): string {
  const mark = written.charAt(0);
  return written.slice(1, -1).replaceAll(mark + mark, mark);
}

function unescaped(written: string): string {
  const mark = written.charAt(0);
  return written
    .slice(1, -1)
    .replace(
      new RegExp(String.raw`\\([^])|${mark}${mark}`, 'g'),
      (_, character: string = mark) => BACKSLASH_ESCAPES[character] ?? character,
    );
}

function parseValue(written: string): Node | undefined {
  if (written.includes('\0')) throw unsupported('A NUL character');
  try {
    const statement = parseSync(`SELECT ${written}`).stmts?.[0]?.stmt;
    const target = statement && 'SelectStmt' in statement ? statement.SelectStmt.targetList?.[0] : undefined;
    return target && 'ResTarget' in target ? target.ResTarget.val : undefined;
  } catch (error) {
    if (!hasSqlDetails(error)) throw error;
    throw mistake(`The SQL has a mistake in ${written.slice(0, 200)}: ${error.message}`);
  }
}

/** PostgreSQL's own parser decodes the forms that only it has. */
function decoded(written: string): string {
  const value = parseValue(written);
  if (value && 'A_Const' in value && value.A_Const.sval) return value.A_Const.sval.sval ?? '';
  const name = value && 'ColumnRef' in value ? value.ColumnRef.fields?.[0] : undefined;
  if (name && 'String' in name) return name.String.sval ?? '';
  throw unsupported('A bit string');
}

export const QUOTES: Readonly<Record<QuoteStyle, Quote>> = {
  "'string'": { kind: 'string', pattern: plain("'"), content: undoubled },
  "'string' continued on the next line": {
    kind: 'string',
    pattern: continued(plain("'")),
    content: (written) => (/[\n\r]/.test(written) ? decoded(written) : undoubled(written)),
  },
  "'string' with backslash escapes": { kind: 'string', pattern: escaped("'"), content: unescaped },
  '"string" with backslash escapes': { kind: 'string or name', pattern: escaped('"'), content: unescaped },
  "E'string'": {
    kind: 'string',
    pattern: `e${continued(escaped("'"))}|u&${continued(plain("'"))}${UESCAPE}|[bx]${plain("'")}`,
    content: decoded,
  },
  // The closing tag must match in letter case too, which the parser checks.
  $$string$$: {
    kind: 'string',
    pattern: String.raw`(?<tag>\$(?:[\p{L}_][\p{L}\p{N}_]*)?\$)[^]*?\k<tag>`,
    content: decoded,
  },
  '"name"': { kind: 'quoted', pattern: plain('"'), content: undoubled },
  'U&"name"': { kind: 'quoted', pattern: `u&${plain('"')}${UESCAPE}`, content: decoded },
  '`name`': { kind: 'quoted', pattern: plain('`'), content: undoubled },
  '[name]': {
    kind: 'quoted',
    pattern: String.raw`\[(?<!array\s*\[)[^[\]]+\]`,
    content: (written) => written.slice(1, -1),
  },
};
