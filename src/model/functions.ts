import type { ValueType } from './domain';
import type { Result } from './evaluate/expression';
import type { Semantics } from './semantics';
import { changeCase, characters } from './text';

/** All that the reader, the evaluator, the encoder and the printer know of an SQL function. */
export interface SqlFunction {
  /** How standard SQL names it. A dialect that differs says so in its `Syntax.functions`. */
  readonly sql: string;
  /** Other names that it is read by. */
  readonly synonyms?: readonly string[];
  /** What each argument must be. A function with any number of them has a rule of its own in `read/`. */
  readonly parameters: readonly ('text' | 'integer')[] | 'variadic';
  /** `common` is the type in which its arguments would be compared, and so keeps their collation. */
  readonly returns: ValueType | 'common';
  /** It is NULL if any argument is. `evaluate` is then not called. */
  readonly propagatesNull: boolean;
  readonly evaluate: (args: readonly Result[], dialect: Semantics | undefined) => Result;
  /** How the texts that are tried as arguments must differ, for the result to change in every way that it can. */
  readonly worthVarying?: 'letter case' | 'length';
}

/** The part of an entry that is the same for every function of one text. */
function ofText(
  compute: (text: string, dialect: Semantics | undefined) => Result,
): Pick<SqlFunction, 'parameters' | 'propagatesNull' | 'evaluate'> {
  return {
    parameters: ['text'],
    propagatesNull: true,
    evaluate: ([text], dialect) => compute(text as string, dialect),
  };
}

export type FunctionName = 'lower' | 'upper' | 'length' | 'octet_length' | 'coalesce' | 'concat';

/** Plans hold digests of these names. A function that other nodes can spell, as ABS, is rewritten by `read/`. */
export const FUNCTIONS: Readonly<Record<FunctionName, SqlFunction>> = {
  lower: {
    sql: 'LOWER',
    synonyms: ['LCASE'],
    returns: 'common',
    worthVarying: 'letter case',
    ...ofText((text, dialect) => changeCase(text, 'lower', dialect)),
  },
  upper: {
    sql: 'UPPER',
    synonyms: ['UCASE'],
    returns: 'common',
    worthVarying: 'letter case',
    ...ofText((text, dialect) => changeCase(text, 'upper', dialect)),
  },
  length: {
    sql: 'LENGTH',
    synonyms: ['CHAR_LENGTH', 'CHARACTER_LENGTH'],
    returns: { kind: 'number', scale: 0 },
    worthVarying: 'length',
    ...ofText((text) => BigInt(characters(text).length)),
  },
  octet_length: {
    sql: 'OCTET_LENGTH',
    returns: { kind: 'number', scale: 0 },
    ...ofText((text) => BigInt(Buffer.byteLength(text))),
  },
  coalesce: {
    sql: 'COALESCE',
    parameters: 'variadic',
    returns: 'common',
    propagatesNull: false,
    evaluate: (args) => args.find((arg) => arg !== null) ?? null,
  },
  concat: {
    sql: 'CONCAT',
    parameters: 'variadic',
    returns: 'common',
    propagatesNull: true,
    evaluate: (texts) => (texts as readonly string[]).join(''),
  },
};
