// Catalogs keep rules as SQL. These functions find its pieces by brackets and keywords, and leave what the pieces
// mean to the SQL reader.

const TOKEN =
  /--.*|\/\*[^]*?\*\/|'(?:[^']|'')*'|"(?:[^"]|"")*"|`(?:[^`]|``)*`|(?<!array)\[[^\]]*\]|[\p{L}\p{N}_$]+|\S/giu;

/** A token, or a pair of brackets with all that is between them. */
interface Piece {
  readonly text: string;
  readonly start: number;
}

export function locatedPieces(sql: string): Piece[] {
  const found: Piece[] = [];
  let depth = 0;
  let start = 0;
  for (const { 0: token, index } of sql.matchAll(TOKEN)) {
    if (depth === 0) start = index;
    depth += Number(token === '(' || token === '[') - Number(token === ')' || token === ']');
    if (depth === 0 && !/^(--|\/\*)/.test(token))
      found.push({ text: sql.slice(start, index + token.length), start });
  }
  return found;
}

/** The tokens of some SQL, with everything between a pair of brackets as one. */
export function pieces(sql: string): string[] {
  return locatedPieces(sql).map(({ text }) => text);
}

/** The SQL with each token replaced, at any depth of brackets. */
export function replaceTokens(sql: string, replace: (token: string) => string): string {
  return sql.replace(TOKEN, replace);
}

export function unquote(name: string): string {
  const quote = name.charAt(0);
  return /["'`[]/.test(quote) ? name.slice(1, -1).replaceAll(quote + quote, quote) : name;
}

/** Every word and quoted name in some SQL. */
export function wordsIn(sql: string): string[] {
  return (sql.match(TOKEN) ?? []).filter((token) => !token.startsWith("'")).map(unquote);
}

/** What is between the first pair of round brackets. */
export function firstList(sql: string): string {
  return (pieces(sql).find((piece) => piece.startsWith('(')) ?? '').slice(1, -1);
}

/** The SQL around each separator that is outside brackets. A separator is a sign, or a keyword in upper case. */
export function splitAt(separator: string, sql: string): string[] {
  const parts: string[] = [];
  let from = 0;
  for (const { text, start } of locatedPieces(sql)) {
    if (text.toUpperCase() !== separator) continue;
    parts.push(sql.slice(from, start).trim());
    from = start + text.length;
  }
  return [...parts, sql.slice(from).trim()];
}

/** Conditions that together say what this one does. It is left whole unless AND is plainly its last operation. */
export function conjunctsIn(sql: string): string[] {
  const found = pieces(sql);
  const [only = ''] = found;
  if (found.length === 1 && only.startsWith('(')) return conjunctsIn(only.slice(1, -1));
  if (found.some((piece) => /^(OR|XOR|\||CASE|BETWEEN|SELECT)$/i.test(piece))) return [sql];
  const parts = splitAt('AND', sql);
  return parts.length > 1 ? parts.flatMap(conjunctsIn) : [sql];
}
