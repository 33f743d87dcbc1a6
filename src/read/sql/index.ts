import { grammarOf } from '../../dialects/portable';
import type { Expr } from '../../model/expression';
import type { Query } from '../../model/query';
import { queryWithoutGenerated } from '../generated';
import { located, mistake } from '../typing';
import { readConditionNode } from './expression';
import { parse } from './parse';
import type { SqlScope } from './scope';
import { checkClauses, readQuery, type SelectScope } from './select';

export { Unsupported } from '../typing';
export { loadSqlParser } from './parse';
export { findColumn, tableScope, type SqlScope } from './scope';
export type { SelectScope } from './select';

/** Reads a guard, a check or a QueryBuilder condition. Throws `Unsupported` or `InputError`. */
export function readCondition(text: string, scope: SqlScope): Expr {
  return located(scope.place, () => {
    const parsed = parse('SELECT WHERE ', text, grammarOf(scope.dialect));
    checkClauses(parsed.select);
    if (parsed.select.sortClause) throw mistake('A condition cannot have ORDER BY');
    return readConditionNode(parsed.select.whereClause, parsed, scope);
  });
}

/** Reads a SELECT for the rows that it hits. Throws `Unsupported` or `InputError`. */
export function readSelect(text: string, scope: SelectScope): Query {
  return located(scope.place, () =>
    queryWithoutGenerated(readQuery(parse('', text, grammarOf(scope.dialect)), scope), scope.schema),
  );
}
