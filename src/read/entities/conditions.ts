import { analyze } from '../../analyze/analyze';
import { attributesOf } from '../../analyze/key';
import { conjunctsIn } from '../../dialects/sql-text';
import type { Dialect } from '../../dialects/dialect';
import { isBytes } from '../../model/bytes';
import { children, commonType, nodes, OPPOSITES, scaleOf, typeOf, type Expr } from '../../model/expression';
import { formatDecimal } from '../../model/plain';
import { InputError } from '../../model/problem';
import type { Table } from '../../model/schema';
import { withoutGenerated } from '../generated';
import { readRule, tableScope, Unsupported } from '../sql';
import type { TableSource } from './sources';

interface Scope {
  readonly table: Table;
  readonly dialect: Dialect;
  readonly source?: Pick<TableSource, 'asFirstRead'>;
}

const comparesBytes = (node: Expr): boolean => node.kind === 'compare' && isBytes(typeOf(node.left));

/** The condition, or why we cannot model it. */
export function conditionIn(sql: string, { table, dialect, source }: Scope): Expr | string {
  try {
    const condition = withoutGenerated(readRule(sql, tableScope(table, dialect)), table);
    const wasUnread = source?.asFirstRead && nodes(condition).some(comparesBytes);
    return wasUnread ? 'the first release compared no bytes' : condition;
  } catch (error) {
    if (error instanceof Unsupported) return error.problem.cause;
    if (error instanceof InputError) return error.problems.map(({ cause }) => cause).join('; ');
    throw error;
  }
}

/** The whole condition if it can be modelled, and otherwise each of the parts that AND joins. */
export function partsOf(sql: string, scope: Scope): { sql: string; condition: Expr | string }[] {
  const condition = conditionIn(sql, scope);
  const parts = typeof condition === 'string' ? conjunctsIn(sql) : [];
  return parts.length > 1
    ? parts.map((part) => ({ sql: part, condition: conditionIn(part, scope) }))
    : [{ sql, condition }];
}

function leavesOf(condition: Expr): string {
  const leaves = nodes(condition).flatMap((node) => {
    if (node.kind === 'column') return node.column;
    return node.kind === 'constant' && node.type.kind !== 'boolean'
      ? String(node.value).replace(/(?<=\d)0+$/, '')
      : [];
  });
  return [...new Set(leaves)].sort().join();
}

/**
 * Whether the database's condition looks like an entity's, which has the same name. Databases rewrite conditions, so
 * the two count as different only if they mention different columns or constants.
 */
export function restates(
  realSql: string | undefined,
  declaredSql: string | undefined,
  scope: Scope,
): boolean {
  if (realSql === undefined || declaredSql === undefined) return realSql === declaredSql;
  const [real, declared] = [conditionIn(realSql, scope), conditionIn(declaredSql, scope)];
  return typeof real === 'string' || (typeof declared !== 'string' && leavesOf(real) === leavesOf(declared));
}

/** The operands of an AND, or with `negated` of an OR, however they are nested. Each is spelled in normal form. */
function operandsOf(expr: Expr, kind: 'and' | 'or', negated: boolean): string[] {
  if (expr.kind === 'not') return operandsOf(expr.operand, kind, !negated);
  const joins = (expr.kind === 'and' || expr.kind === 'or') && (expr.kind === kind) !== negated;
  return joins
    ? children(expr).flatMap((each) => operandsOf(each, kind, negated))
    : [normalForm(expr, negated)];
}

/** A text that is equal for conditions that differ only as databases rewrite them: in order, nesting and NOT. */
export function normalForm(expr: Expr, negated = false): string {
  if (expr.kind === 'not') return normalForm(expr.operand, !negated);
  if (expr.kind === 'and' || expr.kind === 'or') {
    const kind = (expr.kind === 'and') !== negated ? 'and' : 'or';
    return `${kind}(${[...new Set(operandsOf(expr, kind, negated))].sort().join()})`;
  }
  const inner = children(expr).map((each) => normalForm(each));
  if (expr.kind === 'compare') {
    const op = negated ? OPPOSITES[expr.op] : expr.op;
    const sides = op.startsWith('>') ? inner.toReversed() : op.startsWith('<') ? inner : inner.toSorted();
    return `${op.replace('>', '<')}(${sides.join()})`;
  }
  return `${negated ? 'not ' : ''}${expr.kind} ${JSON.stringify(detailOf(expr))}(${inner.join()})`;
}

/** What a node says besides its kind and its children. */
function detailOf(expr: Expr): unknown {
  if (expr.kind === 'column') return expr.column;
  if (expr.kind !== 'constant') return attributesOf(expr);
  if (typeof expr.value !== 'bigint') return [expr.value];
  return formatDecimal(expr.value, scaleOf(expr.type)).replace(/\.0+$|(?<=\.\d+?)0+$/, '');
}

/** Whether a row that meets the condition today may break it later, as `expires > NOW()` does. */
function mayLapse(expr: Expr, negated: boolean): boolean {
  if (expr.kind === 'not') return mayLapse(expr.operand, !negated);
  if (expr.kind === 'and' || expr.kind === 'or') return expr.operands.some((each) => mayLapse(each, negated));
  const readsClock = (side: Expr): boolean => analyze(side).clocks.length > 0;
  if (expr.kind !== 'compare') return readsClock(expr);
  const op = negated ? OPPOSITES[expr.op] : expr.op;
  return (readsClock(expr.left) && !op.startsWith('>')) || (readsClock(expr.right) && !op.startsWith('<'));
}

/** We only approximate the order in which a language sorts text. */
function ordersByLanguage(node: Expr): boolean {
  if (node.kind !== 'compare' || node.op === '=' || node.op === '!=') return false;
  const type = commonType([typeOf(node.left), typeOf(node.right)]);
  return type.kind === 'string' && type.collation !== 'binary';
}

/** Whether every row that the database once let through meets the condition as we evaluate it. */
export function isExact(condition: Expr): boolean {
  return !mayLapse(condition, false) && !nodes(condition).some(ordersByLanguage);
}
