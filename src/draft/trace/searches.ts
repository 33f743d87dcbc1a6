import type { EntityMetadata, ObjectLiteral } from 'typeorm';
import { compareText } from '../../model/text';
import type { ColumnMetadata } from '../../read/entities/entities';
import { plural } from '../names';
import {
  constant,
  filterOf,
  isSolvable,
  keyOf,
  memberAt,
  termsOf,
  UNKNOWN,
  type BuilderCall,
  type Query,
  type Search,
  type DraftTerm,
} from '../path';
import { decideNull } from './decisions';
import { siteWithin } from './sites';
import type { Trace } from './trace';
import { isObject, promising, setMember, traced, Traced, type Origin } from './traced';

/** A query that the application is making. */
export interface Asked {
  readonly trace: Trace;
  readonly site: number;
  readonly entity: EntityMetadata;
  readonly query: Query;
}

function isOrdered({ query, entity }: Asked): boolean {
  return (
    entity.orderBy !== undefined ||
    ('options' in query
      ? 'order' in query.options
      : query.calls.some(({ method }) => /orderBy$/i.test(method)))
  );
}

export function isExpressible({ trace, query }: Asked): boolean {
  return !trace.isFull && termsOf({ kind: 'search', name: '', verb: '', query }).every(isSolvable);
}

/** Whether the query says something of the state that the run began with, in terms that a scenario has. */
export function isCondition(asked: Asked): boolean {
  return isExpressible(asked) && asked.trace.writesTo(asked.entity).length === 0;
}

function conditionsOf(query: Query): ReadonlyMap<string, DraftTerm> {
  const where = 'options' in query ? query.options.where : undefined;
  return new Map(where?.kind === 'object' ? where.entries : []);
}

/** The primary key, if that is all that the query asks for. */
export function soleKeyOf({ entity, query }: Asked): DraftTerm | undefined {
  const conditions = conditionsOf(query);
  const key =
    conditions.size === 1 ? conditions.get(entity.primaryColumns[0]?.propertyName ?? '') : undefined;
  return key?.kind === 'operator' ? undefined : key;
}

/** The row with this primary key, if the path has it already. */
export function rowWithKey(
  { trace, entity }: Omit<Asked, 'query'>,
  key: DraftTerm | undefined,
): DraftTerm | undefined {
  const property = entity.primaryColumns[0]?.propertyName ?? '';
  if (!key || key.kind === 'unknown') return undefined;
  if (key.kind === 'member' && key.key === property) return key.of;
  const found = trace
    .searches()
    .filter(({ verb, query }) => verb === 'one' && query.entity === entity.name)
    .find(({ query }) => keyOf(conditionsOf(query).get(property) ?? UNKNOWN) === keyOf(key));
  return found && { kind: 'result', name: found.name };
}

/** Records a search, unless an earlier one has asked the same. */
function recorded(
  { trace, query }: Asked,
  noun: string,
  search: Pick<Search, 'verb' | 'length' | 'column'>,
): Search {
  const known = trace.searched(query, [search.verb], search.column);
  if (known) return known;
  const step = trace.named(noun, { query, ...search });
  trace.steps.push(step);
  return step;
}

type Relation = EntityMetadata['relations'][number];

/** The query for the rows that a relation of `row` holds. `related` stands for them, if there is at most one. */
function queryFor(relation: Relation, row: DraftTerm, related: DraftTerm): Query {
  const {
    inverseEntityMetadata: { name: entity },
    inverseRelation,
    joinColumns,
    inverseJoinColumns,
  } = relation;
  const referenced = (column: ColumnMetadata): ColumnMetadata => column.referencedColumn as ColumnMetadata;
  const finding = (filter: [string, DraftTerm][]): Query => ({
    entity,
    options: { where: filterOf(filter) },
  });
  if (relation.isWithJoinColumn)
    return finding(joinColumns.map(referenced).map((key) => [key.propertyPath, memberAt(related, key)]));
  if (inverseRelation) return finding([[inverseRelation.propertyPath, row]]);
  // Only a many-to-many relation can have neither, and no filter leads back through its join table.
  const on = inverseJoinColumns.map(
    (column) => `link.${column.propertyPath} = item.${referenced(column).propertyPath}`,
  );
  const owned = joinColumns.map((column, at): BuilderCall => ({
    method: 'andWhere',
    args: [
      constant(`link.${column.propertyPath} = :key${at}`),
      filterOf([[`key${at}`, memberAt(row, referenced(column))]]),
    ],
  }));
  const join = {
    method: 'innerJoin',
    args: [relation.junctionEntityMetadata?.name, 'link', on.join(' AND ')].map(constant),
  };
  return { entity, alias: 'item', calls: [join, ...owned] };
}

