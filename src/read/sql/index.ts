import { grammarOf } from '../../dialects/portable';
import { beyondMiniZinc } from '../../minizinc/encodable';
import { isTrue } from '../../model/evaluate/expression';
import { conjuncts, exists, nodes, rewrite, type Expr } from '../../model/expression';
import { FUNCTIONS } from '../../model/functions';
import { filtersOf } from '../../model/joins';
import type { SortKey } from '../../model/order';
import { mapClauses, type Query } from '../../model/query';
import { expressionWithoutGenerated, queryWithoutGenerated } from '../generated';
import { located, mistake, Unsupported } from '../typing';
import { unsupported } from '../typing/errors';
import { checkSize, readConditionNode } from './expression';
import { parse, type Parsed } from './parse';
import type { SqlScope } from './scope';
import type { Block } from './select/block';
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

const AFTER_WHERE = ['larg', 'groupClause', 'havingClause', 'windowClause', 'sortClause', 'limitCount', 'limitOffset'] as const;

function surroundingsOf(parsed: Parsed, scope: SelectScope): Surroundings {
  return { statement: new Statement(scope), parsed, named: new Map(), readSelect: readBlocks };
}

function withNulls(expr: Expr, { statement: { absent } }: Surroundings): Expr {
  if (absent.size === 0) return expr;
  return rewrite(expr, (node) =>
    node.kind === 'column' && absent.has(node.alias) ? { kind: 'constant', value: null, type: node.type } : node,
  );
}

/**
 * Reads a guard, a check or a QueryBuilder condition. With a `schema` it may hold subqueries.
 * Throws `Unsupported` or `InputError`.
 */
export function readCondition(text: string, scope: SqlScope & Partial<SelectScope>): Expr {
  return located(scope.place, () => {
    const parsed = parse('SELECT WHERE ', text, grammarOf(scope.dialect));
    const { select } = parsed;
    if (AFTER_WHERE.some((clause) => select[clause] !== undefined))
      throw mistake('A condition cannot have GROUP BY, ORDER BY, LIMIT or UNION after it');
    const { schema } = scope;
    if (!schema) return readConditionNode(select.whereClause, parsed, scope);
    const surroundings = surroundingsOf(parsed, { ...scope, schema });
    const condition = readConditionNode(select.whereClause, parsed, scopeWith(scope.column, surroundings));
    return expressionWithoutGenerated(withNulls(condition, surroundings), schema);
  });
}

/** Reads a check, or another rule of a table. Every case must be solved under it, so MiniZinc must be able to take it. */
export function readRule(text: string, scope: SqlScope): Expr {
  const condition = readCondition(text, scope);
  const beyond = beyondMiniZinc(condition);
  if (!beyond) return condition;
  return located(scope.place, () => {
    throw unsupported(`${beyond.kind === 'call' ? FUNCTIONS[beyond.name].sql : 'CASE as a value'} in a table's rule`);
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
    (test.kind === 'compare' && [test.left, test.right].some((side) => side.kind === 'constant' && side.value === null));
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

export interface ReadSelect extends Selection {
  /** The ORDER BY of the first query. Throws `Unsupported`. */
  readonly sortKeys: () => SortKey[];
  /** An item of the first query's select list. Undefined if it has none of that name. Throws `Unsupported`. */
  readonly selected: (name: string) => Expr | undefined;
}

/** Reads a SELECT for the rows that it returns. Throws `Unsupported` or `InputError`. */
export function readSelect(text: string, scope: SelectScope): ReadSelect {
  return located(scope.place, () => {
    const parsed = parse('', text, grammarOf(scope.dialect));
    const surroundings = surroundingsOf(parsed, scope);
    const all = readUnsliced(parsed.select, surroundings).map((block) => {
      checkSize(exists(block.query));
      const query = mapClauses(block.query, (clause) => withNulls(clause, surroundings));
      return { ...block, query: queryWithoutGenerated(query, scope.schema) };
    });
    const useful = all.length > 1 ? all.filter(({ query }) => mayHit(query)) : all;
    const [first] = (useful.length > 0 ? useful : all) as [Block];
    checkOutputs(first);
    const finished = (value: Expr): Expr => expressionWithoutGenerated(withNulls(value, surroundings), scope.schema, first.query);
    return {
      queries: useful.length > 0 ? useful.map(({ query }) => query) : [first.query],
      ...sliceOf(parsed.select, surroundings),
      sortKeys: () => first.sortKeys().map((key) => ({ ...key, value: finished(key.value) })),
      selected(name) {
        const output = first.outputs().find((each) => each.name === name);
        return output && finished(valueOf(output.read()));
      },
    };
  });
}
