import { commonType, nodes, typeOf } from '../../model/expression';
import type { ColumnRef, Compare, Comparison, Expr, InputRef, Like } from '../../model/expression';
import { memo } from '../../model/memo';
import { mayRound, timeOf, type Reading } from '../../model/reading';
import type { Semantics } from '../../model/semantics';
import { changeCase, characters, collationKey, patternTokens } from '../../model/text';
import { matches, type Pattern } from '../domains/patterns';
import { Terms, type Bool } from '../terms/terms';
import { fixed, literalOf, whole, type Operand } from './operand';
import { Operations } from './operations';

export interface Scope {
  readonly read: (reference: ColumnRef | InputRef) => Operand;
  readonly reading: Reading;
  /** Keep clear of exact ties in decimal arithmetic, which floating point may break either way. */
  readonly avoidTies?: boolean;
  /** Stands in for a comparison or a LIKE that a proof must not rely on. */
  readonly guess?: (atom: Compare | Like) => Bool | undefined;
}

const OPPOSITE = { '=': '!=', '!=': '=', '<': '>=', '<=': '>', '>': '<=', '>=': '<' } as const;
const TIE_BROKEN = { '=': '=', '!=': '!=', '<': '<=', '<=': '<', '>': '>=', '>=': '>' } as const;

const rounds = memo((expr: Expr) => nodes(expr).some(mayRound));

export function patternOf(
  like: Like,
  text: string,
  ignoreCase: boolean,
  dialect: Semantics | undefined,
): Pattern {
  const type = typeOf(like.operand);
  const caseless = type.kind === 'string' && type.collation === 'caseless';
  const fold = (character: string): string =>
    caseless ? collationKey(character, 'caseless') : changeCase(character, 'lower', dialect);
  return { tokens: patternTokens(text, like.escape), fold: ignoreCase ? fold : (character) => character };
}

/** Turns expressions into terms. A condition has two: one for being true and one for being false. */
export class Conditions {
  readonly operations: Operations;

  constructor(readonly terms: Terms) {
    this.operations = new Operations(terms);
  }

  /** Whether the condition has this outcome. A NULL condition has neither. */
  is(outcome: boolean, expr: Expr, scope: Scope): Bool {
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
      case 'like':
        return this.atom(outcome, expr, scope);
      default:
        return operations.compare(this.value(expr, scope), outcome ? '!=' : '=', whole(0n));
    }
  }

  value(expr: Expr, scope: Scope): Operand {
    const { terms, operations } = this;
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
      case 'lower':
      case 'upper': {
        const { kind } = expr;
        return operations.map(inner(expr.operand), kind, (text) =>
          changeCase(text, kind, scope.reading.dialect),
        );
      }
      case 'length':
        return operations.map(inner(expr.operand), expr.bytes ? 'bytes' : 'length', (text) => ({
          top: BigInt(expr.bytes ? Buffer.byteLength(text) : characters(text).length),
          bottom: 1n,
        }));
      case 'concat':
        return expr.operands.map(inner).reduce((head, tail) => operations.concat(head, tail));
      case 'coalesce':
        return expr.operands
          .map(inner)
          .reduce((first, next) => [
            ...first,
            ...operations.only(terms.not(operations.isPresent(first)), next),
          ]);
      default:
        return [true, false].flatMap((outcome) =>
          operations.only(this.is(outcome, expr, scope), whole(BigInt(outcome))),
        );
    }
  }

  private atom(outcome: boolean, expr: Compare | Like, scope: Scope): Bool {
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
    if (expr.kind === 'like') {
      const ignoreCase =
        expr.letterCase === 'ignored' || (expr.letterCase === 'either' && scope.reading.second);
      const name = JSON.stringify(['like', outcome, ignoreCase, expr.escape]);
      return operations.relate(
        left,
        right,
        name,
        (text, pattern) =>
          matches(patternOf(expr, pattern, ignoreCase, scope.reading.dialect), text) === outcome,
      );
    }
    const written: Comparison =
      scope.avoidTies && scope.reading.second && rounds(expr) ? TIE_BROKEN[expr.op] : expr.op;
    const type = commonType(sides.map(typeOf));
    return operations.compare(
      left,
      outcome ? written : OPPOSITE[written],
      right,
      type.kind === 'string' ? type.collation : undefined,
    );
  }
}

/** For expressions whose every reference reads a fixed operand. They fold, so it gathers no terms. */
export const FOLDER = new Conditions(new Terms());
