import type { CheckDescription } from '../description';

// SQLite keeps checks, collations and expressions only as the text of its CREATE statements. These functions
// find those pieces by brackets and keywords; the conditions inside go to the SQL reader.

const TOKEN =
  /--.*|\/\*[^]*?\*\/|'(?:[^']|'')*'|"(?:[^"]|"")*"|`(?:[^`]|``)*`|\[[^\]]*\]|[\p{L}\p{N}_$]+|\S/gu;
const TABLE_CONSTRAINT = /^(CONSTRAINT|PRIMARY|UNIQUE|CHECK|FOREIGN)$/i;

/** The tokens of some SQL, with everything between a pair of brackets as one. */
function pieces(sql: string): string[] {
  const found: string[] = [];
  let depth = 0;
  let start = 0;
  for (const { 0: token, index } of sql.matchAll(TOKEN)) {
    if (depth === 0) start = index;
    depth += Number(token === '(') - Number(token === ')');
    if (depth === 0 && !/^(--|\/\*)/.test(token)) found.push(sql.slice(start, index + token.length));
  }
  return found;
}

function unquote(name: string): string {
  const quote = name.charAt(0);
  return /["'`[]/.test(quote) ? name.slice(1, -1).replaceAll(quote + quote, quote) : name;
}

function inside(bracketed: string | undefined): string | undefined {
  return bracketed?.slice(1, -1);
}

function after(keyword: string, words: readonly string[]): string | undefined {
  return words.find((_, at) => words[at - 1]?.toUpperCase() === keyword);
}

function listIn(statement: string): string {
  return inside(pieces(statement).find((piece) => piece.startsWith('('))) ?? '';
}

export interface TableText {
  readonly checks: readonly CheckDescription[];
  readonly columns: ReadonlyMap<string, { readonly collation?: string; readonly generatedAs?: string }>;
}

export function readCreateTable(statement: string): TableText {
  const definitions: string[][] = [[]];
  for (const piece of pieces(listIn(statement))) {
    if (piece === ',') definitions.push([]);
    else definitions.at(-1)?.push(piece);
  }
  const checks = definitions.flatMap((words) =>
    words.flatMap((word, at) => {
      if (word.toUpperCase() !== 'CHECK') return [];
      const named = words[at - 2]?.toUpperCase() === 'CONSTRAINT';
      return { name: named ? unquote(words[at - 1] ?? '') : '', sql: inside(words[at + 1])?.trim() ?? '' };
    }),
  );
  const columns = definitions
    .filter(([first = '']) => !TABLE_CONSTRAINT.test(first))
    .map(([name = '', ...words]) => {
      const collation = unquote(after('COLLATE', words) ?? 'BINARY');
      return [unquote(name), { collation, generatedAs: inside(after('AS', words)) }] as const;
    });
  return { checks, columns: new Map(columns) };
}

/** An index's list of keys, every name in that list, and its condition. */
export function readCreateIndex(statement: string): { keys: string; names: string[]; where?: string } {
  const words = pieces(statement);
  const keys = listIn(statement);
  const at = words.findIndex((word) => word.toUpperCase() === 'WHERE');
  const rest = statement.slice(statement.indexOf(`(${keys})`) + keys.length + 2);
  return {
    keys,
    names: (keys.match(TOKEN) ?? []).map(unquote),
    where: at < 0 ? undefined : rest.replace(/^[^]*?\bWHERE\b/i, '').trim(),
  };
}
