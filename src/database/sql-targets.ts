/** A part of a statement that says which table it writes to. */
export interface WriteClause {
  /** In lower case. The target is among them, with its schema and alias. */
  readonly names: readonly string[];
  /** It can change or delete rows, and so follow foreign keys. */
  readonly changesRows: boolean;
}

const COMMENT_OR_TEXT = /'(?:[^'\\]|\\[^])*'|--.*|#.*|\/\*(?!M?!)[^]*?\*\//g;
const TOKEN = /`((?:[^`]|``)+)`|"((?:[^"]|"")+)"|[\p{L}\p{N}_$]+|[();.,=@]/gu;

/** The words at which each verb's list of tables ends. */
const ENDS = new Map([
  ['insert', ['(', 'values', 'value', 'select', 'set', 'default', 'with']],
  ['replace', ['(', 'values', 'value', 'select', 'set']],
  ['update', ['set']],
  ['delete', ['where', 'order', 'returning']],
  ['merge', ['using']],
  ['truncate', ['(']],
  ['load', ['(', 'fields', 'set']],
  ['copy', ['(', 'from', 'to']],
]);

/** As in `ON DUPLICATE KEY UPDATE`, `ON DELETE`, `NEW.copy` and `SELECT copy`, which name no target. */
const BEFORE_NO_VERB = ['key', 'on', '.', ',', 'select'];
/** After these, a word is no keyword that ends a list: `INTO value`, `@order`, `USE INDEX FOR ORDER BY`. */
const BEFORE_NO_END = ['into', '.', '@', 'for'];
const BETWEEN_TABLES = [',', 'join', 'straight_join', 'from', 'using'];

interface Token {
  readonly text: string;
  readonly quoted: boolean;
}

function tokensOf(sql: string): Token[] {
  return [...sql.toLowerCase().matchAll(TOKEN)].map(([word, backticked, doubled]) => {
    const name = backticked?.replaceAll('``', '`') ?? doubled?.replaceAll('""', '"');
    return { text: name ?? word, quoted: name !== undefined };
  });
}

function isAny(token: Token | undefined, words: readonly string[]): boolean {
  return token !== undefined && !token.quoted && words.includes(token.text);
}

export function withoutCommentsAndText(sql: string): string {
  return sql.replace(COMMENT_OR_TEXT, ' ');
}

/** Every word and quoted name, in lower case. */
export function namesIn(sql: string): Set<string> {
  return new Set(tokensOf(sql).map(({ text }) => text));
}

/** Whether the SQL has this word other than as a quoted or qualified name. */
export function hasKeyword(sql: string, word: string): boolean {
  return tokensOf(sql).some(
    ({ text, quoted }, at, all) => text === word && !quoted && all[at - 1]?.text !== '.',
  );
}

/** A token outside parentheses. An opening one holds all that is inside it. */
interface Item extends Token {
  readonly inside: Token[];
}

/** The items from `start` up to one of `ends`, or to the end of the statement or of the enclosing parentheses. */
function itemsUntil(
  tokens: readonly Token[],
  start: number,
  ends: readonly string[],
): { items: Item[]; end: number } {
  const items: Item[] = [];
  let [end, depth] = [start, 0];
  for (let token = tokens[end]; token && !isAny(token, [';']); token = tokens[++end]) {
    const isEnd = isAny(token, [')']) || (isAny(token, ends) && !isAny(tokens[end - 1], BEFORE_NO_END));
    if (depth === 0 && isEnd) break;
    if (depth === 0) items.push({ ...token, inside: [] });
    else items.at(-1)?.inside.push(token);
    depth += Number(isAny(token, ['('])) - Number(isAny(token, [')']));
  }
  return { items, end };
}

function splitAt(separators: readonly string[], items: readonly Item[]): Item[][] {
  const parts: Item[][] = [[]];
  for (const item of items) {
    if (isAny(item, separators)) parts.push([]);
    else parts.at(-1)?.push(item);
  }
  return parts;
}

/** For each table in a list, the names of it and of its alias. Join conditions and subqueries only read. */
function tablesIn(items: readonly Item[]): string[][] {
  return splitAt(BETWEEN_TABLES, items).map((table) =>
    (splitAt(['on'], table)[0] ?? [])
      .flatMap((item) => [item, ...(isAny(item.inside[0], ['select']) ? [] : item.inside)])
      .map(({ text }) => text),
  );
}

/** Of joined tables, those that the aliases stand for. If one is missing or stands for none, it could be any. */
function chosenBy(aliases: readonly (string | undefined)[], tables: readonly string[][]): string[] {
  const chosen = aliases.map((alias) =>
    tables.filter((names) => alias !== undefined && names.includes(alias)),
  );
  return chosen.some(({ length }) => length === 0) ? tables.flat() : chosen.flat(2);
}

/** The `t` of `t.column = 1`. */
function qualifierOf(assignment: readonly Item[]): string | undefined {
  const [column = []] = splitAt(['='], assignment);
  return isAny(column.at(-2), ['.']) ? column.at(-3)?.text : undefined;
}

/** The names in what the verb at this place writes to. */
function targetsOf(tokens: readonly Token[], at: number, ends: readonly string[]): string[] {
  const { items, end } = itemsUntil(tokens, at + 1, ends);
  if (isAny(tokens[at], ['update'])) {
    // With no SET, it is the end of a `SELECT ... FOR UPDATE`.
    if (!isAny(tokens[end], ['set'])) return [];
    const assignments = splitAt([','], itemsUntil(tokens, end + 1, ['where', 'order']).items);
    return chosenBy(assignments.map(qualifierOf), tablesIn(items));
  }
  if (!isAny(tokens[at], ['delete'])) return tablesIn(items).flat();
  // MySQL's `DELETE a, b FROM ...` lists its targets first.
  const [listed = [], ...rest] = splitAt(['from'], items);
  if (rest.length === 0) return [];
  const aliases = splitAt([','], listed).map(
    (target) => target.findLast((item) => !isAny(item, ['.']))?.text,
  );
  return chosenBy(aliases, tablesIn(items.slice(listed.length)));
}

/** Finds them in any dialect or procedural language, without parsing. It errs towards too many names. */
export function writeClauses(sql: string): WriteClause[] {
  const tokens = tokensOf(sql);
  const changesRows = tokens.some(({ text }) => text !== 'insert' && ENDS.has(text));
  return tokens.flatMap(({ text, quoted }, at) => {
    const ends = quoted || isAny(tokens[at - 1], BEFORE_NO_VERB) ? undefined : ENDS.get(text);
    const names = ends ? targetsOf(tokens, at, ends) : [];
    return names.length > 0 ? [{ names, changesRows }] : [];
  });
}