/** Records what a relation of `row` holds as a search. A to-one relation comes here only if it is lazy. */
function foundRelated(
  outer: Omit<Asked, 'query'>,
  relation: Relation,
  row: DraftTerm,
  value: unknown,
  seen: Set<unknown>,
): Traced {
  const { inverseEntityMetadata: entity, propertyName: key, isNullable: nullable } = relation;
  const site = siteWithin(outer.site, relation.propertyPath);
  const related: DraftTerm = { kind: 'member', of: row, key, nullable };
  const asked = { ...outer, site, entity, query: queryFor(relation, row, related) };
  if (!isCondition(asked)) return traced(value);
  if (Array.isArray(value)) return foundList(asked, value, 'many', seen);
  if (!relation.isWithJoinColumn) return foundRow(asked, value);
  decideNull(site, new Traced(value, { term: related }));
  if (!isObject(value)) return traced(value);
  return adoptRow(asked, value, { kind: 'result', name: recorded(asked, key, { verb: 'one' }).name });
}

/** Gives the fields of a loaded entity, and of the entities that were loaded with it, their origins. */
export function adoptRow(
  asked: Omit<Asked, 'query'>,
  row: unknown,
  term: DraftTerm,
  seen = new Set<unknown>(),
): Traced {
  const { entity } = asked;
  if (!isObject(row) || seen.has(row)) return new Traced(row, { term });
  seen.add(row);
  const adopt = (holder: object, of: DraftTerm, prefix: readonly string[]): void => {
    for (const [key, value] of Object.entries(holder) as [string, unknown][]) {
      const path = [...prefix, key];
      const [column, relation] = [
        entity.findColumnWithPropertyPathStrict(path.join('.')),
        entity.findRelationWithPropertyPath(path.join('.')),
      ];
      const member = { kind: 'member', of, key } as const;
      if (relation && Array.isArray(value)) {
        setMember(holder, key, () => foundRelated(asked, relation, term, value, seen));
      } else if (relation) {
        const related = { ...member, nullable: relation.isNullable };
        setMember(
          holder,
          key,
          adoptRow({ ...asked, entity: relation.inverseEntityMetadata }, value, related, seen),
        );
      } else if (column) {
        const origin: Origin = {
          term: { ...member, nullable: column.isNullable },
          property: { entity: entity.name, path },
          isDocument: column.isArray || /json|simple-array/.test(String(column.type)),
          time: value instanceof Date ? 0 : undefined,
          isNeverEmpty: typeof value === 'string' && !/char|text|clob|string/i.test(String(column.type)),
          scale: column.scale,
        };
        setMember(holder, key, traced(value, origin));
      } else if (isObject(value) && entity.findEmbeddedWithPropertyPath(path.join('.'))) {
        adopt(value, member, path);
      }
    }
  };
  adopt(row, term, []);
  for (const relation of entity.lazyRelations)
    setMember(row, relation.propertyName, (promise) =>
      promising(promise, (loaded) => foundRelated(asked, relation, term, loaded, seen)),
    );
  return traced(row, { term });
}

/** Records that a search for one row has found one or none, and offers the other. Gives the row's term. */
export function foundOrNot(
  asked: Asked,
  isFound: boolean,
  verb = isOrdered(asked) ? 'first' : 'one',
): DraftTerm {
  const { trace, site, entity, query } = asked;
  const outcome = (side: boolean): string => `${site} found ${side}`;
  if (!trace.searched(query, [verb, 'none']))
    trace.offer(site, outcome(!isFound), trace.named(entity.name, { query, verb: isFound ? 'none' : verb }));
  trace.note(outcome(isFound));
  return { kind: 'result', name: recorded(asked, entity.name, { verb: isFound ? verb : 'none' }).name };
}

export function foundRow(asked: Asked, row: unknown): Traced {
  const term = foundOrNot(asked, isObject(row));
  return isObject(row) ? adoptRow(asked, row, term) : traced(row);
}

