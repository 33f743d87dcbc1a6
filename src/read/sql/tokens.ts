import type { Notation } from '../../dialects/grammar';
import { grammarOf, type SqlDialect } from '../../dialects/portable';
import { LIMITS } from '../../model/limits';
import { memo } from '../../model/memo';
import { mistake } from '../typing/errors';
import { QUOTES } from './quotes';

/** `text` is a string's or a quoted name's content, a parameter's name, and otherwise what was written. */
export interface Token {
  readonly kind: 'string' | 'quoted' | 'parameter' | 'number' | 'word' | 'symbol';
  readonly text: string;
}

const COMMENTS: Readonly<Record<Notation['comments'], string>> = {
  standard: String.raw`--[^\n]*|/\*[^]*?\*/`,
  hash: String.raw`(?:#|--(?!\S))[^\n]*|/\*[^]*?\*/`,
  nested: String.raw`--[^\n]*|(?<nested>/\*)`,
};
const PARAMETER = String.raw`:(?:\.\.\.)?(?<parameter>[\p{L}\p{N}_]+(?:\.[\p{L}\p{N}_]+)*)`;
const NUMBER = String.raw`(?<number>0x[\da-f]+|(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)`;
const WORD = String.raw`(?<word>[\p{L}_][\p{L}\p{M}\p{N}_$]*)`;
const SYMBOL = String.raw`(?<symbol>::|<=>|=>|<>|<<|>>|[<>!=]=|\|\||&&|!?~~?\*?|[-#]>>?|@>|<@|@@|\?[|&]|\S)`;
/** `N` and the character sets that leave a string's text as it is. */
const INTRODUCER = /^(n|_utf8(mb[34])?|_latin1|_ascii)$/i;

const lexerOf = memo(({ comments, quotes }: Notation): RegExp => {
  const quoted = quotes.map((style, at) => `(?<quote${at}>${QUOTES[style].pattern})`);
  return new RegExp([COMMENTS[comments], ...quoted, PARAMETER, NUMBER, WORD, SYMBOL].join('|'), 'giu');
});

/** Where a comment ends that may have others inside it. `start` is just after its opening. */
function endOfComment(sql: string, start: number): number {
  let depth = 1;
  for (const { 0: mark, index } of sql.slice(start).matchAll(/\/\*|\*\//g)) {
    depth += mark === '/*' ? 1 : -1;
    if (depth === 0) return start + index + mark.length;
  }
  throw mistake('A comment is never closed', 'End it with */.');
}

/** Beside a dot, or after FROM, JOIN or AS, only a name makes sense. */
function isPlaceOfName({ 0: written, index, input }: RegExpExecArray, previous: Token | undefined): boolean {
  if (input[index + written.length] === '.') return true;
  return previous?.kind !== 'string' && /^(\.|from|join|as)$/i.test(previous?.text ?? '');
}

function symbolToken(symbol: string): Token {
  if (`'"\``.includes(symbol))
    throw mistake(
      `The quote ${symbol} is never closed`,
      `Inside quotes, write it twice: ${symbol}${symbol}.`,
    );
  if ('‘’“”'.includes(symbol)) throw mistake(`${symbol} is a typographic quote`, `Write ' around a string.`);
  return { kind: 'symbol', text: symbol };
}

/** Undefined for a comment. */
function tokenOf(
  match: RegExpExecArray,
  previous: Token | undefined,
  { quotes }: Notation,
): Token | undefined {
  const { groups = {} } = match;
  const { word, number, parameter, symbol } = groups;
  if (word !== undefined) return { kind: 'word', text: word };
  if (number !== undefined) return { kind: 'number', text: number };
  if (parameter !== undefined) return { kind: 'parameter', text: parameter };
  if (symbol !== undefined) return symbolToken(symbol);
  const style = quotes.find((_, at) => groups[`quote${at}`] !== undefined);
  if (style === undefined) return undefined;
  const { kind, content } = QUOTES[style];
  const text = content(match[0]);
  if (kind !== 'string or name') return { kind, text };
  return { kind: isPlaceOfName(match, previous) ? 'quoted' : 'string', text };
}

/** The one string that two neighbouring tokens make, if they do. */
function joined(previous: Token | undefined, token: Token, { joinsStrings }: Notation): Token | undefined {
  if (token.kind !== 'string') return undefined;
  if (previous?.kind === 'word' && INTRODUCER.test(previous.text)) return token;
  return joinsStrings && previous?.kind === 'string'
    ? { ...token, text: previous.text + token.text }
    : undefined;
}

/** Splits SQL as the dialect does, without its spaces and comments. */
export function tokenize(sql: string, dialect: SqlDialect | undefined): Token[] {
  const { notation } = grammarOf(dialect);
  const lexer = lexerOf(notation);
  const tokens: Token[] = [];
  lexer.lastIndex = 0;
  for (let match = lexer.exec(sql); match; match = lexer.exec(sql)) {
    if (match.groups?.nested) lexer.lastIndex = endOfComment(sql, lexer.lastIndex);
    const token = tokenOf(match, tokens.at(-1), notation);
    if (!token) continue;
    const whole = joined(tokens.at(-1), token, notation);
    if (whole) tokens.pop();
    if (tokens.push(whole ?? token) > LIMITS.sqlTokens)
      throw mistake(
        `The SQL has more than ${LIMITS.sqlTokens.toLocaleString('en')} words, values and signs, which is the limit`,
      );
  }
  return tokens;
}
