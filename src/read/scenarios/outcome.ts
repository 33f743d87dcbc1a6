import type { EntityManager, FindOptionsRelations, ObjectLiteral } from 'typeorm';
import type { Expr } from '../../model/expression';
import { expression } from '../typing';
import type { Context, Solution } from './translate/context';
import { fieldOf, whereOf } from './translate/keys';
import { operandOf } from './translate/terms';
import { concrete, valueOfTerm } from './translate/values';
import { fillIn, partsOf, Unknown, type RowRef } from './written';

const unknownsIn = (returned: unknown): Unknown[] =>
  partsOf(returned).filter((part) => part instanceof Unknown);

/** What must be solved for a test to be given what the method returned. A row is known by its primary key. */
export function expressionsIn(context: Context, returned: unknown): Expr[] {
  return unknownsIn(returned)
    .flatMap(({ term }) =>
      term.kind === 'row'
        ? term.row.entity.primaryColumns.map((column) => fieldOf(term.row, column).term)
        : [term],
    )
    .map((term) => expression(operandOf(context, term)));
}

/** Null for a relation that is not set. */
async function loadRow(
  manager: EntityManager,
  context: Context,
  row: RowRef,
  solution: Solution,
): Promise<ObjectLiteral | null> {
  const { target, primaryColumns } = row.entity;
  const key = primaryColumns.map(
    (column) => [column, concrete(context, fieldOf(row, column), solution)] as const,
  );
  if (key.some(([, value]) => value === null)) return null;
  const find = 'lookup' in row && row.lookup.form === 'find' ? row.lookup : undefined;
  const relations = find?.relations as FindOptionsRelations<ObjectLiteral> | undefined;
  // Related rows that are soft-deleted stay hidden wherever they do for the search.
  const withDeleted = !('lookup' in row) || row.lookup.withDeleted;
  return manager.findOneOrFail<ObjectLiteral>(target, {
    where: whereOf(key),
    relations,
    withDeleted,
    cache: false,
  });
}

/** What the method returned, with entities in place of rows and values in place of symbols. */
export async function loadOutcome(
  manager: EntityManager,
  context: Context,
  returned: unknown,
  solution: Solution,
): Promise<unknown> {
  const rows = new Map<string, unknown>();
  for (const { term } of unknownsIn(returned)) {
    if (term.kind === 'row' && !rows.has(term.row.name))
      rows.set(term.row.name, await loadRow(manager, context, term.row, solution));
  }
  return fillIn(returned, ({ term }) =>
    term.kind === 'row' ? rows.get(term.row.name) : valueOfTerm(context, term, solution),
  );
}
