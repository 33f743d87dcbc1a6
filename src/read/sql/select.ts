import type { Node, SelectStmt } from 'libpg-query';
import { grammarOf } from '../../dialects/portable';
import { and, TRUE, type ColumnRef } from '../../model/expression';
import type { Query, Source } from '../../model/query';
import { columnOf, keysOf, type Schema, type Table } from '../../model/schema';
import { columnRef, comparison } from '../typing';
import { mistake, unsupported } from '../typing/errors';
import { readConditionNode, readTerm } from './expression';
import { readFrom } from './from';
import type { Parsed } from './parse';
import { findAlias, findColumn, type SqlScope } from './scope';
import { namesOf } from './term';

export interface SelectScope extends Omit<SqlScope, 'column'> {
  readonly schema: Schema;
}

type Tables = ReadonlyMap<string, Table>;

const CLAUSES: readonly (readonly [keyof SelectStmt, string])[] = [
  ['larg', 'UNION, INTERSECT or EXCEPT'],
  ['withClause', 'WITH'],
  ['valuesLists', 'VALUES'],
  ['intoClause', 'INTO'],
  ['groupClause', 'GROUP BY'],
  ['havingClause', 'HAVING'],
  ['windowClause', 'WINDOW'],
  ['limitCount', 'LIMIT'],
  ['limitOffset', 'OFFSET'],
];

/** Refuses the clauses that change how many rows there are. */
export function checkClauses(select: SelectStmt): void {
  const found = CLAUSES.find(([key]) => select[key] !== undefined);
  if (found) throw unsupported(found[1]);
}

/** The columns that one item of the select list names; undefined for a computed value. */
function readTarget(target: Node, parsed: Parsed, scope: SqlScope, tables: Tables): ColumnRef[] | undefined {
  const value = 'ResTarget' in target ? target.ResTarget.val : undefined;
  const [name, alias] = value && 'ColumnRef' in value ? namesOf(value.ColumnRef.fields).toReversed() : [];
  if (name === '*') {
    const among = alias === undefined ? [...tables] : [findAlias(alias, tables)];
    if (!parsed.select.distinctClause) return [];
    return among.flatMap(([each, table]) =>
      [...table.columns.values()].map((column) => columnRef(each, column)),
    );
  }
  const term = readTerm(value, parsed, scope);
  return term.kind === 'column' ? [term] : undefined;
}

/** Whether DISTINCT counts rows of the first table. Where it changes nothing, it is dropped. */
function readDistinct(
  clause: readonly Node[],
  targets: readonly (ColumnRef[] | undefined)[],
  tables: Tables,
): boolean {
  if (clause.some((node) => Object.keys(node).length > 0)) throw unsupported('DISTINCT ON');
  const selected = targets.flatMap((columns) => columns ?? []);
  const identified = [...tables].map(([alias, table]) => {
    const isSelected = (name: string): boolean =>
      !columnOf(table, name).nullable &&
      selected.some((each) => each.alias === alias && each.column === name);
    return keysOf(table).some(({ columns, where }) => !where && columns.every(isSelected));
  });
  if (identified.every(Boolean)) return false;
  const [first] = tables.keys();
  if (identified[0] && targets.every((columns) => columns?.every(({ alias }) => alias === first)))
    return true;
  throw unsupported(
    'DISTINCT over these columns',
    'Select a key of the first table, and no column of another.',
  );
}

export function readQuery(parsed: Parsed, { schema, ...given }: SelectScope): Query {
  const { select } = parsed;
  checkClauses(select);
  const tables = new Map<string, Table>();
  const shared = new Set<string>();
  const scope: SqlScope = { ...given, column: (path) => findColumn(path, tables, shared) };

  const from = readFrom(select.fromClause ?? [], schema).map(
    ({ alias, table, join, on, using = [] }): Source => {
      if (tables.has(alias)) throw mistake(`"${alias}" is in FROM twice`, 'Give each its own alias.');
      const earlier = using.map((name) => scope.column([name]));
      tables.set(alias, table);
      const equalities = earlier.map((column, at) => {
        const own = findColumn([alias, using[at] ?? ''], tables);
        shared.add(own.column);
        return comparison(column, '=', own, grammarOf(scope.dialect));
      });
      return {
        table: table.name,
        alias,
        join,
        on: on ? readConditionNode(on, parsed, scope) : and(equalities),
      };
    },
  );
  const where = select.whereClause ? readConditionNode(select.whereClause, parsed, scope) : TRUE;
  const targets = (select.targetList ?? []).map((target) => readTarget(target, parsed, scope, tables));
  return {
    from,
    where,
    distinct: !!select.distinctClause && readDistinct(select.distinctClause, targets, tables),
  };
}
