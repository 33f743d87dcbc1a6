import { getMetadataArgsStorage, type DataSource, type EntityMetadata } from 'typeorm';

// TypeORM builds metadata only as it connects. These stand-ins answer from the decorators, and tell no more than
// an entity's name and whether a property is a relation, an embedded or a column.

interface Declaration {
  readonly target: unknown;
  readonly propertyName: string;
  readonly type: unknown;
}

function asClass(target: unknown): Function {
  if (typeof target === 'function') return target;
  throw new TypeError('Only a class has decorators to read.');
}

/** The class that the relation or the embedded at this path of properties holds. */
function classAt(owner: Function, path: string, declarations: readonly Declaration[]): Function | undefined {
  const dot = path.lastIndexOf('.');
  const holder = dot < 0 ? owner : classAt(owner, path.slice(0, dot), getMetadataArgsStorage().embeddeds);
  const found = declarations.findLast(
    ({ target, propertyName }) =>
      propertyName === path.slice(dot + 1) &&
      (target === holder || Object.prototype.isPrototypeOf.call(target, holder as object)),
  );
  return found && asClass((asClass(found.type) as () => unknown)());
}

function declaredMetadata(entity: Function): EntityMetadata {
  const { embeddeds, relations } = getMetadataArgsStorage();
  const standIn = {
    name: entity.name,
    columns: [],
    allEmbeddeds: [],
    relations: [],
    findColumnWithPropertyPathStrict: (propertyPath: string) =>
      classAt(entity, propertyPath, [...embeddeds, ...relations]) ? undefined : { propertyPath },
    findEmbeddedWithPropertyPath: (path: string) => classAt(entity, path, embeddeds),
    findRelationWithPropertyPath: (path: string) => ({
      inverseEntityMetadata: declaredMetadata(asClass(classAt(entity, path, relations))),
    }),
  };
  return standIn as unknown as EntityMetadata;
}

/** Stands in for a data source that is not connected yet. It throws for an entity that is not a class. */
export const DECLARED_ENTITIES = {
  hasMetadata: () => true,
  getMetadata: (target: unknown) => declaredMetadata(asClass(target)),
} as unknown as DataSource;
