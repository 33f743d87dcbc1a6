import type { ValueType } from '../domain';
import type { Result } from '../evaluate/expression';
import type { Expr } from '../expression';
import type { Reading } from '../reading';

/** All that the reader, the evaluator, the planner and the printer know of an SQL function. */
export interface SqlFunction {
  /** How it is printed. A dialect that spells it otherwise says so in its `Syntax.functions`. */
  readonly sql: string;
  /** Other names that it is read by. */
  readonly synonyms?: readonly string[];
  /** What each argument must be. A function that does not list them has a rule of its own in `read/`. */
  readonly parameters?: readonly ('text' | 'integer' | 'number')[];
  /** `common` is the type in which its arguments would be compared, and so keeps their collation. */
  readonly returns: ValueType | 'common' | ((args: readonly Expr[]) => ValueType);
  /** It is NULL if any argument is. `evaluate` is then not called. */
  readonly propagatesNull: boolean;
  readonly evaluate: (args: readonly Result[], reading: Reading) => Result;
  /** Its result differs between the modes, where the databases are not sure to agree. */
  readonly dependsOnMode?: boolean;
  /** A test of the same arguments that no row may fail, since the databases disagree on such a row or reject it. */
  readonly definedWhere?: 'json_fits';
  /** The result never falls while an argument rises. */
  readonly isMonotonic?: boolean;
  /** Values for the argument `at` that may give the result. They differ from its present one as little as they can. */
  readonly invert?: (result: Result, args: readonly Result[], at: number) => Result[];
  /** How the texts that MiniZinc tries as arguments must differ, for the result to change in every way that it can. */
  readonly worthVarying?: 'letter case' | 'length';
}

export const WHOLE_NUMBER: ValueType = { kind: 'number', scale: 0 };

/** The text of an argument that is always a constant, such as a unit or a path. */
export function textArgument(args: readonly Expr[], at: number): string {
  const arg = args[at];
  return arg?.kind === 'constant' && typeof arg.value === 'string' ? arg.value : '';
}
