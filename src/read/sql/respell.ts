import { scanSync } from 'libpg-query';
import { entry } from '../../model/memo';
import type { Notation } from '../../dialects/grammar';
import { mistake, unsupported } from '../typing/errors';
import type { Token } from './tokens';

/** SQL in PostgreSQL's tokens, one a word. `$1` is the first of `parameters`. */
export interface Respelled {
  readonly words: readonly string[];
  readonly parameters: readonly string[];
}

const words = (list: string): ReadonlySet<string> => new Set(list.split(' '));

/** Words that are never a bare name. Whatever else PostgreSQL reserves, users may mean as one. */
const GRAMMAR = words(
  'all and any array as asymmetric case cast collate cross current_date current_time current_timestamp distinct ' +
    'else except false fetch for from having ilike in inner intersect into is isnull join lateral like localtime ' +
    'localtimestamp natural not notnull null on or outer select similar some symmetric then true union using ' +
    'when where with',
);
const VALUE_END = words('null true false isnull notnull');
const UNITS = words('microsecond second minute hour day week month quarter year');
const AFTER_A_NAME = /^([.,)]|!?[<>=]+|is|in|between|from|on|and|or|where|)$/;
const RESERVED = new Set(['RESERVED_KEYWORD', 'TYPE_FUNC_NAME_KEYWORD']);

const keywordKinds = new Map<string, string>();

function keywordKind(word: string): string {
  return entry(keywordKinds, word, () => scanSync(word).tokens[0]?.keywordName ?? 'NO_KEYWORD');
}

function quote(text: string, mark: string): string {
  if (text.includes('\0')) throw unsupported('A NUL character');
  return mark + text.replaceAll(mark, mark + mark) + mark;
}

/** Reads tokens by position. `at` gives a word in lower case, a symbol as it is, and otherwise the kind. */
interface Text {
  readonly at: (index: number) => string;
  readonly has: (word: string) => boolean;
}

function isGrammar(index: number, { at, has }: Text): boolean {
  const [word, next] = [at(index), at(index + 1)];
  if (at(index - 1) === '.' || next === '.') return false;
  if (GRAMMAR.has(word)) return true;
  if (word === 'order' || word === 'group') return next === 'by';
  if (word === 'left' || word === 'right' || word === 'full') return ['join', 'outer', '('].includes(next);
  if (word === 'limit' || word === 'offset')
    return ['<number>', '<parameter>', 'all'].includes(next) || (next === '-' && at(index + 3) === 'offset');
  if (word === 'asc' || word === 'desc') return has('by');
  if (word === 'end') return has('case');
  if (word === 'both' || word === 'leading' || word === 'trailing') return at(index - 2) === 'trim';
  if (word === 'to') return at(index - 1) === 'similar';
  const kind = keywordKind(word);
  return kind !== 'NO_KEYWORD' && !RESERVED.has(kind);
}

/** Where MySQL's `INTERVAL amount UNIT` that starts here has its unit. */
function unitOfInterval(index: number, { at }: Text): number | undefined {
  if (at(index + 1) === '<string>') return UNITS.has(at(index + 2)) ? index + 2 : undefined;
  let depth = 0;
  for (let end = index + 1; at(end) !== ''; end++) {
    if (depth === 0 && end > index + 1 && UNITS.has(at(end))) return end;
    if (at(end) === '(') depth++;
    else if (at(end) === ')' && depth-- === 0) break;
    else if (depth === 0 && (GRAMMAR.has(at(end)) || /^(,|[<>!=]+|interval)$/.test(at(end)))) break;
  }
  return undefined;
}

function endsOperand(index: number, { at }: Text): boolean {
  return /^(\)|<[a-z]+>|\p{L}.*)$/u.test(at(index)) && (!GRAMMAR.has(at(index)) || VALUE_END.has(at(index)));
}

function respellSymbol(index: number, { at }: Text, notation: Notation): string | string[] {
  const symbol = at(index);
  if (symbol === '$' || (symbol === '?' && !notation.hasQuestionMarkOperator))
    throw mistake(`${symbol} is no named parameter`, 'Write :name.');
  if (symbol === '(' && at(index - 1) === 'in' && at(index + 1) === ')') return ['(', 'ARRAY', '[', ']'];
  // `LIMIT a, b` is `OFFSET a LIMIT b`.
  if (symbol === ',' && at(index - 2) === 'limit') return 'LIMIT';
  return symbol === '==' ? '=' : (notation.synonyms[symbol] ?? symbol);
}

function respellWord(written: string, index: number, text: Text): string | string[] {
  const { at } = text;
  const word = at(index);
  if (/^current_(date|timestamp)$/.test(word) && at(index + 2) === ')' && at(index + 1) === '(')
    return word === 'current_date' ? 'curdate' : 'now';
  // SQLite's `a NOT NULL`.
  if (word === 'not' && at(index + 1) === 'null' && endsOperand(index - 1, text)) return [];
  if (word === 'null' && at(index - 1) === 'not' && endsOperand(index - 2, text)) return 'NOTNULL';
  if (
    word === 'mod' &&
    endsOperand(index - 1, text) &&
    at(index - 1) !== 'between' &&
    !AFTER_A_NAME.test(at(index + 1))
  )
    return '%';
  if (word === 'limit' && at(index + 2) === ',' && isGrammar(index, text)) return 'OFFSET';
  if (at(index - 2) === 'timestampdiff' && UNITS.has(word)) return `'${word}'`;
  // Quoting a name keeps its letter case.
  return isGrammar(index, text) ? written : quote(written, '"');
}

/** Writes what the three dialects and TypeORM allow in the one way that PostgreSQL's parser takes. */
export function respell(tokens: readonly Token[], notation: Notation): Respelled {
  const keys = tokens.map(({ kind, text }) =>
    kind === 'word' || kind === 'symbol' ? text.toLowerCase() : `<${kind}>`,
  );
  const present = new Set(keys);
  const text: Text = { at: (index) => keys[index] ?? '', has: (word) => present.has(word) };
  const parameters: string[] = [];
  const units = new Set<number>();

  const parts = tokens.flatMap((token, index) => {
    switch (token.kind) {
      case 'number':
        return token.text;
      case 'string':
        return quote(token.text, "'");
      case 'quoted':
        return quote(token.text, '"');
      case 'parameter':
        return `$${parameters.push(token.text)}`;
      case 'symbol':
        return respellSymbol(index, text, notation);
      case 'word': {
        if (units.has(index)) return [',', `'${token.text}'`, ')'];
        const unit = text.at(index) === 'interval' ? unitOfInterval(index, text) : undefined;
        if (unit === undefined) return respellWord(token.text, index, text);
        units.add(unit);
        return ['"interval"', '('];
      }
    }
  });
  return { words: parts, parameters };
}
