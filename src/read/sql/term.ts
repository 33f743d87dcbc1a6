import type { Node } from 'libpg-query';
import type { Expr } from '../../model/expression';
import type { Grammar } from '../../dialects/grammar';
import type { Interval, Operand } from '../typing';
import { unsupported } from '../typing/errors';

/** An array, or a list parameter. */
export interface List {
  readonly kind: 'list';
  readonly items: readonly Term[];
}

/** `(a, b)`. */
export interface Tuple {
  readonly kind: 'tuple';
  readonly items: readonly Term[];
}

/** A timestamp cut down to its day or its second. */
export interface Truncated {
  readonly kind: 'truncated';
  readonly time: Expr;
  readonly unit: bigint;
}

/** One branch of a CASE and all that follow it. `when` is never NULL. */
export interface Choice {
  readonly kind: 'choice';
  readonly name: string;
  readonly when: Expr;
  readonly chosen: Term;
  readonly otherwise: Term;
}

/** What a piece of SQL stands for. Only an `Operand` has a place in the model; the rest are rewritten away. */
export type Term = Operand | Interval | List | Tuple | Truncated | Choice;

/** Reads the parts of one parsed text. */
export interface Reader {
  readonly grammar: Grammar;
  readonly term: (node: Node | undefined) => Term;
  /** The term as it is when compared with `other`. */
  readonly beside: (term: Term, other: Term) => Term;
}

export function isOperand(term: Term): term is Operand {
  return !['interval', 'list', 'tuple', 'truncated', 'choice'].includes(term.kind);
}

export function operandOf(term: Term): Operand {
  switch (term.kind) {
    case 'interval':
      throw unsupported('An interval that is not added to a time');
    case 'list':
      throw unsupported('A list outside of IN and ANY');
    case 'tuple':
      throw unsupported('A row of values outside of =, != and IN');
    case 'truncated':
      throw unsupported('The date or the second of a timestamp, outside of a comparison,');
    case 'choice':
      throw unsupported(`${term.name} in this position`, 'Compare its result directly.');
    default:
      return term;
  }
}

/** The parts of a dotted name. */
export function namesOf(nodes: readonly Node[] = []): string[] {
  return nodes.map((node) => ('String' in node ? (node.String.sval ?? '') : '*'));
}

/** A function's, a type's or an operator's name, without its schema. */
export function lastName(nodes: readonly Node[] | undefined): string {
  return namesOf(nodes).at(-1)?.toLowerCase() ?? '';
}

export function textOf(term: Term | undefined): string | undefined {
  if (term?.kind === 'literal') return term.form === 'text' ? term.text : undefined;
  return term?.kind === 'constant' && typeof term.value === 'string' ? term.value : undefined;
}
