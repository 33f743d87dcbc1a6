import { searchesOf, type Case, type Search, type Step } from '../../model/case';
import { holdsValue, requiredHits, requiresHits } from '../../model/demands';
import { and, compare, integer, isNull, or, type ColumnRef, type Expr } from '../../model/expression';
import { groupBy } from '../../model/memo';
import { selectFrom } from '../../model/query';
import { columnOf, tableOf, type ForeignKey, type Schema, type Table } from '../../model/schema';
import { emptyState, rowsOf } from '../../model/state';
import { isRequired } from '../../plan/columns';
import type { Request } from '../../plan/preferences';
import { mentionedColumns, ownRowsOf, type OwnRow } from './graph';
import type { OrdinaryValues } from './ordinary';
import { columnRef, inputRef } from '../../model/references';
import { lifeCycleOf, roleOf } from '../../model/life-cycle';
import { unlikeKeyOrder } from './order';

export type Preference =
  | { readonly kind: 'parent'; readonly subject: OwnRow; readonly key: ForeignKey; readonly parent: OwnRow }
  | { readonly kind: 'distinct'; readonly subject: OwnRow; readonly other: OwnRow }
  | ({ readonly kind: 'order'; readonly subject: Search } & Pick<Case, 'inputs' | 'steps'>)
  /** A condition on a row, or on each row that a count requires. */
  | { readonly kind: 'value'; readonly subject: OwnRow | Search; readonly condition: Expr };

function aliasOf({ searches: [search], table }: OwnRow): string {
  return search?.query.from[0]?.alias ?? table.name;
}

function cellOf(row: OwnRow, column: string): ColumnRef {
  return columnRef(aliasOf(row), columnOf(row.table, column));
}

function keyInput({ table, key }: OwnRow, column: string): Expr {
  return inputRef({ ...columnOf(table, column), name: key.get(column) ?? '' });
}

function conditionOf(preference: Preference): Expr[] {
  if (preference.kind !== 'parent') return preference.kind === 'value' ? [preference.condition] : [];
  const { subject, key, parent } = preference;
  return key.columns.map((column, at) =>
    compare(cellOf(subject, column), '=', keyInput(parent, key.references[at] ?? column)),
  );
}

/** The search that ties a row to its key's inputs, and puts the conditions on it. */
function searchFor(row: OwnRow, conditions: readonly Expr[]): Search {
  const { table, key, searches } = row;
  const text = `the case's own row of ${table.name}`;
  const any: Search = {
    kind: 'search',
    query: selectFrom(table.name, and([])),
    count: { op: '>=', value: integer(1) },
    text,
  };
  const [search = any] = searches;
  const byKey = [...key.keys()].map((column) => compare(cellOf(row, column), '=', keyInput(row, column)));
  return { ...requiredHits(search, [...byKey, ...conditions]), text, written: undefined };
}

function distinctGuard(row: OwnRow, other: OwnRow): Step {
  const differences = [...row.key.keys()].map((column) =>
    compare(keyInput(row, column), '!=', keyInput(other, column)),
  );
  return { kind: 'guard', condition: or(differences), text: `two different rows of ${row.table.name}` };
}

/** The case with the chosen preferences as steps. A parent counts only while a found row leads to it. */
function withSteps(each: Case, rows: readonly OwnRow[], chosen: readonly Preference[]): Case {
  if (chosen.length === 0) return each;
  const orders = chosen.filter((one) => one.kind === 'order');
  const bySubject = groupBy(
    chosen.filter(({ kind }) => kind !== 'order'),
    ({ subject }) => subject,
  );
  const [seen, parentsFirst] = [new Set<OwnRow>(), [] as OwnRow[]];
  const visit = (row: OwnRow): void => {
    if (seen.has(row)) return;
    seen.add(row);
    for (const preference of bySubject.get(row) ?? [])
      if (preference.kind === 'parent') visit(preference.parent);
    parentsFirst.push(row);
  };
  const involved = new Set(
    chosen.flatMap((one) => (one.kind === 'distinct' ? [one.subject, one.other] : one.subject)),
  );
  rows.filter((row) => row.searches.length > 0 && involved.has(row)).forEach(visit);
  const conditionsOn = (subject: OwnRow | Search): Expr[] =>
    bySubject.get(subject)?.flatMap(conditionOf) ?? [];
  const steps = [
    ...parentsFirst.map((row) => searchFor(row, conditionsOn(row))),
    ...searchesOf(each.steps)
      .filter((search) => bySubject.has(search))
      .map((search) => ({ ...requiredHits(search, conditionsOn(search)), written: undefined })),
    ...chosen.flatMap((one) =>
      one.kind === 'distinct' && seen.has(one.subject) && seen.has(one.other)
        ? distinctGuard(one.subject, one.other)
        : [],
    ),
  ];
  return {
    ...each,
    inputs: [...each.inputs, ...[...parentsFirst, ...orders].flatMap(({ inputs }) => inputs)],
    steps: [...each.steps, ...steps, ...orders.flatMap((one) => one.steps)],
  };
}

