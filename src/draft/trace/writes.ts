import type { EntityMetadata } from 'typeorm';
import { unquote, wordsIn } from '../../dialects/sql-text';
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
  type DraftTerm,
} from '../path';
import { requireRows, rowWithKey, type Asked } from './searches';
import type { Assignment, Trace, Write } from './trace';
import { isObject, itemsOf, memberOf, setMember, termOf, traced, type Traced } from './traced';

/** What an object gives each of the entity's columns. */
export function assignmentsIn({ columns }: EntityMetadata, given: Traced): Assignment[] {
  const follow = (self: Traced, key: string): Traced => (isObject(self.value) ? memberOf(self, key) : self);
  return columns
    .map((column) => ({ column, value: column.propertyPath.split('.').reduce(follow, given) }))
    .filter(({ value }) => value.value !== undefined);
}

/** Reads SQL for a column's new value: a parameter, or the column plus or minus an amount. `read` gives a parameter. */
export function assignmentBySql(
  column: ColumnMetadata,
  sql: string,
  read: (name: string) => Traced | undefined,
): Assignment[] {
  const [, old, op, amount = ''] = /^(?:(\S+?)\s*([+-])\s*)?(:\w+|[\d.]+)$/.exec(sql.trim()) ?? [];
  const value = amount.startsWith(':') ? read(amount.slice(1)) : amount && traced(Number(amount));
  const isOwn = old === undefined || [column.databaseName, column.propertyName].includes(unquote(old));
  return value && isOwn ? [{ column, value, op: op as Assignment['op'] }] : [];
}

/** The filler's texts are shorter than this. */
const LONG_TEXT = 255;

/** Records what an input must be for the database to take it in a column. */
function noteInput(asked: Omit<Asked, 'query'>, column: ColumnMetadata, input: DraftTerm): void {
  const { trace, entity } = asked;
  const searching = ({ entityMetadata, propertyPath }: ColumnMetadata): Asked => ({
    ...asked,
    entity: entityMetadata,
    query: { entity: entityMetadata.name, options: { where: filterOf([[propertyPath, input]]) } },
  });
  const wasSearched = ({ name }: EntityMetadata): boolean =>
    trace
      .searches()
      .some(
        (step) => step.query.entity === name && termsOf(step).some((term) => keyOf(term) === keyOf(input)),
      );
  const { referencedColumn: key, length } = column;
  const isUnique = [...entity.uniques, ...entity.indices.filter((index) => index.isUnique)].some(
    ({ columns }) => columns.length === 1 && columns[0] === column,
  );
  if (key && !wasSearched(key.entityMetadata)) requireRows(searching(key), 'one');
  if (isUnique && !wasSearched(entity)) requireRows(searching(column), 'none');
  if (key || !(Number(length) > 0 && Number(length) < LONG_TEXT) || wasSearched(entity)) return;
  const subject: DraftTerm = { kind: 'call', name: 'length', self: input, args: [] };
  trace.guard({
    kind: 'guard',
    subject,
    test: operator('LessThanOrEqual', constant(Number(length))),
    isForWrite: true,
  });
}

/** Records writes that are made at once, and gives them. */
export function noteWrites(asked: Omit<Asked, 'query'>, given: readonly Omit<Write, 'entity'>[]): Write[] {
  const { entity, site, trace } = asked;
  for (const { column, value, op } of given.flatMap(({ values }) => values)) {
    if (op || termOf(value).kind !== 'input') continue;
    noteInput(asked, column, termOf(value));
    // An optional field that is only copied takes no branch, and still deserves a test.
    trace.note(`${site} writes ${entity.name}.${column.propertyPath}`);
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
      noteWrites(inner, [{ values: assignmentsIn(inner.entity, each) }]);
      noteCascades(inner, each, seen);
    }
  }
}

/** Records that rows are saved. The function that it gives is for when the database has filled in their keys. */
export function noteSaved(asked: Omit<Asked, 'query'>, given: Traced): () => void {
  const rows = Array.isArray(given.value) ? itemsOf(given) : [given];
  const keyIn = (row: Traced): DraftTerm =>
    termOf(memberOf(row, asked.entity.primaryColumns[0]?.propertyName ?? ''));
  noteWrites(
    asked,
    rows.map((row) => ({ values: assignmentsIn(asked.entity, row), row: rowWithKey(asked, keyIn(row)) })),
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

/** Whether a step of the path says anything of a property with this name. */
function isMentioned({ steps }: Trace, { propertyName, databaseName }: ColumnMetadata): boolean {
  const namesIn = (term: DraftTerm): unknown[] => {
    if (term.kind === 'constant') return typeof term.value === 'string' ? wordsIn(term.value) : [];
    return term.kind === 'object'
      ? term.entries.map(([key]) => key)
      : term.kind === 'member'
        ? [term.key]
        : [];
  };
  return steps
    .flatMap(termsOf)
    .flatMap(namesIn)
    .some((name) => name === propertyName || name === databaseName);
}

/** A test for the old value, if the new one is the same on every run. A hash, for one, has no origin and is not. */
function testForOther({ column, value: { value, origin }, op }: Assignment): DraftTerm | undefined {
  if (origin || op || column.referencedColumn || column.isArray) return undefined;
  if (column.isNullable) return value === null ? NOT_NULL : undefined;
  if (typeof value === 'boolean') return constant(!value);
  return value === 0 || column.enum ? operator('Not', constant(value)) : undefined;
}

/** A write shows only if the row had another value before, so this asks for one wherever the path leaves it open. */
export function askForOtherValues(trace: Trace): void {
  for (const { entity, row, values } of trace.writes)
    for (const assignment of values) {
      const [{ column }, test] = [assignment, testForOther(assignment)];
      if (!row || !test || isMentioned(trace, column)) continue;
      const property = { entity: entity.name, path: column.propertyPath.split('.') };
      trace.guard({ kind: 'guard', subject: memberAt(row, column), test, property, isForWrite: true });
    }
}