/** Records what a write needs: the one parent that it refers to, or no row with its unique value. */
export function requireRows(asked: Asked, verb: 'one' | 'none'): void {
  if (isCondition(asked)) recorded(asked, asked.entity.name, { verb });
}

function adoptRaw(row: unknown, of: DraftTerm): Traced {
  if (!isObject(row)) return traced(row);
  for (const [key, value] of Object.entries(row))
    setMember(row, key, traced(value, { term: { kind: 'member', of, key, nullable: true } }));
  return traced(row);
}

export function foundRawRow(asked: Asked, row: unknown): Traced {
  return adoptRaw(row, foundOrNot(asked, isObject(row), 'rawOne'));
}

/** The order in which a scenario gives a list that has none. */
function byKey({ primaryColumns }: EntityMetadata, rows: readonly unknown[]): unknown[] {
  const compare = (a: unknown, b: unknown): number =>
    Number.isNaN(Number(a) - Number(b)) ? compareText(String(a), String(b)) : Number(a) - Number(b);
  const orders = (a: unknown, b: unknown): number[] =>
    primaryColumns.map((column) =>
      compare(column.getEntityValue(a as ObjectLiteral), column.getEntityValue(b as ObjectLiteral)),
    );
  return rows.toSorted((a, b) => orders(a, b).find((order) => order !== 0) ?? 0);
}

/** The properties and the SQL that a query is made of, whatever their values. */
export function partsOf(query: Query): string[] {
  if ('options' in query) return ['', ...Object.keys(query.options), ...conditionsOf(query).keys()];
  const sqlOf = (term: DraftTerm | undefined): unknown =>
    term?.kind === 'constant' && typeof term.value === 'string'
      ? term.value
      : term?.kind === 'object' && term.entries.map(([key]) => key);
  return ['', ...query.calls.map(({ method, args }) => `${method} ${String(sqlOf(args[0]))}`)];
}

export function foundList(
  asked: Asked,
  rows: readonly unknown[],
  verb = 'many',
  seen?: Set<unknown>,
): Traced {
  const { trace, site, entity, query } = asked;
  const { name } = recorded(asked, plural(entity.name), { verb, length: rows.length });
  // Each part that an optional filter adds is worth a list of its own.
  const outcomes = (length: number): string[] =>
    (length === 0 ? [''] : partsOf(query)).map((part) => `${site} list of ${Math.min(length, 2)} ${part}`);
  for (const length of [0, 1, 2])
    for (const outcome of outcomes(length)) trace.offerLength(site, outcome, name, length);
  for (const outcome of outcomes(rows.length)) trace.note(outcome);
  if (rows.length > 1) for (const outcome of outcomes(1)) trace.features.add(outcome);
  const term: DraftTerm = { kind: 'result', name };
  const listed = isOrdered(asked) || verb !== 'many' ? rows : byKey(entity, rows);
  listed.forEach((row, key) => {
    const item: DraftTerm = { kind: 'member', of: term, key, nullable: verb !== 'many' };
    if (verb === 'many') adoptRow(asked, row, item, seen);
    else adoptRaw(row, item);
  });
  setMember(rows, 'length', traced(rows.length, { term: constant(rows.length), lengthOf: name }));
  return traced(rows, { term: constant(undefined), anyOrder: !isOrdered(asked) });
}

/** A count, or the total of a column. */
export function foundNumber(asked: Asked, value: unknown, verb: string, column?: string): Traced {
  const { name } = recorded(
    asked,
    column === undefined ? `${asked.entity.name} count` : `${verb} ${column}`,
    { verb, column },
  );
  return traced(value, { term: { kind: 'result', name, nullable: column !== undefined } });
}

/** For a query that has found nothing by a filter that no scenario can say: no row meets even the rest of that filter. */
export function requireNoneOfKnownPart(asked: Asked): void {
  const { query, entity } = asked;
  if (!('options' in query) || query.options.where?.kind !== 'object') return;
  const entries = [...conditionsOf(query)].filter(([, term]) => isSolvable(term));
  const { withDeleted } = query.options;
  const options = { where: { kind: 'object', entries } as const, ...(withDeleted && { withDeleted }) };
  if (entries.length > 0) requireRows({ ...asked, query: { entity: entity.name, options } }, 'none');
}

/** The result of a query that is no condition on the first state. */
export function unknownResult(value: unknown): Traced {
  return typeof value === 'number' ? traced(value, { term: UNKNOWN }) : traced(value);
}
