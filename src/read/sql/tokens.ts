import { LIMITS } from '../../model/limits';
import type { Dialect } from '../../dialects/dialect';
import { mistake } from '../typing/errors';

/** `text` is a string's or a quoted name's content, a parameter's name, and otherwise what was written. */
export interface Token {
  readonly kind: 'string' | 'quoted' | 'parameter' | 'number' | 'word' | 'symbol';
  readonly text: string;
}

const COMMENT = String.raw`--[^\n]*|/\*[^]*?\*/`;
const PARAMETER = String.raw`:(?:\.\.\.)?([\p{L}\p{N}_]+(?:\.[\p{L}\p{N}_]+)*)`;
const NUMBER = String.raw`(0x[\da-f]+|(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)`;
const WORD = String.raw`([\p{L}_][\p{L}\p{M}\p{N}_$]*)`;
const SYMBOL = String.raw`(::|<=>|=>|<>|<<|>>|[<>!=]=|\|\||&&|!?~~?\*?|[-#]>>?|@>|<@|@@|\?[|&]|\S)`;

const quotedBy = (mark: string): string => `(?:${mark}[^${mark}]*${mark})+`;
const escapedIn = (mark: string): string =>
  String.raw`(?:${mark}[^${mark}\\]*(?:\\[^][^${mark}\\]*)*${mark})+`;

function lexer(comment: string, quoted: readonly string[]): RegExp {
  const text = `(${[...quoted, quotedBy('`')].join('|')})`;
  return new RegExp([comment, text, PARAMETER, NUMBER, WORD, SYMBOL].join('|'), 'giu');
}

const POSTGRES = lexer(COMMENT, [quotedBy("'"), quotedBy('"')]);
const SQLITE = lexer(COMMENT, [quotedBy("'"), quotedBy('"'), String.raw`\[(?<!array\s*\[)[^[\]]+\]`]);
const MYSQL = lexer(String.raw`(?:#|--(?!\S))[^\n]*|/\*[^]*?\*/`, [escapedIn("'"), escapedIn('"')]);

const MYSQL_ESCAPES: Readonly<Record<string, string>> = {
  0: '\0',
  b: '\b',
  n: '\n',
  r: '\r',
  t: '\t',
  Z: '\x1a',
  '%': '\\%',
  _: '\\_',
};

function unquote(written: string, dialect: Dialect | undefined): string {
  const [mark, inside] = [written.charAt(0), written.slice(1, -1)];
  if (mark === '[') return inside;
  if (dialect?.name !== 'mysql' || mark === '`') return inside.replaceAll(mark + mark, mark);
  return inside.replace(
    new RegExp(String.raw`\\([^])|${mark}${mark}`, 'g'),
    (_, escaped: string = mark) => MYSQL_ESCAPES[escaped] ?? escaped,
  );
}

/** In MySQL, double quotes make a string. Beside a dot, or after FROM or JOIN, only a name makes sense. */
function isName(
  sql: string,
  { 0: written, index }: RegExpExecArray,
  previous: Token | undefined,
  dialect: Dialect | undefined,
): boolean {
  if (!written.startsWith('"')) return !written.startsWith("'");
  if (dialect?.name !== 'mysql' || sql[index + written.length] === '.') return true;
  return previous?.kind !== 'string' && /^(\.|from|join|as)$/i.test(previous?.text ?? '');
}

/** Splits SQL as the dialect does, without its spaces and comments. */
export function tokenize(sql: string, dialect: Dialect | undefined): Token[] {
  const tokens: Token[] = [];
  for (const match of sql.matchAll(
    dialect?.name === 'mysql' ? MYSQL : dialect?.name === 'postgres' ? POSTGRES : SQLITE,
  )) {
    const [, quoted, parameter, number, word, symbol] = match;
    if (word !== undefined) tokens.push({ kind: 'word', text: word });
    else if (number !== undefined) tokens.push({ kind: 'number', text: number });
    else if (parameter !== undefined) tokens.push({ kind: 'parameter', text: parameter });
    else if (quoted !== undefined) {
      const kind = isName(sql, match, tokens.at(-1), dialect) ? 'quoted' : 'string';
      tokens.push({ kind, text: unquote(quoted, dialect) });
    } else if (symbol !== undefined) {
      if (`'"\``.includes(symbol))
        throw mistake(
          `The quote ${symbol} is never closed`,
          `Inside quotes, write it twice: ${symbol}${symbol}.`,
        );
      if ('‘’“”'.includes(symbol))
        throw mistake(`${symbol} is a typographic quote`, `Write ' around a string.`);
      tokens.push({ kind: 'symbol', text: symbol });
    }
    if (tokens.length > LIMITS.sqlTokens)
      throw mistake(
        `The SQL has more than ${LIMITS.sqlTokens.toLocaleString('en')} words, values and signs, which is the limit`,
      );
  }
  return tokens;
}
