import { hasSqlDetails, loadModule, parseSync, type SelectStmt } from 'libpg-query';
import { LIMITS } from '../../model/limits';
import { memo } from '../../model/memo';
import type { Grammar, Notation } from '../../dialects/grammar';
import { mistake } from '../typing/errors';
import { tooDeep } from './limits';
import { regroup } from './regroup';
import { respell } from './respell';
import { LongNames } from './long-names';
import { tokenize, type Token } from './tokens';
import { refusal } from './refusals';

export { TOO_DEEP, tooDeep } from './limits';

export interface Parsed {
  readonly select: SelectStmt;
  /** The name of `$1`, `$2` and so on. */
  readonly parameters: readonly string[];
}

/** Valid in MySQL or SQLite, and a syntax error to PostgreSQL. */
const FOREIGN_SYNTAX =
  /^(div|xor|regexp|rlike|glob|match|binary|sounds|member|straight_join|index|indexed|lock|separator|signed|unsigned|[a-z]+_(?:microsecond|second|minute|hour|month))$/i;
const CACHED_PARSES = 2000;

const parsesOf = memo((_notation: Notation) => new Map<string, Parsed>());

/** Call once before reading any SQL. */
export async function loadSqlParser(): Promise<void> {
  await loadModule();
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
  if (foreign) return refusal(foreign.text, foreign.text.toUpperCase());
  const excerpt = text.length > 200 ? `${text.slice(0, 200)}…` : text;
  return mistake(
    `The SQL has a ${error.message.replace(/""(.*)""$/, '"$1"').replace(/^(?!syntax)/, 'syntax error: ')}: ${excerpt}`,
  );
}

function parseAnew(prefix: string, text: string, grammar: Grammar): Parsed {
  const tokens = tokenize(text, { grammar });
  if (tokens.length === 0) throw mistake('The SQL is empty');
  if (tokens.slice(0, -1).some((token) => token.kind === 'symbol' && token.text === ';'))
    throw mistake('The SQL holds more than one statement');
  if (prefix === '' && !/^(select|with|\()$/i.test(tokens[0]?.text ?? '')) throw notSelect();
  checkNesting(tokens);
  const longNames = new LongNames(tokens);
  const { words, parameters } = respell(longNames.shortened, grammar.notation);
  let statements;
  try {
    statements = longNames.restore(
      parseSync(prefix + regroup(words, grammar.notation).join(' ')).stmts ?? [],
    );
  } catch (error) {
    throw syntaxError(error, tokens, text);
  }
  const statement = statements[0]?.stmt;
  if (!statement || !('SelectStmt' in statement)) throw notSelect();
  return { select: statement.SelectStmt, parameters };
}

/** Parses `prefix + text` as one SELECT. */
export function parse(prefix: string, text: string, grammar: Grammar): Parsed {
  const [parses, key] = [parsesOf(grammar.notation), `${prefix}:${text}`];
  const parsed = parses.get(key) ?? parseAnew(prefix, text, grammar);
  if (parses.size >= CACHED_PARSES) parses.clear();
  parses.set(key, parsed);
  return parsed;
}
