/** A word in lower case, the content of a quoted name or a text, or else what was written. */
export interface SqlToken {
  readonly kind: 'word' | 'name' | 'text' | 'symbol';
  readonly text: string;
  /** Its place in the SQL. */
  readonly start: number;
  readonly end: number;
}

/** The tokens of one statement, without its semicolon. */
export type Command = readonly SqlToken[];

/** Where a database's comments, texts and quoted names end, as the sources of regular expressions. */
export interface Lexicon {
  /** Besides block comments. */
  readonly comment: string;
  readonly nestedComments?: boolean;
  readonly text: string;
  readonly name: string;
}

const SPACE = String.raw`[ \t\n\r\f\v\ufeff]+`;
const WORD = String.raw`[A-Za-z_\x80-\uffff][\w$\x80-\uffff]*`;
const SYMBOL = String.raw`\$?\d+|:=|[^]`;
const QUOTES = /^(?:[eE]?(['"`])([^]*)\1|(\$[^$]*\$)([^]*)\3|\[([^]*)\])$/;

/** The pattern of what stands between two such marks. */
export function quotedBy(mark: string, backslashEscapes = false): string {
  return backslashEscapes
    ? String.raw`(?:${mark}[^${mark}\\]*(?:\\[^][^${mark}\\]*)*${mark})+`
    : `(?:${mark}[^${mark}]*${mark})+`;
}

function unquote(written: string): string {
  const [, mark, quoted, , inDollars, inBrackets] = QUOTES.exec(written) ?? [];
  return (mark && quoted?.replaceAll(mark + mark, mark)) ?? inDollars ?? inBrackets ?? written;
}

function endOfBlockComment(sql: string, start: number, nested: boolean | undefined): number {
  const marks = nested ? /\/\*|\*\//g : /\*\//g;
  marks.lastIndex = start;
  for (let depth = 1; depth > 0;) {
    const mark = marks.exec(sql);
    if (!mark) return sql.length;
    depth += mark[0] === '/*' ? 1 : -1;
  }
  return marks.lastIndex;
}

/** Splits any SQL at its semicolons, without parsing it. Empty statements and comments are left out. */
export function commandsOf(sql: string, { comment, nestedComments, text, name }: Lexicon): Command[] {
  const next = new RegExp(
    String.raw`${SPACE}|${comment}|(?<block>/\*)|(?<text>${text})|(?<name>${name})|(?<word>${WORD})|(?<symbol>${SYMBOL})`,
    'y',
  );
  const commands: SqlToken[][] = [[]];
  for (let match = next.exec(sql); match; match = next.exec(sql)) {
    const { groups: found = {}, index: start } = match;
    const add = (kind: SqlToken['kind'], content: string): unknown =>
      commands.at(-1)?.push({ kind, text: content, start, end: next.lastIndex });
    if (found.block) next.lastIndex = endOfBlockComment(sql, next.lastIndex, nestedComments);
    else if (found.text) add('text', unquote(found.text));
    else if (found.name) add('name', unquote(found.name));
    else if (found.word) add('word', found.word.toLowerCase());
    else if (found.symbol === ';') commands.push([]);
    else if (found.symbol) add('symbol', found.symbol);
  }
  return commands.filter((command) => command.length > 0);
}

/** The command for patterns to match: tokens between single spaces, with `"` for a name and `'` for a text. */
export function outlineOf(command: Command): string {
  return command.map(({ kind, text }) => (kind === 'name' ? '"' : kind === 'text' ? "'" : text)).join(' ');
}

/** Whether the token is this word or symbol, and not a text or a quoted name that spells it. */
export function isToken(token: SqlToken | undefined, text: string): boolean {
  return token?.text === text && (token.kind === 'word' || token.kind === 'symbol');
}
