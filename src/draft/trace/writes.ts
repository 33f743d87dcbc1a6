import type { EntityMetadata } from 'typeorm';
import { entry } from '../../model/memo';
import type { ColumnMetadata } from '../../read/entities/entities';
import { constant, filterOf, keyOf, operator, termsOf, UNKNOWN, type Term } from '../path';
import { requireRows, type Asked } from './searches';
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

/** The filler's texts are shorter than this. */
const LONG_TEXT = 255;

/** Records what an input must be for the database to take it in a column. */
function noteInput(asked: Omit<Asked, 'query'>, column: ColumnMetadata, input: Term): void {
  const { trace, entity } = asked;
  const searching = ({ entityMetadata, propertyPath }: ColumnMetadata): Asked => ({
    ...asked,
    entity: entityMetadata,
    query: { entity: entityMetadata.name, options: { where: filterOf([[propertyPath, input]]) } },
  });
  const wasSearched = ({ name }: EntityMetadata): boolean =>
    trace.steps.some(
      (step) =>
        step.kind === 'search' &&
        step.query.entity === name &&
        termsOf(step).some((term) => keyOf(term) === keyOf(input)),
    );
  const { referencedColumn: key, length } = column;
  const isUnique = [...entity.uniques, ...entity.indices.filter((index) => index.isUnique)].some(
    ({ columns }) => columns.length === 1 && columns[0] === column,
  );
  if (key && !wasSearched(key.entityMetadata)) requireRows(searching(key), 'one');
  if (isUnique && !wasSearched(entity)) requireRows(searching(column), 'none');
  if (key || !(Number(length) > 0 && Number(length) < LONG_TEXT) || wasSearched(entity)) return;
  const subject: Term = { kind: 'call', name: 'length', self: input, args: [] };
  trace.guard({ kind: 'guard', subject, test: operator('LessThanOrEqual', constant(Number(length))) });
}

export function noteChange(asked: Omit<Asked, 'query'>, values: Values): void {
  for (const [path, value] of values) {
    const column = asked.entity.findColumnWithPropertyPathStrict(path);
    if (column && termOf(value).kind === 'input') noteInput(asked, column, termOf(value));
  }
  entry(asked.trace.writes, asked.entity.name, () => []).push(...values);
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
