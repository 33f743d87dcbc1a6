import type { FuncCall, Node } from 'libpg-query';
import { DAY } from '../../model/domain';
import { call, text, type Expr } from '../../model/expression';
import type { JsonType } from '../../model/functions/json';
import { pathText, type JsonPath } from '../../model/json';
import type { Grammar } from '../../dialects/grammar';
import { expression, type Interval, type Operand } from '../typing';
import { unsupported } from '../typing/errors';
import { alike } from '../typing/functions';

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

/** What a document has at a path. Its type follows from what it meets. */
export interface JsonPart {
  readonly kind: 'json';
  readonly document: Expr;
  readonly path: JsonPath;
  /** What the database gives: a document, its text, or a value of whichever type it has. */
  readonly form: 'document' | 'text' | 'value';
  readonly grammar: Grammar;
}

/** What a piece of SQL stands for. Only an `Operand` has a place in the model; the rest are rewritten away. */
export type Term = Operand | Interval | List | Tuple | Truncated | Choice | JsonPart;

/** Reads the parts of one parsed text. */
export interface Reader {
  readonly grammar: Grammar;
  readonly term: (node: Node | undefined) => Term;
  /** The term as it is when compared with `other`. */
  readonly beside: (term: Term, other: Term) => Term;
  /** Reads an aggregate or a window function, where one may stand. */
  readonly aggregate?: (call: FuncCall) => Term;
}

export function isOperand(term: Term): term is Operand {
  return !['interval', 'list', 'tuple', 'truncated', 'choice', 'json'].includes(term.kind);
}

export function jsonAs({ document, path, form, grammar }: JsonPart, type: JsonType): Expr {
  const further = [
    ...(grammar.readsJsonNullAsNull && form !== 'document' ? ['null'] : []),
    ...(form === 'text' && type === 'text' ? ['integer', 'boolean'] : []),
  ];
  return call('json_value', [document, text(pathText(path)), text(type), text(further.join(' '))]);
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
      return call('truncate_time', [term.time, text(term.unit === DAY ? 'date' : 'second')]);
    case 'choice': {
      const branches = alike([term.chosen, term.otherwise].map(operandOf), term.name);
      const [chosen, otherwise] = branches as [Expr, Expr];
      return { kind: 'case', when: term.when, chosen, otherwise };
    }
    case 'json':
      return jsonAs(term, term.form === 'document' ? 'json' : 'text');
    default:
      return term;
  }
}

export function valueOf(term: Term): Expr {
  return expression(operandOf(term));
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
