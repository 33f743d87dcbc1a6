import { collatorOf } from '../../model/collation';
import { SIGN_TESTS } from '../../model/evaluate/expression';
import { isLike } from '../../model/evaluate/like';
import { collationOf, isCall, nodes, OPPOSITES, type Call } from '../../model/expression';
import type { Compare, Comparison, Expr, Like } from '../../model/expression';
import { memo } from '../../model/memo';
import { bracketOf, hasInexactQuotient, withRounding } from '../../model/quotients';
import { likeFold, mayRound, timeOf, type Reading } from '../../model/reading';
import { referencesIn, type Reference } from '../../model/references';
import { changeCase, characters } from '../../model/text';
import { Terms, type Bool } from '../terms/terms';
import { fixed, literalOf, whole, type Operand } from './operand';
import { Operations } from './operations';
import { sqlOf } from '../../model/printer';
import { ENCODED_FUNCTIONS } from '../../analyze/encodable';

export interface EncodingScope {
  readonly read: (reference: Reference) => Operand;
  readonly reading: Reading;
  /** Keep clear of exact ties in decimal arithmetic, which floating point may break either way. */
  readonly avoidTies?: boolean;
  /** Stands in for a comparison or a LIKE that a proof must not rely on. */
  readonly guess?: (atom: Compare | Like) => Bool | undefined;
  /** In a proof, stands in for a comparison where the database's rounding decides it. */
  readonly guessOrder?: (atom: Compare) => Bool;
}

const TIE_BROKEN = { '=': '=', '!=': '!=', '<': '<=', '<=': '<', '>': '>=', '>=': '>' } as const;

const rounds = memo((expr: Expr) => nodes(expr).some(mayRound));

function notEncodable(expr: Expr): Error {
  return new Error(`MiniZinc was given ${sqlOf(expr)}, which has no encoding`);
}

/** Turns expressions into terms. A condition has two: one for being true and one for being false. */
export class Conditions {
  readonly operations: Operations;

  constructor(readonly terms: Terms) {
    this.operations = new Operations(terms);
  }

  /** Whether the condition has this outcome. A NULL condition has neither. */
  is(outcome: boolean, expr: Expr, scope: EncodingScope): Bool {
    const { terms, operations } = this;
    switch (expr.kind) {
      case 'and':
      case 'or': {
        const needsAll = (expr.kind === 'and') === outcome;
        const parts: Bool[] = [];
        for (const operand of expr.operands)
          if (parts.at(-1) !== !needsAll) parts.push(this.is(outcome, operand, scope));
        return needsAll ? terms.and(parts) : terms.or(parts);
      }
      case 'not':
        return this.is(!outcome, expr.operand, scope);
      case 'isNull': {
        const present = operations.isPresent(this.value(expr.operand, scope));
        return outcome ? terms.not(present) : present;
      }
      case 'compare':
        return hasInexactQuotient(expr)
          ? this.rounded(outcome, expr, scope)
          : this.atom(outcome, expr, scope);
      case 'like':
        return this.atom(outcome, expr, scope);
      case 'constant':
      case 'column':
      case 'input':
      case 'now':
      case 'arithmetic':
      case 'call':
        return operations.compare(this.value(expr, scope), outcome ? '!=' : '=', whole(0n));
      case 'case':
      case 'exists':
      case 'aggregate':
        throw notEncodable(expr);
    }
  }

  value(expr: Expr, scope: EncodingScope): Operand {
    const { operations } = this;
    const inner = (operand: Expr): Operand => this.value(operand, scope);
    switch (expr.kind) {
      case 'constant':
        return fixed(literalOf(expr.value, expr.type));
      case 'column':
      case 'input':
        return scope.read(expr);
      case 'now':
        return whole(timeOf(expr, scope.reading));
      case 'arithmetic':
        return operations.calculate(inner(expr.left), expr.op, inner(expr.right));
      case 'call':
        return this.call(expr, scope);
      case 'and':
      case 'or':
      case 'not':
      case 'isNull':
      case 'compare':
      case 'like':
        return [true, false].flatMap((outcome) =>
          operations.only(this.is(outcome, expr, scope), whole(BigInt(outcome))),
        );
      case 'case':
      case 'exists':
      case 'aggregate':
        throw notEncodable(expr);
    }
  }

