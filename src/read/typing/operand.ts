import { BOOLEAN, TEXT, typeOf } from '../../model/expression';
import type { Constant, Expr } from '../../model/expression';
import { parseDecimal } from '../../model/plain';
import { mistake, unsupported } from './errors';

/** A value whose type depends on what it meets. A boolean's text is `0` or `1`, and a time's is ISO 8601. */
export interface Literal {
  readonly kind: 'literal';
  readonly form: 'null' | 'boolean' | 'number' | 'text' | 'time';
  readonly text: string;
  /** Written in SQL, so the database converts it by its own rules. Otherwise it is a value from a program. */
  readonly written?: boolean;
}

export type Operand = Expr | Literal;

/** A value from a program. Throws for one that no condition can hold, such as an object. */
export function literal(value: unknown): Literal {
  const of = (form: Literal['form'], text: string): Literal => ({ kind: 'literal', form, text });
  if (value === null) return of('null', 'NULL');
  if (value === undefined) throw mistake('A value in the condition is undefined');
  if (typeof value === 'string') return of('text', value);
  if (typeof value === 'boolean') return of('boolean', value ? '1' : '0');
  if (typeof value === 'bigint' || typeof value === 'number') return of('number', String(value));
  if (!(value instanceof Date)) throw unsupported('An object or an array as a value in a condition');
  if (Number.isNaN(value.getTime())) throw mistake('A date in the condition is invalid');
  return of('time', value.toISOString());
}

export function isNullLiteral(operand: Operand): boolean {
  return operand.kind === 'literal' && operand.form === 'null';
}

/** `2.0` stays a decimal, since it divides as one. */
export function numberConstant(text: string): Constant | undefined {
  const read = parseDecimal(text);
  if (!read) return undefined;
  const { value, scale } =
    read.scale === 0 && /[.e]/i.test(text) ? { value: read.value * 10n, scale: 1 } : read;
  return { kind: 'constant', value, type: { kind: 'number', scale } };
}

/** The operand on its own: a literal gets the type that its form suggests. */
export function expression(operand: Operand): Expr {
  if (operand.kind !== 'literal') return operand;
  const { form, text } = operand;
  if (form === 'null') return { kind: 'constant', value: null, type: BOOLEAN };
  if (form === 'boolean') return { kind: 'constant', value: BigInt(text), type: BOOLEAN };
  if (form === 'text') return { kind: 'constant', value: text, type: TEXT };
  if (form === 'time')
    return { kind: 'constant', value: BigInt(Date.parse(text)), type: { kind: 'timestamp' } };
  const number = numberConstant(text);
  if (!number) throw unsupported(`The number ${text}`);
  return number;
}

/** Values of one family can be compared with each other. */
export function familyOf(expr: Expr): 'number' | 'time' | 'text' | 'opaque' {
  const { kind } = typeOf(expr);
  if (kind === 'number' || kind === 'boolean') return 'number';
  if (kind === 'date' || kind === 'timestamp') return 'time';
  return kind === 'string' ? 'text' : 'opaque';
}

/** The operand in a message: `the date t.closed_on`. */
export function describe(operand: Operand): string {
  if (operand.kind === 'literal') {
    if (operand.form === 'boolean') return operand.text === '1' ? 'TRUE' : 'FALSE';
    return operand.form === 'text' ? `'${operand.text}'` : operand.text;
  }
  const { kind } = typeOf(operand);
  const noun = kind === 'opaque' ? 'value' : kind;
  if (operand.kind === 'column') return `the ${noun} ${operand.alias}.${operand.column}`;
  return operand.kind === 'input' ? `the ${noun} :${operand.name}` : `a ${noun}`;
}
