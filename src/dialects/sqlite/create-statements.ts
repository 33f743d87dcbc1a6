import type { CheckDescription } from '../description';
import { firstList, pieces, splitAt, unquote, wordsIn } from '../sql-text';

// SQLite keeps checks, collations and expressions only as the text of its CREATE statements.

const TABLE_CONSTRAINT = /^(CONSTRAINT|PRIMARY|UNIQUE|CHECK|FOREIGN)$/i;

function inside(bracketed: string | undefined): string | undefined {
  return bracketed?.slice(1, -1);
}

function after(keyword: string, words: readonly string[]): string | undefined {
  return words.find((_, at) => words[at - 1]?.toUpperCase() === keyword);
}

export interface TableText {
  readonly checks: readonly CheckDescription[];
  readonly columns: ReadonlyMap<string, { readonly collation?: string; readonly generatedAs?: string }>;
}

export function readCreateTable(statement: string): TableText {
  const definitions = splitAt(',', firstList(statement)).map(pieces);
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

export interface IndexText {
  /** Its list of keys, as written. */
  readonly keys: string;
  /** Each key, without its direction. */
  readonly parts: readonly string[];
  /** Every name in the list. */
  readonly names: readonly string[];
  readonly where?: string;
}

export function readCreateIndex(statement: string): IndexText {
  const keys = firstList(statement);
  return {
    keys,
    parts: splitAt(',', keys).map((part) => part.replace(/\s+(ASC|DESC)$/i, '')),
    names: wordsIn(keys),
    where: splitAt('WHERE', statement)[1],
  };
}
