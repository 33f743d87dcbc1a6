import type { EntityMetadata } from 'typeorm';
import { and, isNull, not, or, type Expr } from '../../../model/expression';
import { rejectsMissingValues } from '../../../typeorm/query-builder';
import type { ColumnMetadata } from '../../entities/entities';
import { didYouMean } from '../../suggest';
import { mistake } from '../../typing';
import { unsupported } from '../../typing/errors';
import { COMPARISONS, describe } from '../describe';
import { propertiesOf } from '../rows';
import { isOperator, partsOf, Unknown, type Parameters, type RelationMetadata } from '../written';
import type { Context } from './context';
import type { Joins } from './joins';
import { holdsKey, keyOf, whereOf } from './keys';
import { readSql } from './sql';
import { operandOf } from './terms';
import { testOf, type Subject } from './tests';
import { concrete } from './values';

/** One search's `where` objects. Those of a QueryBuilder add no joins. */
export interface Finding {
  readonly context: Context;
  readonly joins: Joins;
  readonly form: 'find' | 'query';
  readonly withDeleted: boolean;
  readonly parameters: Parameters;
}

/** The parameters of every `Raw`. They share one set of names. */
export function rawParameters(where: unknown): Parameters {
  const sets = partsOf(where).flatMap((part) => (isOperator(part) && part.objectLiteralParameters) || []);
  return Object.fromEntries(sets.flatMap((set) => Object.entries(set)));
}

/** What becomes of a null or an undefined: a test for NULL, or no condition. */
function isTestForNull(
  { context, form }: Finding,
  entity: EntityMetadata,
  path: string,
  value: null | undefined,
): boolean {
  const chosen =
    context.dataSource.options.invalidWhereValuesBehavior?.[value === null ? 'null' : 'undefined'];
  const behavior =
    form === 'query' ? 'throw' : (chosen ?? (rejectsMissingValues(entity) ? 'throw' : 'ignore'));
  const fix = value === null ? 'Write IsNull().' : 'Give it a value, or leave it out.';
  if (behavior === 'throw') throw mistake(`${path} is ${value} in a where`, fix);
  if (behavior === 'ignore') context.warn(`${path} is ${value}, so TypeORM drops its condition`, fix);
  return behavior === 'sql-null';
}

function columnTest(
  { context, joins, parameters }: Finding,
  alias: string,
  column: ColumnMetadata,
  test: unknown,
  prepare?: Subject['prepare'],
): Expr {
  const sql: Subject['sql'] = {
    path: `${alias}.${column.propertyPath}`,
    read: (parts) => readSql(context, parts, parameters, joins),
  };
  const condition = testOf(context, { operand: joins.column(alias, column), sql, prepare }, test);
  // Given null, TypeORM would throw or drop the condition.
  const value =
    test instanceof Unknown && test.term.kind !== 'row' ? operandOf(context, test.term) : undefined;
  if (value?.kind === 'input' && context.mayBeNull(value.name))
    context.require({ condition: not(isNull(value)), text: `${describe(test)} is not null` });
  return condition;
}

/** A row as the `where` that selects it by its key. Anything else is left as it is. */
function byKey({ context }: Finding, relation: RelationMetadata, value: unknown): unknown {
  if (!(value instanceof Unknown) || value.term.kind !== 'row') return value;
  const where = whereOf(keyOf(value.term.row, relation));
  context.bindings.set(value, (solution) => concrete(context, where, solution));
  return where;
}

/** An operator on a relation tests its first join column, and there a row stands for its key. */
function relationOperator(finding: Finding, alias: string, relation: RelationMetadata, test: unknown): Expr {
  const { context } = finding;
  const [column, second] = relation.joinColumns;
  const isOrder = isOperator(test) && test.type !== 'equal' && test.type in COMPARISONS;
  if (isOrder && (relation.isOneToMany || relation.isManyToMany))
    throw unsupported(
      `Counting ${relation.propertyPath} inside a where`,
      'Find the row, and use db.count for its relation.',
    );
  if (!column || !holdsKey(relation) || (isOrder && finding.form === 'find'))
    throw mistake(
      `TypeORM does not allow ${describe(test)} on the relation ${relation.propertyPath}`,
      'Test one of its columns.',
    );
  return columnTest(finding, alias, column, test, (value) => {
    if (!(value instanceof Unknown) || value.term.kind !== 'row') return value;
    if (second) throw unsupported('A row with a composite key inside an operator', 'Give the row itself.');
    const key = keyOf(value.term.row, relation)[0]?.[1];
    context.bindings.set(value, (solution) => concrete(context, key, solution));
    return key;
  });
}

