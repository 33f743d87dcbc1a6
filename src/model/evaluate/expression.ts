import { collatorOf } from '../collation';
import type { Value, ValueType } from '../domain';
import { collationOf, commonType, scaleOf, typeOf, type Call } from '../expression';
import type { Arithmetic, Compare, Comparison, Expr, Like, Connective, Subquery } from '../expression';
import { FUNCTIONS } from '../functions';
import { memo } from '../memo';
import { hasInexactQuotient, withRounding } from '../quotients';
import { likeFold, mayRound, timeOf, usesFloats, type Reading } from '../reading';
import type { Inputs, Row } from '../state';
import { isLike } from './like';
import { calculate, compareQuantities, scaled, type Quantity } from './quantity';

/** An alias with no row is the NULL side of a left join. */
export interface Scope {
  readonly rows: ReadonlyMap<string, Row | undefined>;
  readonly inputs: Inputs;
  readonly reading: Reading;
  /** Runs subqueries. `scopeOn` gives a scope that has one. */
  readonly runner?: { run(subquery: Subquery, scope: Scope): Result };
}

export const NO_ROWS: Scope['rows'] = new Map();

/** A boolean is 0n or 1n. */
export type Result = Quantity | string | null;

type Evaluator = (scope: Scope) => Result;

export const SIGN_TESTS: Readonly<Record<Comparison, (sign: number) => boolean>> = {
  '=': (sign) => sign === 0,
  '!=': (sign) => sign !== 0,
  '<': (sign) => sign < 0,
  '<=': (sign) => sign <= 0,
  '>': (sign) => sign > 0,
  '>=': (sign) => sign >= 0,
};

function truth(holds: boolean): bigint {
  return holds ? 1n : 0n;
}

function leaf(type: ValueType, read: (scope: Scope) => Value | undefined): Evaluator {
  const scale = scaleOf(type);
  return (scope) => {
    const value = read(scope) ?? null;
    return scale > 0 && typeof value === 'bigint' ? scaled(value, scale) : value;
  };
}

/** NULL if either side is. */
function binary<Side extends Result>(
  left: Expr,
  right: Expr,
  apply: (left: Side, right: Side, reading: Reading) => Result,
): Evaluator {
  const [first, second] = [compile(left), compile(right)];
  return (scope) => {
    const a = first(scope);
    const b = a === null ? null : second(scope);
    return b === null ? null : apply(a as Side, b as Side, scope.reading);
  };
}

function unary<Operand extends Result>(
  operand: Expr,
  apply: (value: Operand, reading: Reading) => Result,
): Evaluator {
  const inner = compile(operand);
  return (scope) => {
    const value = inner(scope);
    return value === null ? null : apply(value as Operand, scope.reading);
  };
}

function comparison(expr: Compare): Evaluator {
  if (hasInexactQuotient(expr)) {
    const rounded = withRounding(expr);
    const byMode = { strict: exactComparison(rounded.strict), loose: exactComparison(rounded.loose) };
    return (scope) => byMode[scope.reading.mode](scope);
  }
  return exactComparison(expr);
}

function exactComparison(expr: Compare): Evaluator {
  const { op, left, right } = expr;
  const [collation, test] = [collationOf(expr), SIGN_TESTS[op]];
  // Opaque values are compared only for equality.
  if (commonType([typeOf(left), typeOf(right)]).kind === 'opaque')
    return binary<string>(left, right, (a, b) => truth(test(Number(a !== b))));
  if (!collation) return binary<Quantity>(left, right, (a, b) => truth(test(compareQuantities(a, b))));
  const byMode = { strict: collatorOf(collation, 'strict'), loose: collatorOf(collation, 'loose') };
  return binary<string>(left, right, (a, b, { mode }) => truth(test(byMode[mode].compare(a, b))));
}

function arithmetic(expr: Arithmetic): Evaluator {
  const rounds = mayRound(expr);
  return binary<Quantity>(expr.left, expr.right, (a, b, reading) =>
    calculate(expr.op, a, b, rounds && reading.mode === 'loose' && usesFloats(reading)),
  );
}

function like(expr: Like): Evaluator {
  return binary<string>(expr.operand, expr.pattern, (text, pattern, reading) =>
    truth(isLike(text, pattern, expr.escape, likeFold(expr, reading))),
  );
}

/** AND and OR: one `decisive` operand settles it; failing that, one NULL makes it NULL. */
function connective({ operands }: Connective, decisive: bigint): Evaluator {
  const parts = operands.map(compile);
  return (scope) => {
    let result: Result = 1n - decisive;
    for (const part of parts) {
      const value = part(scope);
      if (value === decisive) return decisive;
      if (value === null) result = null;
    }
    return result;
  };
}

function functionCall({ name, args }: Call): Evaluator {
  const parts = args.map(compile);
  const { propagatesNull, evaluate } = FUNCTIONS[name];
  return (scope) => {
    const values = parts.map((part) => part(scope));
    return propagatesNull && values.includes(null) ? null : evaluate(values, scope.reading);
  };
}

/** As `evaluatorOf`, for an expression that is soon thrown away. Remembering those costs more than compiling them. */
export function compile(expr: Expr): Evaluator {
  switch (expr.kind) {
    case 'constant':
      return leaf(expr.type, () => expr.value);
    case 'column':
      return leaf(expr.type, ({ rows }) => rows.get(expr.alias)?.get(expr.column));
    case 'input':
      return leaf(expr.type, ({ inputs }) => inputs.get(expr.name));
    case 'now':
      return ({ reading }) => timeOf(expr, reading);
    case 'arithmetic':
      return arithmetic(expr);
    case 'compare':
      return comparison(expr);
    case 'like':
      return like(expr);
    case 'and':
      return connective(expr, 0n);
    case 'or':
      return connective(expr, 1n);
    case 'not':
      return unary<bigint>(expr.operand, (value) => 1n - value);
    case 'isNull': {
      const operand = compile(expr.operand);
      return (scope) => truth(operand(scope) === null);
    }
    case 'call':
      return functionCall(expr);
    case 'case': {
      const [when, chosen, otherwise] = [compile(expr.when), compile(expr.chosen), compile(expr.otherwise)];
      return (scope) => (when(scope) === 1n ? chosen : otherwise)(scope);
    }
    case 'exists':
    case 'aggregate':
      return (scope) => {
        if (!scope.runner) throw new Error('A subquery is evaluated without a state');
        return scope.runner.run(expr, scope);
      };
  }
}

/** The expression as a function, under SQL's three-valued logic. */
export const evaluatorOf: (expr: Expr) => Evaluator = memo(compile);

export function isTrue(condition: Expr, scope: Scope): boolean {
  return evaluatorOf(condition)(scope) === 1n;
}
