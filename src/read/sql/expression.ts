import type { A_Const, BooleanTest, BoolExpr, Node } from 'libpg-query';
import { grammarOf } from '../../dialects/portable';
import { and, children, not, or, type Expr } from '../../model/expression';
import { LIMITS } from '../../model/limits';
import { isMissing, isTrue, literal, mistake, type Literal } from '../typing';
import { unsupported } from '../typing/errors';
import { readCast } from './casts';
import { conditionOf, firstPresent, readCase, spread } from './choice';
import { compareTerms } from './compare';
import { readCall, readExtreme, readKeyword } from './functions';
import { readOperator } from './operators';
import { tooDeep } from './limits';
import type { Parsed } from './parse';
import type { SqlScope } from './scope';
import { isOperand, namesOf, operandOf, type Reader, type Term } from './term';
import { isJsonMissing } from './json';
import { readSubquery } from './subqueries';

const CONSTRUCTS: Readonly<Record<string, string>> = {
  SubLink: 'A subquery',
  CollateClause: 'COLLATE',
  A_Indirection: 'A subscript or a field of a value',
};

/** The parser leaves out a zero, a false and an empty string. */
function readConstant({ ival, fval, sval, boolval, isnull }: A_Const): Literal {
  if (fval) return { kind: 'literal', form: 'number', text: fval.fval ?? '0' };
  if (ival) return literal(ival.ival ?? 0);
  if (sval) return literal(sval.sval ?? '');
  if (boolval) return literal(boolval.boolval ?? false);
  if (isnull) return literal(null);
  throw unsupported('A bit string');
}

function readLogic({ boolop, args = [] }: BoolExpr, reader: Reader): Expr {
  const operands = args.map((node) => conditionOf(reader.term(node)));
  if (boolop === 'OR_EXPR') return or(operands);
  return boolop === 'NOT_EXPR' ? not(and(operands)) : and(operands);
}

function readTruthTest({ arg, booltesttype = 'IS_TRUE' }: BooleanTest, reader: Reader): Expr {
  const tested = conditionOf(reader.term(arg));
  const holds = booltesttype.endsWith('UNKNOWN')
    ? isMissing(tested)
    : isTrue(booltesttype.endsWith('TRUE') ? tested : not(tested));
  return booltesttype.includes('NOT') ? not(holds) : holds;
}

function readParameter(name: string, { parameter, column }: SqlScope): Term {
  if (!parameter) throw mistake(`The parameter :${name} has no value here`);
  const value = parameter(name, column);
  return 'kind' in value ? value : { kind: 'list', items: value };
}

function readList(nodes: readonly Node[] = [], reader: Reader): Term {
  return {
    kind: 'list',
    items: nodes.map(reader.term).flatMap((item) => (item.kind === 'list' ? item.items : [item])),
  };
}

function readNode(node: Node, reader: Reader, { parameters }: Parsed, scope: SqlScope): Term {
  const { grammar, term } = reader;
  if ('ColumnRef' in node) return scope.column(namesOf(node.ColumnRef.fields));
  if ('A_Const' in node) return { ...readConstant(node.A_Const), written: true };
  if ('ParamRef' in node) return readParameter(parameters[(node.ParamRef.number ?? 0) - 1] ?? '', scope);
  if ('A_Expr' in node) return readOperator(node.A_Expr, reader);
  if ('BoolExpr' in node) return readLogic(node.BoolExpr, reader);
  if ('NullTest' in node) {
    const missing = spread(term(node.NullTest.arg), (each) =>
      each.kind === 'json'
        ? isJsonMissing(each)
        : isMissing(each.kind === 'truncated' ? each.time : operandOf(each)),
    );
    return node.NullTest.nulltesttype === 'IS_NULL' ? missing : not(missing);
  }
  if ('BooleanTest' in node) return readTruthTest(node.BooleanTest, reader);
  if ('List' in node) return readList(node.List.items, reader);
  if ('A_ArrayExpr' in node) return readList(node.A_ArrayExpr.elements, reader);
  if ('RowExpr' in node) return { kind: 'tuple', items: (node.RowExpr.args ?? []).map(term) };
  if ('FuncCall' in node) return readCall(node.FuncCall, reader);
  if ('SQLValueFunction' in node) return readKeyword(node.SQLValueFunction, reader);
  if ('TypeCast' in node) return readCast(node.TypeCast, reader);
  if ('CoalesceExpr' in node) return firstPresent((node.CoalesceExpr.args ?? []).map(term), grammar);
  if ('MinMaxExpr' in node) {
    const { op, args = [] } = node.MinMaxExpr;
    return readExtreme(op === 'IS_LEAST' ? 'least' : 'greatest', args.map(term), grammar);
  }
  if ('JsonFuncExpr' in node && node.JsonFuncExpr.op === 'JSON_VALUE_OP') {
    const { context_item: document, pathspec } = node.JsonFuncExpr;
    const args = [document?.raw_expr, pathspec].filter((each) => each !== undefined);
    return readCall({ funcname: [{ String: { sval: 'json_value' } }], args }, reader);
  }
  if ('SubLink' in node && scope.subquery) return readSubquery(node.SubLink, scope.subquery, reader);
  if ('CaseExpr' in node)
    return readCase(node.CaseExpr, reader, (left, right) => compareTerms(left, '=', right, grammar));
  const [construct = ''] = Object.keys(node);
  throw unsupported(CONSTRUCTS[construct] ?? `The construct ${construct}`);
}

export function readTerm(root: Node | undefined, parsed: Parsed, scope: SqlScope): Term {
  let depth = 0;
  const reader: Reader = {
    grammar: grammarOf(scope.dialect),
    aggregate: scope.aggregate,
    beside: (term, other) => (isOperand(term) && isOperand(other) && scope.beside?.(term, other)) || term,
    term: (node) => {
      if (!node) throw mistake('The SQL lacks an operand');
      if (++depth > LIMITS.expressionDepth) throw tooDeep();
      const term = readNode(node, reader, parsed, scope);
      depth--;
      return term;
    },
  };
  return reader.term(root);
}

/** BETWEEN, IN and CASE repeat an operand, so a short text can stand for a huge tree. */
export function checkSize(expr: Expr): void {
  const pending = [expr];
  for (let size = 0, next = pending.pop(); next; next = pending.pop()) {
    if (++size > LIMITS.expressionNodes)
      throw mistake(
        `The condition has more than ${LIMITS.expressionNodes.toLocaleString('en')} parts, which is the limit`,
      );
    for (const child of children(next)) pending.push(child);
  }
}

export function readConditionNode(node: Node | undefined, parsed: Parsed, scope: SqlScope): Expr {
  const expr = conditionOf(readTerm(node, parsed, scope));
  checkSize(expr);
  return expr;
}
