import type { Plain } from '../../../model/domain';
import { evaluatorOf } from '../../../model/evaluate/expression';
import { typeOf, type Expr } from '../../../model/expression';
import { toPlain } from '../../../model/plain';
import { expression } from '../../typing';
import { fillIn, type ScenarioTerm } from '../written';
import type { Context, Solution } from './context';
import { operandOf } from './terms';
import { valueAt } from '../../../model/json';

/** The value of an expression on inputs and the clock. A computed fraction is rounded as in JavaScript. */
export function plainOf(expr: Expr, { values, now }: Solution): Plain {
  if (expr.kind === 'input') return toPlain(values.get(expr.name) ?? null, expr.type);
  const result = evaluatorOf(expr)({ rows: new Map(), inputs: values, reading: { now, mode: 'strict' } });
  if (typeof result === 'number') return result;
  if (typeof result === 'object') return result && Number(result.numerator) / Number(result.denominator);
  const type = typeOf(expr);
  return toPlain(result, type.kind === 'number' ? { ...type, scale: 0 } : type);
}

/** What the application would hold in place of a symbol. */
export function valueOfTerm(context: Context, term: ScenarioTerm, solution: Solution): unknown {
  if (term.kind === 'constant') return concrete(context, term.value, solution);
  if (term.kind === 'field' && term.path) {
    const document = valueOfTerm(context, { ...term, path: undefined }, solution);
    return valueAt(document as Plain, term.path);
  }
  const expr = expression(operandOf(context, term));
  const plain = plainOf(expr, solution);
  const mapped = term.kind === 'field' ? context.entities.columnOf(term.column) : undefined;
  if (mapped) return mapped.toProperty(plain);
  if (plain === null) return null;
  if (term.kind === 'input') return context.variables.get(term.name)?.toProperty(plain);
  if (term.kind === 'total') return Number(plain);
  if (typeOf(expr).kind === 'timestamp') return new Date(plain as string);
  // A decimal that TypeORM gives as text stays text.
  const self = term.kind === 'arithmetic' || term.kind === 'orElse' ? term.operands[0] : undefined;
  return typeof plain === 'number' && typeof concrete(context, self, solution) === 'string'
    ? `${plain}`
    : plain;
}

/** A fresh copy of what the scenario wrote, with values in place of its symbols. */
export function concrete(context: Context, written: unknown, solution: Solution): unknown {
  return fillIn(written, (unknown) => {
    const bound = context.bindings.get(unknown);
    return bound ? bound(solution) : valueOfTerm(context, unknown.term, solution);
  });
}
