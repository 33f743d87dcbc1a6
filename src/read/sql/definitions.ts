import type { Grammar } from '../../dialects/grammar';
import type { Operand } from '../typing';
import type { Term } from './term';

export interface WrittenCall {
  readonly name: string;
  readonly grammar: Grammar;
  readonly terms: readonly Term[];
  /** The argument at this position, which must be there. */
  readonly term: (at: number) => Term;
  readonly operand: (at: number) => Operand;
}

/** How functions of some names are read. `arity` is left out where any number of arguments will do. */
export type Definition = readonly [names: string, read: (call: WrittenCall) => Term, arity?: number];