function keyTest(finding: Finding, alias: string, relation: RelationMetadata, where: unknown): Expr {
  const tests = (holdsKey(relation) ? relation.joinColumns : []).map((column) => {
    const names = column.referencedColumn?.propertyPath.split('.') ?? [];
    return [column, names.reduce((outer, name) => (outer as Parameters | undefined)?.[name], where)] as const;
  });
  if (tests.length > 0 && tests.every(([, test]) => test !== undefined))
    return and(tests.map(([column, test]) => columnTest(finding, alias, column, test)));
  throw unsupported(
    `A filter on ${relation.propertyPath} in a QueryBuilder's where object, other than by its key,`,
    'Join the relation, and write the condition as a string.',
  );
}

function relationTest(
  finding: Finding,
  alias: string,
  relation: RelationMetadata,
  value: unknown,
): Expr | undefined {
  const { form } = finding;
  if (isOperator(value)) return relationOperator(finding, alias, relation, value);
  const where = byKey(finding, relation, value);
  if (typeof where !== 'object' || where instanceof Unknown) {
    const key = relation.inverseEntityMetadata.primaryColumns[0]?.propertyPath;
    const fix = `Write ${relation.propertyName}: { ${key}: ${describe(value)} }.`;
    throw mistake(
      `${relation.propertyPath} is a relation, so TypeORM would ignore a plain value for it`,
      fix,
    );
  }
  if (form === 'query') return keyTest(finding, alias, relation, where);
  return whereCondition(finding, joinedAlias(finding, alias, relation), where);
}

/** Joins a relation as `find` does, unless it has been. */
export function joinedAlias(
  { joins, withDeleted }: Finding,
  alias: string,
  relation: RelationMetadata,
): string {
  const joined = `${alias}_${relation.propertyPath.replaceAll('.', '_')}`;
  if (!joins.has(joined))
    joins.joinRelation(alias, relation, joined, 'left', () => and(withDeleted ? [] : joins.live(joined)));
  return joined;
}

function propertyTest(finding: Finding, alias: string, path: string, value: unknown): Expr | undefined {
  const entity = finding.joins.entityOf(alias);
  const column = entity.findColumnWithPropertyPathStrict(path);
  const relation = entity.findRelationWithPropertyPath(path);
  if (!column && !relation && !entity.findEmbeddedWithPropertyPath(path))
    throw mistake(
      `${entity.name} has no column or relation "${path}"`,
      didYouMean(path, propertiesOf(entity)),
    );
  if (value === null || value === undefined) {
    const isKept = isTestForNull(finding, entity, path, value);
    return isKept ? isNull(finding.joins.resolve([alias, path])) : undefined;
  }
  if (column) return columnTest(finding, alias, column, value);
  return relation
    ? relationTest(finding, alias, relation, value)
    : whereCondition(finding, alias, value, `${path}.`);
}

/** The condition of a `where` object or array. Undefined if it has none: TypeORM then leaves it out of an OR. */
export function whereCondition(
  finding: Finding,
  alias: string,
  where: unknown,
  prefix = '',
): Expr | undefined {
  if (typeof where !== 'object' || where === null || where instanceof Unknown || isOperator(where))
    throw mistake(
      `${prefix.slice(0, -1) || 'A where'} takes an object of properties, and is given ${describe(where)}`,
    );
  const found = Array.isArray(where)
    ? where.map((item) => whereCondition(finding, alias, item, prefix))
    : Object.entries(where).map(([key, value]) => propertyTest(finding, alias, prefix + key, value));
  const conditions = found.filter((condition) => condition !== undefined);
  return conditions.length === 0 ? undefined : (Array.isArray(where) ? or : and)(conditions);
}