/** A required parent in an extended table is the first of the rows that the application made, such as its default tenant. */
function givenParents(table: Table, alias: string, mentioned: readonly string[], schema: Schema): Expr[] {
  return table.foreignKeys.flatMap((key) => {
    const [first] = tableOf(schema, key.table).given ? rowsOf(emptyState(schema), key.table) : [];
    if (!first || !isRequired(table, key) || key.columns.some((name) => mentioned.includes(name))) return [];
    const tests = key.columns.map((column, at) =>
      holdsValue(columnRef(alias, columnOf(table, column)), first.get(key.references[at] ?? column) ?? null),
    );
    return and(tests);
  });
}

/** Where a case bounds one of a row's times, the others must keep their order with it, before they can be ordinary. */
function timesInOrder(table: Table, alias: string, mentioned: readonly string[]): Expr[] {
  const { created, later = [] } = lifeCycleOf(table) ?? {};
  return later.flatMap((column) => {
    if (!created || created.domain.kind !== column.domain.kind) return [];
    if (!mentioned.includes(created.name) && !mentioned.includes(column.name)) return [];
    const [start, end] = [columnRef(alias, created), columnRef(alias, column)];
    return or([isNull(start), isNull(end), compare(start, '<=', end)]);
  });
}

/**
 * What keeps a case's rows its own. A blank needs saying only where some case reads the column, or with `amidOldRows`,
 * since the rows of a stored plan may still carry the values of cases that are gone.
 */
export function requestFor(
  each: Case,
  schema: Schema,
  ordinary: OrdinaryValues,
  amidOldRows: boolean,
): Request<Preference> {
  const rows = ownRowsOf(each, schema);
  const valuesOf = (table: Table, alias: string, mentioned: readonly string[], ordinal?: number): Expr[] => {
    const open = table.kept
      ? []
      : [...table.columns.values()].filter(({ name }) => !mentioned.includes(name));
    const conditions = open.flatMap((column) => {
      const blank = ordinary.blank(table, column, alias);
      if (blank) return amidOldRows || ordinary.isRead(table, column) ? blank : [];
      return (ordinal !== undefined && ordinary.believable(table, column, alias, ordinal)) || [];
    });
    const pinsTime = open.some(
      (column) =>
        'step' in column.domain && !column.nullable && roleOf(column) && ordinary.isRead(table, column),
    );
    const order = pinsTime ? timesInOrder(table, alias, mentioned) : [];
    return [...givenParents(table, alias, mentioned, schema), ...order, ...conditions];
  };
  const ofRow = (subject: OwnRow): Preference[] => {
    const mentioned = subject.occurrences.flatMap((occurrence) => mentionedColumns(occurrence, each));
    const conditions = valuesOf(subject.table, aliasOf(subject), mentioned, subject.ordinal);
    return conditions.map((condition) => ({ kind: 'value', subject, condition }));
  };
  const ofCount = (search: Search): Preference[] => {
    const [source] = search.query.from;
    if (search.purpose !== 'count' || !requiresHits(search) || !source) return [];
    const { table, alias } = source;
    const conditions = valuesOf(tableOf(schema, table), alias, mentionedColumns({ search, alias }, each));
    return conditions.map((condition) => ({ kind: 'value', subject: search, condition }));
  };
  const found = rows.filter(({ searches }) => searches.length > 0);
  const parents = rows.slice(found.length);
  const distinctFromEarlier = (subject: OwnRow): Preference[] =>
    rows
      .slice(0, rows.indexOf(subject))
      .filter(
        ({ table, key }) =>
          table === subject.table && [...key.keys()].join() === [...subject.key.keys()].join(),
      )
      .map((other) => ({ kind: 'distinct', subject, other }));
  const links = (subject: OwnRow): Preference[] =>
    Array.from(subject.parents, ([key, parent]) => ({ kind: 'parent', subject, key, parent }));
  const ofOrder = (subject: Search, at: number): Preference[] => {
    const added = unlikeKeyOrder(subject, at + 1, schema);
    return added ? [{ kind: 'order', subject, ...added }] : [];
  };
  const preferences = [
    ...found.flatMap(distinctFromEarlier),
    ...searchesOf(each.steps).flatMap(ofOrder),
    ...found.flatMap(ofRow),
    ...rows.flatMap(links),
    ...parents.flatMap(distinctFromEarlier),
    ...parents.flatMap(ofRow),
    ...searchesOf(each.steps).flatMap(ofCount),
  ];
  return { preferences, withSteps: (chosen) => withSteps(each, rows, chosen) };
}
