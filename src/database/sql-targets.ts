/** A part of a statement that says which table it writes to. */
export interface WriteClause {
  /** In lower case. The target is among them, with any aliases and joined tables. */
  readonly names: readonly string[];
  /** It can change or delete rows, and so follow foreign keys. */
  readonly changesRows: boolean;
}

const COMMENT_OR_TEXT = /'(?:[^'\\]|\\[^])*'|--.*|#.*|\/\*(?!M?!)[^]*?\*\//g;
const TOKEN = /`((?:[^`]|``)+)`|"((?:[^"]|"")+)"|[\p{L}\p{N}_$]+|[(;.]/gu;

/** The words at which each verb's list of targets ends. */
const ENDS = new Map([
  ['insert', ['(', 'values', 'value', 'select', 'set', 'default', 'with']],
  ['replace', ['(', 'values', 'value', 'select', 'set']],
  ['update', ['set']],
  ['delete', ['where', 'returning']],
  ['merge', ['using']],
  ['truncate', ['(']],
  ['load', ['(', 'fields', 'set']],
  ['copy', ['(', 'from', 'to']],
]);

/** As in `FOR UPDATE`, `ON DUPLICATE KEY UPDATE`, `ON DELETE` and `NEW.copy`, which name no target. */
const BEFORE_NO_VERB = new Set(['for', 'key', 'on', '.']);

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

/** Finds them in any dialect or procedural language, without parsing. It errs towards too many names. */
export function writeClauses(sql: string): WriteClause[] {
  const tokens = tokensOf(sql);
  const changesRows = tokens.some(({ text }) => text !== 'insert' && ENDS.has(text));
  const clauses: WriteClause[] = [];
  let open: { readonly ends: readonly string[]; readonly names: string[] } | undefined;
  for (const [at, { text, quoted }] of tokens.entries()) {
    const ends = quoted || BEFORE_NO_VERB.has(tokens[at - 1]?.text ?? '') ? undefined : ENDS.get(text);
    if (ends) {
      open = { ends, names: [] };
      clauses.push({ names: open.names, changesRows });
    } else if (!quoted && (text === ';' || open?.ends.includes(text))) open = undefined;
    else open?.names.push(text);
  }
  return clauses.filter(({ names }) => names.length > 0);
}
