import type { EntityMetadata, ObjectLiteral, QueryRunner } from 'typeorm';

/**
 * An entity with no values yet. Its constructor runs, so that listeners find the properties that it sets, unless
 * it needs arguments. TypeORM accepts such a class only with `entitySkipConstructor`, and then skips it for loaded rows.
 */
export function blankEntity(metadata: EntityMetadata, runner: QueryRunner): ObjectLiteral {
  const asIfLoaded = (): ObjectLiteral =>
    metadata.create(runner, { fromDeserializer: true }) as ObjectLiteral;
  if (typeof metadata.target === 'function' && metadata.target.length > 0) return asIfLoaded();
  try {
    return metadata.create(runner) as ObjectLiteral;
  } catch {
    // `length` does not count the parameters of an inherited constructor.
    return asIfLoaded();
  }
}

/** Runs the entity's listeners and the subscribers for an event of its insertion. */
export function broadcastInsert(
  runner: QueryRunner,
  event: 'BeforeInsert' | 'AfterInsert',
  metadata: EntityMetadata,
  entity: ObjectLiteral,
): Promise<void> {
  return runner.broadcaster.broadcast(event, metadata, entity);
}
