import type { CaseExpr } from 'libpg-query';
import { and, not, or, type Expr } from '../../model/expression';
import { LIMITS } from '../../model/limits';
import type { Grammar } from '../../dialects/grammar';
import {
  arithmetic,
  coalesce,
  condition,
  isMissing,
  isTrue,
  literal,
  Unsupported,
  type Operand,
} from '../typing';
import { describe } from '../typing/operand';
import { tooDeep } from './limits';
import { jsonAs, operandOf, type Choice, type Reader, type Term } from './term';
import { jsonBeside } from './json';

export function choice(name: string, when: Expr, chosen: Term, otherwise: Term): Choice {
  return { kind: 'choice', name, when: isTrue(when), chosen, otherwise };
}

/** Tests each branch of a choice by itself. The result is exact, NULL included. */
export function spread(term: Term, test: (branch: Term) => Expr): Expr {
  if (term.kind !== 'choice') return test(term);
  const { when, chosen, otherwise } = term;
  return or([and([when, spread(chosen, test)]), and([not(when), spread(otherwise, test)])]);
}

export function conditionOf(term: Term): Expr {
  return spread(term, (branch) =>
    condition(branch.kind === 'json' ? jsonAs(branch, 'boolean') : operandOf(branch)),
  );
}

/** In SQLite the two values of a COALESCE may differ in type, and each is then compared as what it is. */
export function firstPresent(terms: readonly Term[], grammar: Grammar): Term {
  const last = terms.at(-1);
  const operands = terms.map((term) =>
    operandOf(term.kind === 'json' && last ? jsonBeside(term, last)[0] : term),
  );
  try {
    return coalesce(operands, grammar);
  } catch (error) {
    const [value, fallback, more] = operands;
    if (
      !(error instanceof Unsupported) ||
      !grammar.typesEachValue ||
      !value ||
      fallback?.kind !== 'literal' ||
      more
    )
      throw error;
    return choice(`A COALESCE with ${describe(fallback)}`, isMissing(value), fallback, value);
  }
}

function hasIntegerBranches(term: Term): boolean {
  if (term.kind === 'choice') return hasIntegerBranches(term.chosen) && hasIntegerBranches(term.otherwise);
  return term.kind === 'literal' && term.form === 'number' && /^-?\d+$/.test(term.text);
}

/** A choice among integers is a sum, with each condition as 0 or 1. */
export function numberOf(term: Term, grammar: Grammar): Operand {
  if (term.kind === 'json') return jsonAs(term, 'number');
  if (term.kind !== 'choice' || !hasIntegerBranches(term)) return operandOf(term);
  const weighted = (when: Expr, branch: Term): Expr =>
    arithmetic(when, '*', numberOf(branch, grammar), grammar);
  return arithmetic(weighted(term.when, term.chosen), '+', weighted(not(term.when), term.otherwise), grammar);
}

/** `equal` compares the subject of `CASE subject WHEN value` with a value. */
export function readCase(
  { arg, args = [], defresult }: CaseExpr,
  reader: Reader,
  equal: (left: Term, right: Term) => Expr,
): Term {
  if (args.length > LIMITS.expressionDepth) throw tooDeep();
  const subject = arg && reader.term(arg);
  const branches = args.flatMap((node) => ('CaseWhen' in node ? [node.CaseWhen] : []));
  return branches.reduceRight<Term>(
    (otherwise, { expr, result }) => {
      const when = subject ? equal(subject, reader.term(expr)) : conditionOf(reader.term(expr));
      return choice('CASE', when, reader.term(result), otherwise);
    },
    defresult ? reader.term(defresult) : literal(null),
  );
}