  private call(expr: Call, scope: EncodingScope): Operand {
    if (!isCall(expr, ...ENCODED_FUNCTIONS)) throw notEncodable(expr);
    const { terms, operations } = this;
    const { name, args } = expr;
    const values = args.map((arg) => this.value(arg, scope));
    switch (name) {
      case 'lower':
      case 'upper':
        return operations.map(values.flat(), name, (text) => changeCase(text, name, scope.reading.dialect));
      case 'length':
      case 'octet_length':
        return operations.map(values.flat(), name, (text) => ({
          numerator: BigInt(name === 'length' ? characters(text).length : Buffer.byteLength(text)),
          denominator: 1n,
        }));
      case 'concat':
        return values.reduce((head, tail) => operations.concat(head, tail));
      case 'coalesce':
        return values.reduce((first, next) => [
          ...first,
          ...operations.only(terms.not(operations.isPresent(first)), next),
        ]);
    }
  }

  /** Whether a comparison with an inexact quotient surely has this outcome, and whether it possibly has. */
  private bounds(outcome: boolean, expr: Compare, scope: EncodingScope): [Bool, Bool] {
    const { terms } = this;
    const isListed = referencesIn(expr).every((each) =>
      scope.read(each).every(({ value }) => value.kind === 'pick'),
    );
    if (isListed) {
      const readings = Object.values(withRounding(expr)).map((each) => this.atom(outcome, each, scope));
      return [terms.and(readings), terms.or(readings)];
    }
    const { exact, doubt, isBounded } = bracketOf(expr);
    const holds = this.atom(outcome, exact, scope);
    if (!isBounded && scope.guessOrder) return [false, terms.or([holds, this.atom(!outcome, exact, scope)])];
    const inDoubt = this.is(true, doubt, scope);
    return [terms.and([holds, terms.not(inDoubt)]), terms.or([holds, inDoubt])];
  }

  /** A state must be right at both bounds, which stand for the two readings. A proof may assume anything between. */
  private rounded(outcome: boolean, expr: Compare, scope: EncodingScope): Bool {
    const { terms } = this;
    const [surely, possibly] = this.bounds(outcome, expr, scope);
    if (!scope.guessOrder || surely === possibly) return scope.reading.mode === 'loose' ? possibly : surely;
    const [less, equal] = [scope.guessOrder({ ...expr, op: '<' }), scope.guessOrder({ ...expr, op: '=' })];
    const test = SIGN_TESTS[expr.op];
    const guessed = terms.or([
      test(0) === outcome && equal,
      test(-1) === outcome && terms.and([terms.not(equal), less]),
      test(1) === outcome && terms.and([terms.not(equal), terms.not(less)]),
    ]);
    return terms.or([surely, terms.and([possibly, guessed])]);
  }

  private atom(outcome: boolean, expr: Compare | Like, scope: EncodingScope): Bool {
    const { terms, operations } = this;
    const sides =
      expr.kind === 'like' ? ([expr.operand, expr.pattern] as const) : ([expr.left, expr.right] as const);
    const [left, right] = [this.value(sides[0], scope), this.value(sides[1], scope)];
    const guess = scope.guess?.(expr);
    if (guess !== undefined) {
      return terms.and([
        operations.isPresent(left),
        operations.isPresent(right),
        outcome ? guess : terms.not(guess),
      ]);
    }
    const collation = collationOf(expr) ?? 'binary';
    if (expr.kind === 'like') {
      const { letterCase, escape } = expr;
      const name = JSON.stringify(['like', outcome, letterCase, collation, scope.reading.mode, escape]);
      return operations.relate(
        left,
        right,
        name,
        (text, pattern) => isLike(text, pattern, escape, likeFold(expr, scope.reading)) === outcome,
      );
    }
    const written: Comparison =
      scope.avoidTies && scope.reading.mode === 'loose' && rounds(expr) ? TIE_BROKEN[expr.op] : expr.op;
    return operations.compare(
      left,
      outcome ? written : OPPOSITES[written],
      right,
      collatorOf(collation, scope.reading.mode),
    );
  }
}
