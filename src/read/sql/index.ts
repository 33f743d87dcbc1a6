import type { Node } from 'libpg-query';
import { grammarOf } from '../../dialects/portable';
import { beyondMiniZinc } from '../../analyze/encodable';
import { isTrue } from '../../model/evaluate/expression';
import { conjuncts, exists, hasSubquery, nodes, rewrite, type Expr } from '../../model/expression';
import { FUNCTIONS } from '../../model/functions';
import { filtersOf } from '../../model/joins';
import type { SortKey } from '../../model/order';
import { mapClauses, type Query } from '../../model/query';
import { expressionWithoutGenerated, queryWithoutGenerated } from '../generated';
import { located, mistake, Unsupported } from '../typing';
import { unsupported } from '../typing/errors';
import { checkSize, readConditionNode, readTerm } from './expression';
import { parse, type Parsed } from './parse';
import type { SqlScope } from './scope';
import { distinctBy, type Block } from './select/block';
import type { Selection } from './select/count';
import { readBlocks, readUnsliced, sliceOf } from './select/select';
import { scopeWith, Statement, type SelectScope, type Surroundings } from './select/statement';
import { valueOf } from './term';
import { MODES } from '../../model/mode';

export { Unsupported } from '../typing';
export { loadSqlParser } from './parse';
export { findColumn, tableScope, type SqlScope } from './scope';
export { countStep, type Selection } from './select/count';
export type { SelectScope } from './select/statement';

const AFTER_WHERE = [
  'larg',
  'groupClause',
  'havingClause',
  'windowClause',
  'limitCount',
  'limitOffset',
] as const;

function surroundingsOf(parsed: Parsed, scope: SelectScope): Surroundings {
  return { statement: new Statement(scope), parsed, named: new Map(), readSelect: readBlocks };
}

function withNulls(expr: Expr, { statement: { absent } }: Surroundings): Expr {
  if (absent.size === 0) return expr;
  return rewrite(expr, (node) =>
    node.kind === 'column' && absent.has(node.alias)
      ? { kind: 'constant', value: null, type: node.type }
      : node,
  );
}

type ConditionScope = SqlScope & Partial<SelectScope>;

function readExpression(
  text: string,
  scope: ConditionScope,
  read: (node: Node | undefined, parsed: Parsed, scope: SqlScope) => Expr,
): Expr {
  return located(scope.place, () => {
    const parsed = parse('SELECT WHERE ', text, grammarOf(scope.dialect));
    const { select } = parsed;
    if (AFTER_WHERE.some((clause) => select[clause] !== undefined))
      throw unsupported('GROUP BY, LIMIT or UNION after a condition', "Use the query's own methods.");
    if (select.sortClause) throw mistake('A condition cannot have ORDER BY');
    const { schema } = scope;
    if (!schema) return read(select.whereClause, parsed, scope);
    const surroundings = surroundingsOf(parsed, { ...scope, schema });
    const expr = read(select.whereClause, parsed, scopeWith(scope.column, surroundings));
    return hasSubquery(expr) ? expressionWithoutGenerated(withNulls(expr, surroundings), schema) : expr;
  });
}

/**
 * Reads a guard, a check or a QueryBuilder condition. With a `schema` it may hold subqueries.
 * Throws `Unsupported` or `InputError`.
 */
export function readCondition(text: string, scope: ConditionScope): Expr {
  return readExpression(text, scope, readConditionNode);
}

/** The same for a value. */
export function readValue(text: string, scope: ConditionScope): Expr {
  return readExpression(text, scope, (...what) => valueOf(readTerm(...what)));
}

/** Reads a check, or another rule of a table. Every case must be solved under it, so MiniZinc must be able to take it. */
export function readRule(text: string, scope: SqlScope): Expr {
  const condition = readCondition(text, scope);
  const beyond = beyondMiniZinc(condition);
  if (!beyond) return condition;
  return located(scope.place, () => {
    throw unsupported(
      `${beyond.kind === 'call' ? FUNCTIONS[beyond.name].sql : 'CASE as a value'} in a table's rule`,
    );
  });
}

/** An outer join's blocks are often of no use once WHERE is known: it tests a column of the side that has no rows. */
function mayHit(query: Query): boolean {
  const isConstant = (test: Expr): boolean =>
    nodes(test).every(({ kind }) => !['column', 'input', 'now', 'exists', 'aggregate'].includes(kind));
  const isMet = (test: Expr): boolean =>
    MODES.some((mode) => isTrue(test, { rows: new Map(), inputs: new Map(), reading: { now: 0n, mode } }));
  const isFalse = (test: Expr): boolean =>
    (isConstant(test) && !isMet(test)) ||
    (test.kind === 'compare' &&
      [test.left, test.right].some((side) => side.kind === 'constant' && side.value === null));
  return !filtersOf(query).flatMap(conjuncts).some(isFalse);
}

/** A mistake in the select list counts, though what is selected does not. */
function checkOutputs({ outputs }: Block): void {
  for (const { read } of outputs()) {
    try {
      read();
    } catch (error) {
      if (!(error instanceof Unsupported)) throw error;
    }
  }
}

/** One of a SELECT's queries, with the values of its rows. The functions throw `Unsupported` or `InputError`. */
export interface SelectedRows {
  readonly query: Query;
  readonly sortKeys: () => SortKey[];
  /** The items of the select list, by name. */
  readonly selected: () => ReadonlyMap<string, () => Expr>;
  /** A column of one of FROM's tables. */
  readonly column: (path: readonly string[]) => Expr;
}

/**
 * Reads a SELECT for the rows that it returns. Rows that agree in the columns `sameBy` count as one.
 * Throws `Unsupported` or `InputError`.
 */
export function readSelect(
  text: string,
  scope: SelectScope,
  sameBy?: readonly (readonly string[])[],
): Selection & { readonly blocks: readonly SelectedRows[] } {
  return located(scope.place, () => {
    const parsed = parse('', text, grammarOf(scope.dialect));
    const surroundings = surroundingsOf(parsed, scope);
    const copies = (): Block[] => readUnsliced(parsed.select, surroundings);
    const written = sameBy ? distinctBy(copies, ({ column }) => sameBy.map(column), scope.schema) : copies();
    checkOutputs(written[0] as Block);
    const all = written.map(({ query: raw, outputs, sortKeys, column }): SelectedRows => {
      checkSize(exists(raw));
      const finished = (value: Expr): Expr =>
        expressionWithoutGenerated(withNulls(value, surroundings), scope.schema, raw);
      return {
        query: queryWithoutGenerated(
          mapClauses(raw, (clause) => withNulls(clause, surroundings)),
          scope.schema,
        ),
        sortKeys: () => sortKeys().map((key) => ({ ...key, value: finished(key.value) })),
        selected: () => new Map(outputs().map(({ name, read }) => [name, () => finished(valueOf(read()))])),
        column: (path) => finished(column(path)),
      };
    });
    const useful = all.length > 1 ? all.filter(({ query }) => mayHit(query)) : all;
    const blocks = useful.length > 0 ? useful : all.slice(0, 1);
    return { blocks, queries: blocks.map(({ query }) => query), ...sliceOf(parsed.select, surroundings) };
  });
}
