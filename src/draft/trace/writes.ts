import type { EntityMetadata } from 'typeorm';
import { entry } from '../../model/memo';
import { keyOf, termsOf, UNKNOWN, type Term } from '../path';
import { requireRow, type Asked } from './searches';
import { isObject, itemsOf, memberOf, setMember, termOf, traced, type Traced } from './traced';

/** Values by the path of their property. An amount that is added or taken has ` +` or ` -` after the path. */
type Values = readonly (readonly [property: string, value: Traced])[];

/** What an object gives each of the entity's columns. */
export function noteValues({ columns }: EntityMetadata, given: Traced): Values {
  const follow = (self: Traced, key: string): Traced => (isObject(self.value) ? memberOf(self, key) : self);
  return columns
    .map(({ propertyPath }) => [propertyPath, propertyPath.split('.').reduce(follow, given)] as const)
    .filter(([, { value }]) => value !== undefined);
}

/** Records a write. An input that it puts into a foreign key needs its parent row. */
export function noteChange(asked: Omit<Asked, 'query'>, values: Values): void {
  const { trace, entity } = asked;
  for (const [path, value] of values) {
    const { referencedColumn: key } = entity.findColumnWithPropertyPathStrict(path) ?? {};
    if (!key || termOf(value).kind !== 'input') continue;
    const where: Term = { kind: 'object', entries: [[key.propertyName, termOf(value)]] };
    const isFound = trace.steps.some(
      (step) =>
        step.kind === 'search' &&
        step.query.entity === key.entityMetadata.name &&
        termsOf(step).some((term) => keyOf(term) === keyOf(termOf(value))),
    );
    if (!isFound)
      requireRow({
        ...asked,
        entity: key.entityMetadata,
        query: { entity: key.entityMetadata.name, options: { where } },
      });
  }
  entry(trace.writes, entity.name, () => []).push(...values);
}

/** Records that rows are saved. The function that it gives is for when the database has filled in their keys. */
export function noteSaved(asked: Omit<Asked, 'query'>, given: Traced): () => void {
  const rows = Array.isArray(given.value) ? itemsOf(given) : [given];
  noteChange(
    asked,
    rows.flatMap((row) => noteValues(asked.entity, row)),
  );
  const generated = asked.entity.generatedColumns.map(({ propertyName }) => propertyName);
  const missing = rows.flatMap((row) =>
    generated.filter((key) => memberOf(row, key).value === undefined).map((key) => ({ row, key })),
  );
  return () => {
    for (const { row, key } of missing)
      if (isObject(row.value)) setMember(row.value, key, traced(memberOf(row, key).value, { term: UNKNOWN }));
  };
}
