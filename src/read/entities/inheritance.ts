import { getMetadataArgsStorage, type EntityMetadata } from 'typeorm';
import type { Field, Value } from '../../model/domain';
import { and, compare, isNull, not, or, type ColumnRef, type Expr } from '../../model/expression';
import type { Check, Column } from '../../model/schema';
import { columnRef } from '../typing';
import { declarationOf, type Declaration } from './declaration';
import type { DeclaredTable } from './declared';
import type { ColumnMetadata } from './entities';

/** An entity that has a column, and what it says of it. */
export interface Owner extends Declaration {
  readonly entity: EntityMetadata;
  /** It declares the column NOT NULL, which TypeORM overrules in a table that other classes share. */
  readonly required: boolean;
}

function inherits({ target }: EntityMetadata, base: unknown): boolean {
  return (
    target === base ||
    (typeof target === 'function' && typeof base === 'function' && target.prototype instanceof base)
  );
}

/** The entities of a table that have this column. There are several only with single-table inheritance. */
export function ownersOf(column: ColumnMetadata, { family }: DeclaredTable): Owner[] {
  const { embeddedMetadata: embedded, propertyName } = column;
  const classes = family.filter((entity) => entity.inheritancePattern === 'STI' || entity === family[0]);
  const { columns, relations, embeddeds } = getMetadataArgsStorage();
  const named = (name: string | undefined) => (args: { propertyName: string }) => args.propertyName === name;
  const shared = classes.length > 1;
  const declaring = shared
    ? [...columns, ...relations, ...embeddeds].filter(named(embedded?.parentPropertyNames[0] ?? propertyName))
    : [];
  const owners = classes.filter((entity) => declaring.some((args) => inherits(entity, args.target)));
  return (owners.length > 0 ? owners : classes).map((entity) => {
    const args = shared
      ? columns
          .filter(named(propertyName))
          .findLast(({ target }) => (embedded ? target === column.target : inherits(entity, target)))
      : undefined;
    const declaration = declarationOf(embedded?.type ?? entity.target, propertyName);
    return {
      ...declaration,
      // A relation's validators speak of the related entity, not of its key.
      ...(column.isVirtual && { requirements: [], unjudged: [], generate: undefined }),
      entity,
      required: args?.mode === 'regular' && !args.options.nullable && args.options.default === undefined,
    };
  });
}

/** The values that tell a table's classes apart, children first. */
export function discriminatorValues({ family }: DeclaredTable): string[] {
  const classes = family.filter((entity) => entity.inheritancePattern === 'STI');
  const values = [
    ...classes
      .slice(1)
      .map((entity) => String(entity.discriminatorValue))
      .sort(),
    String(classes[0]?.discriminatorValue),
  ];
  return [...new Set(values)];
}

/** What makes a value of `column` also one of the narrower `field`, rules apart. */
function narrowing(subject: ColumnRef, column: Field, field: Field): Expr[] {
  const constant = (value: Value): Expr => ({ kind: 'constant', value, type: columnRef('', field).type });
  const length: Expr = { kind: 'length', operand: subject };
  const size = (value: number): Expr => ({
    kind: 'constant',
    value: BigInt(value),
    type: { kind: 'number', scale: 0 },
  });
  const [wide, own] = [column.domain, field.domain];
  return [
    column.nullable && !field.nullable && not(isNull(subject)),
    field.oneOf &&
      field.oneOf.length !== column.oneOf?.length &&
      or(field.oneOf.map((value) => compare(subject, '=', constant(value)))),
    'min' in wide && 'min' in own && own.min !== wide.min && compare(subject, '>=', constant(own.min)),
    'max' in wide && 'max' in own && own.max !== wide.max && compare(subject, '<=', constant(own.max)),
    wide.kind === 'string' &&
      own.kind === 'string' &&
      own.minLength > wide.minLength &&
      compare(length, '>=', size(own.minLength)),
    wide.kind === 'string' &&
      own.kind === 'string' &&
      own.maxLength < wide.maxLength &&
      compare(length, '<=', size(own.maxLength)),
  ].filter((condition) => typeof condition === 'object');
}

/** Holds one class's rows to `field`, in a column that the table's other classes fill differently. */
export function classCheck(
  table: string,
  discriminator: Column,
  { entity }: Owner,
  column: Column,
  field: Field,
): Check[] {
  const conditions = narrowing(columnRef(table, column), column, field);
  if (conditions.length === 0) return [];
  const kind = columnRef(table, discriminator);
  const written = String(entity.discriminatorValue);
  const value = kind.type.kind === 'number' ? BigInt(written) : written;
  const condition = or([compare(kind, '!=', { kind: 'constant', value, type: kind.type }), and(conditions)]);
  return [{ condition, text: `what ${entity.name} requires of ${column.name}`, place: column.place }];
}
