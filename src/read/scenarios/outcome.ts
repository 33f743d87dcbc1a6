import type { EntityManager, FindManyOptions, FindOptionsRelations, ObjectLiteral } from 'typeorm';
import { IsNull } from 'typeorm';
import type { Expr } from '../../model/expression';
import { entry } from '../../model/memo';
import type { ColumnMetadata } from '../entities/entities';
import { expression } from '../typing';
import { builderFor } from './builder';
import type { Context, Solution } from './translate/context';
import { fieldOf, whereOf } from './translate/keys';
import { operandOf } from './translate/terms';
import { concrete, valueOfTerm } from './translate/values';
import {
  fillIn,
  hasCall,
  partsOf,
  TOTALS,
  Unknown,
  type Lookup,
  type RowRef,
  type ScenarioTerm,
} from './written';

const unknownsIn = (returned: unknown): Unknown[] =>
  partsOf(returned).filter((part) => part instanceof Unknown);

/** What tells a row from the others: its primary key or, in a view that has none, all its columns. */
function keyColumnsOf({ entity }: RowRef): readonly ColumnMetadata[] {
  return entity.primaryColumns.length > 0 ? entity.primaryColumns : entity.columns;
}

const isListed = (row: RowRef): row is RowRef & { lookup: Lookup; position: number } =>
  'lookup' in row && row.position !== undefined;

/**
 * What must be solved for a test to be given what the method returned. A row is known by its key. Lists and totals are
 * left to the database, which needs only the values that their searches take.
 */
export function expressionsIn(context: Context, returned: unknown): Expr[] {
  const termsFor = (term: ScenarioTerm): ScenarioTerm[] => {
    if (term.kind === 'total') return unknownsIn(term.lookup.where).flatMap((each) => termsFor(each.term));
    if (term.kind !== 'row') return [term];
    return isListed(term.row) ? [] : keyColumnsOf(term.row).map((column) => fieldOf(term.row, column).term);
  };
  for (const { term } of unknownsIn(returned)) if (term.kind === 'total') operandOf(context, term);
  return unknownsIn(returned)
    .flatMap(({ term }) => termsFor(term))
    .map((term) => expression(operandOf(context, term)));
}

/** Loads what one case returns, through TypeORM. */
class Loader {
  private readonly lists = new Map<Lookup, Promise<ObjectLiteral[]>>();

  constructor(
    private readonly manager: EntityManager,
    private readonly context: Context,
    private readonly solution: Solution,
  ) {}

  private readonly concrete = (written: unknown): unknown => concrete(this.context, written, this.solution);

  async total({ name, lookup, column }: ScenarioTerm & { kind: 'total' }): Promise<number | null> {
    const value = `${TOTALS[name]}(${lookup.entity.name}.${column.propertyPath})`;
    const builder = builderFor(this.manager, lookup, this.concrete)
      .select(value, 'total')
      .orderBy()
      .cache(false);
    const { total = null } = (await builder.getRawOne<{ total: unknown }>()) ?? {};
    return total === null ? null : Number(total);
  }

  /** Null for a relation that is not set. */
  async row(row: RowRef): Promise<ObjectLiteral | null> {
    if (isListed(row)) return this.item(row, await this.list(row.lookup));
    const { target, primaryColumns } = row.entity;
    const key = keyColumnsOf(row).map((column) => [column, this.concrete(fieldOf(row, column))] as const);
    if (primaryColumns.length > 0 && key.some(([, value]) => value === null)) return null;
    const where = whereOf(key.map(([column, value]) => [column, value ?? IsNull()]));
    const lookup = 'lookup' in row ? row.lookup : undefined;
    if (lookup?.form === 'query' && (lookup.calls || lookup.joins.some(({ selects }) => selects))) {
      const isIt = (entity: ObjectLiteral): boolean =>
        key.every(([column, value]) => String(column.getEntityValue(entity)) === String(value));
      const selected = (await this.list(lookup)).find(isIt);
      if (selected) return selected;
    }
    const relations = (lookup?.form === 'find' ? lookup.relations : undefined) as
      | FindOptionsRelations<ObjectLiteral>
      | undefined;
    // Related rows that are soft-deleted stay hidden wherever they do for the search.
    const withDeleted = lookup?.withDeleted ?? true;
    return this.manager.findOneOrFail<ObjectLiteral>(target, { where, relations, withDeleted, cache: false });
  }

  private item(
    { name, position }: RowRef & { position: number },
    list: readonly ObjectLiteral[],
  ): ObjectLiteral {
    const item = list[position];
    if (!item) throw new Error(`The database has no ${name}: the search returns ${list.length} rows`);
    return item;
  }

  private list(lookup: Lookup): Promise<ObjectLiteral[]> {
    return entry(this.lists, lookup, () => {
      const { entity, withDeleted } = lookup;
      if (lookup.form === 'find') {
        const { where, skip, take, relations, order = {} } = lookup;
        const byKey = whereOf(entity.primaryColumns.map((column) => [column, 'ASC']));
        const options = {
          where,
          skip,
          take,
          relations,
          order: Object.keys(order as object).length > 0 ? order : byKey,
        };
        return this.manager.find(entity.target, {
          ...(this.concrete(options) as FindManyOptions),
          withDeleted,
          cache: false,
        });
      }
      const builder = builderFor(this.manager, lookup, this.concrete).cache(false);
      if (!hasCall(lookup, 'orderBy', 'addOrderBy') && !entity.orderBy) {
        const groups = builder.expressionMap.groupBys;
        const keys = lookup.raw
          ? groups
          : entity.primaryColumns.map(({ propertyPath }) => `${lookup.alias}.${propertyPath}`);
        for (const key of keys) builder.addOrderBy(key);
      }
      return lookup.raw ? builder.getRawMany<ObjectLiteral>() : builder.getMany();
    });
  }
}

/** What the method returned, with entities in place of rows and values in place of symbols. */
export async function loadOutcome(
  manager: EntityManager,
  context: Context,
  returned: unknown,
  solution: Solution,
): Promise<unknown> {
  const loader = new Loader(manager, context, solution);
  const loaded = new Map<unknown, unknown>();
  const keyOf = (term: ScenarioTerm): unknown => (term.kind === 'row' ? term.row.name : term);
  for (const { term } of unknownsIn(returned)) {
    if (loaded.has(keyOf(term))) continue;
    if (term.kind === 'row') loaded.set(keyOf(term), await loader.row(term.row));
    if (term.kind === 'total') loaded.set(term, await loader.total(term));
  }
  return fillIn(returned, ({ term }) =>
    loaded.has(keyOf(term)) ? loaded.get(keyOf(term)) : valueOfTerm(context, term, solution),
  );
}
