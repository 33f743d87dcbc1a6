import type { EntityMetadata } from 'typeorm';
import type { ColumnMetadata } from '../../read/entities/entities';
import {
  constant,
  filterOf,
  keyOf,
  memberAt,
  NOT_NULL,
  operator,
  termsOf,
  UNKNOWN,
  type Term,
} from '../path';
import { requireRows, rowWithKey, type Asked } from './searches';
import type { Trace, Write } from './trace';
import { isObject, itemsOf, memberOf, setMember, termOf, traced, type Traced } from './traced';

type Values = Write['values'];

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
  trace.guard({
    kind: 'guard',
    subject,
    test: operator('LessThanOrEqual', constant(Number(length))),
    isForWrite: true,
  });
}

/** Records writes that are made at once, and gives them. */
export function noteWrites(asked: Omit<Asked, 'query'>, given: readonly Omit<Write, 'entity'>[]): Write[] {
  const { entity, trace } = asked;
  for (const [path, value] of given.flatMap(({ values }) => values)) {
    const column = entity.findColumnWithPropertyPathStrict(path);
    if (column && termOf(value).kind === 'input') noteInput(asked, column, termOf(value));
  }
  const writes = given.map((write) => ({ ...write, entity }));
  trace.writes.push(...writes);
  return writes;
}

/** Records the rows that `save` writes along with this one. */
function noteCascades(asked: Omit<Asked, 'query'>, row: Traced, seen: Set<unknown>): void {
  seen.add(row.value);
  for (const relation of asked.entity.relations.filter(({ isCascadeInsert }) => isCascadeInsert)) {
    const inner = { ...asked, entity: relation.inverseEntityMetadata };
    // Reading a loaded list through `memberOf` would make its length a condition.
    const related = [Object.getOwnPropertyDescriptor(row.value, relation.propertyName)?.value]
      .flat()
      .map((each) => traced(each));
    for (const each of related.filter(
      ({ value, origin }) => isObject(value) && !origin && !seen.has(value),
    )) {
      noteWrites(inner, [{ values: noteValues(inner.entity, each) }]);
      noteCascades(inner, each, seen);
    }
  }
}

/** Records that rows are saved. The function that it gives is for when the database has filled in their keys. */
export function noteSaved(asked: Omit<Asked, 'query'>, given: Traced): () => void {
  const rows = Array.isArray(given.value) ? itemsOf(given) : [given];
  const keyIn = (row: Traced): Term =>
    termOf(memberOf(row, asked.entity.primaryColumns[0]?.propertyName ?? ''));
  noteWrites(
    asked,
    rows.map((row) => ({ values: noteValues(asked.entity, row), row: rowWithKey(asked, keyIn(row)) })),
  );
  for (const row of rows) noteCascades(asked, row, new Set());
  const generated = asked.entity.generatedColumns.map(({ propertyName }) => propertyName);
  const missing = rows.flatMap((row) =>
    generated.filter((key) => memberOf(row, key).value === undefined).map((key) => ({ row, key })),
  );
  return () => {
    for (const { row, key } of missing)
      if (isObject(row.value)) setMember(row.value, key, traced(memberOf(row, key).value, { term: UNKNOWN }));
  };
}

/** A write shows only if the row had another value before, so this asks for one wherever the path leaves it open. */
export function askForOtherValues(trace: Trace): void {
  const said = trace.steps.map(keyOf).join();
  for (const { entity, row, values } of trace.writes)
    for (const [path, { value, origin }] of values) {
      const column = entity.findColumnWithPropertyPathStrict(path);
      if (!row || !column || origin || column.referencedColumn || said.includes(column.propertyName))
        continue;
      // Any other value with no origin may differ from run to run, as a hash does.
      const isFixed = typeof value === 'boolean' || value === 0 || column.enum !== undefined;
      if (value === null ? !column.isNullable : column.isNullable || column.isArray || !isFixed) continue;
      const test =
        value === null
          ? NOT_NULL
          : typeof value === 'boolean'
            ? constant(!value)
            : operator('Not', constant(value));
      const property = { entity: entity.name, path: path.split('.') };
      trace.guard({ kind: 'guard', subject: memberAt(row, column), test, property, isForWrite: true });
    }
}
