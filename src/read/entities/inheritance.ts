import type { EntityMetadata } from 'typeorm';
import type { Field, Value } from '../../model/domain';
import { and, call, compare, integer, isNull, not, or, type Expr } from '../../model/expression';
import { parseDecimal } from '../../model/plain';
import type { Check, Column } from '../../model/schema';
import { isDeclaredRequired, targetsDeclaring } from '../../typeorm/declarations';
import { columnRef } from '../typing';
import { declarationOf, UNDECLARED, type Declaration } from './declaration';
import type { DeclaredTable } from './declared';
import type { ColumnMetadata } from './entities';
import { fieldOf, type Subject } from './field';
import type { Findings } from './findings';
import type { Requirement } from './requirement';
import type { ValidatorSwitches } from './validator-switches';

/** A class in a shared table, and what it alone says of a column. */
interface Owner extends Pick<Declaration, 'requirements' | 'rejectsNull'> {
  readonly entity: EntityMetadata;
}

export interface Ownership {
  /** What holds for the column in every row. */
  readonly common: Declaration;
  /** Empty without single-table inheritance. */
  readonly owners: readonly Owner[];
}

export interface ClassField {
  readonly entity: EntityMetadata;
  readonly field: Field;
}

export const UNOWNED: Ownership = { common: UNDECLARED, owners: [] };

function inherits({ target }: EntityMetadata, base: unknown): boolean {
  return (
    target === base ||
    (typeof target === 'function' && typeof base === 'function' && target.prototype instanceof base)
  );
}

function declarationIn(
  entity: EntityMetadata,
  column: ColumnMetadata,
  switches: readonly ValidatorSwitches[],
): Declaration {
  const declaration = declarationOf(
    column.embeddedMetadata?.type ?? entity.target,
    column.propertyName,
    switches,
  );
  // A relation's validators speak of the related entity, not of its key.
  const { names, requirements } = declaration;
  const rejectsNull = requirements.some((each) => each.rejectsNull && each.alwaysThrows === undefined);
  return column.isVirtual ? { ...UNDECLARED, names, rejectsNull } : declaration;
}

/** TypeORM gives the root every child's columns, so only the decorators tell whose a column is. */
function classesWith(column: ColumnMetadata, classes: readonly EntityMetadata[]): readonly EntityMetadata[] {
  const property = column.embeddedMetadata?.parentPropertyNames[0] ?? column.propertyName;
  const declaring = targetsDeclaring(property);
  const found = classes.filter((entity) => declaring.some((target) => inherits(entity, target)));
  return found.length > 0 ? found : classes;
}

/** TypeORM makes a child's columns nullable, whatever they declare. */
function isRequiredIn(entity: EntityMetadata, column: ColumnMetadata): boolean {
  return isDeclaredRequired(column.propertyName, (target) =>
    column.embeddedMetadata ? target === column.target : inherits(entity, target),
  );
}

/** Children come first, since a root is often abstract. */
function namesOfClasses([root, ...children]: readonly EntityMetadata[]): Requirement {
  const names = [...children, root].map((entity) => entity?.discriminatorValue);
  return { name: 'isIn', args: [names], text: 'the names of its classes' };
}

/** What the classes of a table say of one of its columns. */
export function ownershipOf(
  column: ColumnMetadata,
  { root, family }: DeclaredTable,
  switches: readonly ValidatorSwitches[],
): Ownership {
  if (!root.discriminatorColumn) return { common: declarationIn(root, column, switches), owners: [] };
  const classes = family.filter((entity) => entity.inheritancePattern === 'STI');
  const all = classesWith(column, classes).map((entity) => ({
    entity,
    ...declarationIn(entity, column, switches),
  }));
  const isCommon = ({ text }: Requirement): boolean =>
    all.every(({ requirements }) => requirements.some((other) => other.text === text));
  const [first = UNDECLARED] = all;
  const allRejectNull = all.length === classes.length && all.every((each) => each.rejectsNull);
  return {
    common: {
      ...first,
      names: all.flatMap((each) => each.names),
      requirements: [
        ...(column.isDiscriminator ? [namesOfClasses(classes)] : []),
        ...first.requirements.filter(isCommon),
      ],
      rejectsNull: allRejectNull,
      unjudged: [...new Set(all.flatMap((each) => each.unjudged))],
      generate: all.find((each) => each.generate)?.generate,
    },
    owners: all.map(({ entity, requirements, rejectsNull }) => ({
      entity,
      requirements: requirements.filter((each) => !isCommon(each)),
      rejectsNull: (rejectsNull && !allRejectNull) || isRequiredIn(entity, column),
    })),
  };
}

/** What a column may hold in the rows of each class. `mayOmit` lets them all leave it NULL. */
export function classFields(
  owners: readonly Owner[],
  column: Subject,
  mayOmit: boolean,
  findings: Findings,
): ClassField[] {
  return owners.map(({ entity, requirements, rejectsNull }) => {
    const nullable = column.nullable && (mayOmit || !rejectsNull);
    const field = fieldOf({ ...column, nullable, requiredByValidators: false }, requirements, findings);
    for (const { name } of field.rules?.filter((rule) => !column.values.rules?.includes(rule)) ?? []) {
      const cause = `${name} holds only for ${entity.name} among the classes that share the column, so values may not pass it`;
      findings.warnings.push({ place: column.place, cause });
    }
    return { entity, field };
  });
}

/** What makes a value of `column` also one of the narrower `field`, rules apart. */
function narrowing(table: string, column: Column, field: Field): Expr[] {
  const subject = columnRef(table, column);
  const constant = (value: Value): Expr => ({ kind: 'constant', value, type: columnRef(table, field).type });
  const [wide, own] = [column.domain, field.domain];
  const conditions: Expr[] = column.nullable && !field.nullable ? [not(isNull(subject))] : [];
  if (field.oneOf && field.oneOf.length !== column.oneOf?.length) {
    conditions.push(or(field.oneOf.map((value) => compare(subject, '=', constant(value)))));
  } else if ('min' in wide && 'min' in own) {
    if (own.min !== wide.min) conditions.push(compare(subject, '>=', constant(own.min)));
    if (own.max !== wide.max) conditions.push(compare(subject, '<=', constant(own.max)));
  } else if (wide.kind === 'string' && own.kind === 'string') {
    const length = call('length', [subject]);
    if (own.minLength > wide.minLength) conditions.push(compare(length, '>=', integer(own.minLength)));
    if (own.maxLength < wide.maxLength) conditions.push(compare(length, '<=', integer(own.maxLength)));
  }
  return conditions;
}

/** Holds one class's rows to its own field, in a column that the table's other classes fill differently. */
export function classCheck(
  table: string,
  discriminator: Column,
  column: Column,
  { entity, field }: ClassField,
): Check[] {
  const conditions = narrowing(table, column, field);
  if (conditions.length === 0) return [];
  const kind = columnRef(table, discriminator);
  const written = String(entity.discriminatorValue);
  const value = kind.type.kind === 'number' ? parseDecimal(written)?.value : written;
  if (value === undefined) return [];
  const condition = or([compare(kind, '!=', { kind: 'constant', value, type: kind.type }), and(conditions)]);
  return [{ condition, text: `what ${entity.name} requires of ${column.name}`, place: column.place }];
}
