import { hasSqlDetails, loadModule, parseSync, type SelectStmt } from 'libpg-query';
import { LIMITS } from '../../model/limits';
import type { Dialect } from '../../dialects/dialect';
import { mistake, unsupported } from '../typing/errors';
import { bracketChains } from './chains';
import { respell } from './respell';
import { tokenize, type Token } from './tokens';

export interface Parsed {
  readonly select: SelectStmt;
  /** The name of `$1`, `$2` and so on. */
  readonly parameters: readonly string[];
  /** The text in which the tree's locations count bytes. */
  readonly sql: string;
}

/** Valid in MySQL or SQLite, and a syntax error to PostgreSQL. */
const FOREIGN_SYNTAX =
  /^(div|xor|regexp|rlike|glob|match|binary|sounds|member|straight_join|index|indexed|limit|lock|separator|signed|unsigned|[a-z]+_(?:microsecond|second|minute|hour|month))$/i;
const CACHED_PARSES = 2000;

const parses = new Map<string, Parsed>();

/** Call once before reading any SQL. */
export async function loadSqlParser(): Promise<void> {
  await loadModule();
}

export const TOO_DEEP = `The condition is nested more than ${LIMITS.expressionDepth} deep, which is the limit`;

export function tooDeep(): Error {
  return mistake(TOO_DEEP);
}

function notSelect(): Error {
  return mistake('A search must be a SELECT', 'Write SELECT * FROM table WHERE condition.');
}

function checkNesting(tokens: readonly Token[]): void {
  let depth = 0;
  for (const { kind, text } of tokens) {
    if (kind !== 'symbol') continue;
    if (text === '(' && ++depth > LIMITS.expressionDepth) throw tooDeep();
    if (text === ')' && --depth < 0) throw mistake('A ) has no ( before it');
  }
  if (depth > 0) throw mistake('A ( is never closed');
}

function syntaxError(error: unknown, tokens: readonly Token[], text: string): unknown {
  if (error instanceof RangeError || /stack|memory exhausted|too deep/i.test(String(error))) return tooDeep();
  if (!hasSqlDetails(error)) return error;
  const foreign = tokens.find(({ kind, text: word }) => kind === 'word' && FOREIGN_SYNTAX.test(word));
  if (foreign) return unsupported(foreign.text.toUpperCase());
  const excerpt = text.length > 200 ? `${text.slice(0, 200)}…` : text;
  return mistake(
    `The SQL has a ${error.message.replace(/""(.*)""$/, '"$1"').replace(/^(?!syntax)/, 'syntax error: ')}: ${excerpt}`,
  );
}

function parseAnew(prefix: string, text: string, dialect: Dialect | undefined): Parsed {
  const tokens = tokenize(text, dialect);
  if (tokens.length === 0) throw mistake('The SQL is empty');
  if (tokens.slice(0, -1).some((token) => token.kind === 'symbol' && token.text === ';'))
    throw mistake('The SQL holds more than one statement');
  if (prefix === '' && !/^(select|with|\()$/i.test(tokens[0]?.text ?? '')) throw notSelect();
  checkNesting(tokens);
  const respelled = respell(dialect?.name === 'mysql' ? bracketChains(tokens) : tokens, dialect);
  const sql = prefix + respelled.sql;
  let statements;
  try {
    statements = parseSync(sql).stmts ?? [];
  } catch (error) {
    throw syntaxError(error, tokens, text);
  }
  const statement = statements[0]?.stmt;
  if (!statement || !('SelectStmt' in statement)) throw notSelect();
  return { select: statement.SelectStmt, parameters: respelled.parameters, sql };
}

/** Parses `prefix + text` as one SELECT. */
export function parse(prefix: string, text: string, dialect: Dialect | undefined): Parsed {
  const key = `${dialect?.name}:${prefix}:${text}`;
  const parsed = parses.get(key) ?? parseAnew(prefix, text, dialect);
  if (parses.size >= CACHED_PARSES) parses.clear();
  parses.set(key, parsed);
  return parsed;
}
