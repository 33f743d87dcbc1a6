import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { entry } from '../../model/memo';
import { attempt } from './findings';
import { aliasedPaths } from './path-aliases';

// Loading the TypeScript compiler would cost every test process more than its tests do. Finding a declaration
// takes only tokens, and whatever this does not understand counts as not found.

export interface Token {
  readonly text: string;
  readonly line: number;
  /** How many brackets are open around it. A bracket is outside itself. */
  readonly depth: number;
}

export interface SourceFile {
  readonly path: string;
  readonly tokens: readonly Token[];
}

/** A class, an interface, an enum, a type alias or a constant. `at` is the position of its name. */
export interface Declared {
  readonly file: SourceFile;
  readonly keyword: string;
  readonly at: number;
}

const COMMENT = String.raw`\/\/.*|\/\*[^]*?\*\/`;
const STRING = String.raw`'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"|\x60(?:\\[^]|[^\x60\\])*\x60`;
const REGEXP = String.raw`(?<=[(,=:]\s{0,8})\/(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\n[])+\/`;
const TOKEN = new RegExp(String.raw`(${COMMENT}|\s+)|${STRING}|${REGEXP}|-?\d[\w.]*|[\p{L}\w$]+|=>|\S`, 'gu');

function tokenize(source: string): Token[] {
  const tokens: Token[] = [];
  let [line, depth] = [1, 0];
  for (const [text, skipped] of source.matchAll(TOKEN)) {
    if (/^[)\]}]$/.test(text)) depth--;
    if (skipped === undefined) tokens.push({ text, line, depth });
    if (/^[([{]$/.test(text)) depth++;
    line += text.split('\n').length - 1;
  }
  return tokens;
}

/** The file that a compiled one was made from, if its source map lies beside it. */
function originalOf(path: string): string | undefined {
  const map = attempt(() => JSON.parse(readFileSync(`${path}.map`, 'utf8')) as { sources: string[] });
  const original = map?.sources.length === 1 ? resolve(dirname(path), ...map.sources) : undefined;
  return original !== undefined && existsSync(original) ? original : undefined;
}

/** Finds declarations from the files that use them. It reads each file once. */
export class SourceFiles {
  private readonly files = new Map<string, SourceFile>();

  open(path: string): SourceFile {
    return entry(this.files, path, () => {
      const original = originalOf(path) ?? resolve(path);
      return { path: original, tokens: tokenize(attempt(() => readFileSync(original, 'utf8')) ?? '') };
    });
  }

  /**
   * What `name` stands for in the file, also through imports and re-exports. Of several declarations,
   * the last before `line` counts. A constant may share its name with a type, and is found with `isValue`.
   */
  find(
    name: string,
    file: SourceFile,
    line = Infinity,
    isValue = false,
    seen = new Set<string>(),
  ): Declared | undefined {
    const key = `${name} ${file.path}`;
    if (seen.has(key)) return undefined;
    seen.add(key);
    const { tokens } = file;
    const own = tokens.flatMap((token, at) => {
      const [keyword = '', next] = [tokens[at - 1]?.text, tokens[at + 1]?.text];
      const declares =
        /^(class|enum|interface)$/.test(keyword) || (/^(type|const)$/.test(keyword) && next === '=');
      return token.text === name && declares && isValue === (keyword === 'const')
        ? { file, keyword, at, line: token.line }
        : [];
    });
    if (own.length > 0) return own.findLast((each) => each.line <= line) ?? own[0];
    for (const { imported, from } of importsOf(name, file)) {
      const found = this.find(imported, this.open(from), Infinity, isValue, seen);
      if (found) return found;
    }
    return undefined;
  }
}

function moduleFile(specifier: string, from: string): string | undefined {
  const paths = specifier.startsWith('.')
    ? [resolve(dirname(from), specifier)]
    : aliasedPaths(specifier, from);
  return paths
    .flatMap((path) => [path.replace(/\.([cm]?)js$/, '.$1ts'), `${path}.ts`, `${path}/index.ts`, path])
    .find((each) => attempt(() => statSync(each).isFile()));
}

/** The files that the name may come from, and what it is called there. */
function importsOf(name: string, { path, tokens }: SourceFile): { imported: string; from: string }[] {
  return tokens.flatMap(({ text }, at) => {
    const specifier = text === 'from' ? stringIn(tokens[at + 1]?.text ?? '') : undefined;
    if (specifier === undefined) return [];
    const start = tokens.findLastIndex((each, index) => index < at && /^(im|ex)port$/.test(each.text));
    const clause = tokens.slice(start + 1, at).map((each) => each.text);
    const position = clause.findIndex((each, index) => each === name && clause[index + 1] !== 'as');
    const from = position >= 0 || clause.join('') === '*' ? moduleFile(specifier, path) : undefined;
    if (from === undefined) return [];
    return { imported: clause[position - 1] === 'as' ? (clause[position - 2] ?? name) : name, from };
  });
}

/** The text of a string literal that has no escapes. */
export function stringIn(token: string): string | undefined {
  return /^(['"])([^\\]*)\1$/.exec(token)?.[2];
}

/** The tokens between the bracket at `open` and the one that closes it. */
export function inside(tokens: readonly Token[], open: number): Token[] {
  const depth = tokens[open]?.depth ?? 0;
  const close = tokens.findIndex((token, at) => at > open && token.depth <= depth);
  return open < 0 || close < 0 ? [] : tokens.slice(open + 1, close);
}
