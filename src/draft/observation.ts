import { isDeepStrictEqual } from 'node:util';
import type { EntityMetadata, ObjectLiteral } from 'typeorm';
import { groupBy } from '../model/memo';
import { compareText } from '../model/text';
import type { ColumnMetadata } from '../read/entities/entities';
import type { Loaded } from '../read/suite';
import type { Ending } from './call';
import { constant, IS_NULL, keyOf, NOT_NULL, operator, termsIn, UNKNOWN, type Term } from './path';
import { keyOfRow, type Snapshot } from './snapshot';
import type { Trace } from './trace/trace';
import { isObject, isScalar, itemsOf, memberOf, termOf, type Traced } from './trace/traced';

/** A change to the database. A number says how many more rows have these values than before. */
export interface Write {
  readonly entity: string;
  readonly change: 'updated' | 'deleted' | number;
  /** For an update or a delete, the row's key. Both of these are by property path. */
  readonly key?: Write['values'];
  readonly values: readonly (readonly [string, Term])[];
}

/** What a test is to assert of one call. */
export interface Observation {
  readonly throws: boolean;
  readonly value: Term;
  readonly writes: readonly Write[];
}

/** Deeper parts of a result are not asserted. */
const MOST_DEPTH = 4;
const MOST_ITEMS = 10;
/** A shorter input may be part of a text by chance. */
const TELLING_LENGTH = 8;
/** How far a time that was computed from the clock may be from where the test computes it. */
const CLOCK_SLACK = 60_000;

function has(term: Term, ...kinds: Term['kind'][]): boolean {
  return termsIn(term).some(({ kind }) => kinds.includes(kind));
}

function memberAt(row: Term, { propertyPath, isNullable }: ColumnMetadata): Term {
  return propertyPath
    .split('.')
    .reduce((of: Term, key) => ({ kind: 'member', of, key, nullable: isNullable }), row);
}

/** Puts what one run returned and wrote in terms of its case's rows and inputs. */
export class Observer {
  private readonly longTexts: (readonly [name: string, value: string])[];
  private readonly rows: { readonly row: ObjectLiteral; readonly term: Term }[];

  constructor(
    private readonly trace: Trace,
    given: Loaded,
  ) {
    this.longTexts = Object.entries(given.input).filter(
      ([, value]) => typeof value === 'string' && value.length >= TELLING_LENGTH,
    );
    this.rows = Object.entries(given.rows).flatMap(([name, value]: [string, unknown]) => {
      const of: Term = { kind: 'result', name };
      if (Array.isArray(value))
        return value.map((row: ObjectLiteral, key) => ({ row, term: { kind: 'member', of, key } as Term }));
      return isObject(value) ? [{ row: value, term: of }] : [];
    });
  }

  observe({ throws, value }: Ending, before: Snapshot, after: Snapshot): Observation {
    const writes = [...after].flatMap(([entity, rows]) =>
      this.writesTo(entity, before.get(entity) ?? new Map(), rows),
    );
    if (!throws) return { throws, value: this.expected(value, 0), writes };
    if (!(value.value instanceof Error)) return { throws, value: UNKNOWN, writes };
    // TypeORM's own message quotes the query, in a form that differs between its versions.
    const keys =
      value.value.name === 'EntityNotFoundError' ? (['name'] as const) : (['name', 'message'] as const);
    const entries = keys.map(
      (key) => [key, this.expected(memberOf(value, key, (value.value as Error)[key]), 1)] as const,
    );
    return {
      throws,
      value: {
        kind: 'object',
        entries: entries.filter(([, term]) => keyOf(term) !== keyOf(constant('Error'))),
      },
      writes,
    };
  }

  private entityOf(value: object): EntityMetadata | undefined {
    const { dataSource } = this.trace;
    return value.constructor !== Object && value.constructor && dataSource.hasMetadata(value.constructor)
      ? dataSource.getMetadata(value.constructor)
      : undefined;
  }

  private caseRows(entity: EntityMetadata): Observer['rows'] {
    return this.rows.filter(({ row }) => this.entityOf(row)?.tablePath === entity.tablePath);
  }

  private caseRow(entity: EntityMetadata, row: ObjectLiteral): Observer['rows'][number] | undefined {
    return this.caseRows(entity).find((each) => keyOfRow(entity, each.row) === keyOfRow(entity, row));
  }

  /** Finds the inputs in a text that has come through code which is not followed, such as a message. */
  private withInputs(term: Term): Term {
    if (term.kind === 'text')
      return {
        ...term,
        parts: term.parts
          .map((part) => this.withInputs(part))
          .flatMap((part) => (part.kind === 'text' ? part.parts : [part])),
      };
    const text = term.kind === 'constant' ? term.value : undefined;
    if (typeof text !== 'string') return term;
    const [name, value] = this.longTexts.find(([, each]) => text.includes(each)) ?? [];
    if (name === undefined || value === undefined) return term;
    const parts = text.split(value).flatMap((part): Term[] => [{ kind: 'input', name }, constant(part)]);
    return this.withInputs({ kind: 'text', parts: parts.slice(1) });
  }

  private expected(whole: Traced, depth: number): Term {
    const { value, origin } = whole;
    if (isScalar(value) || origin?.isDocument) {
      const term = this.withInputs(termOf(whole));
      return has(term, 'unknown', 'now') || (term.kind === 'later' && !(value instanceof Date))
        ? UNKNOWN
        : term;
    }
    if (!isObject(value) || depth > MOST_DEPTH || ArrayBuffer.isView(value)) return UNKNOWN;
    if (Array.isArray(value)) {
      const items = itemsOf(whole).map((item, at) =>
        at < MOST_ITEMS ? this.expected(item, depth + 1) : UNKNOWN,
      );
      if (!origin?.anyOrder || items.length < 2) return { kind: 'array', items };
      return {
        kind: 'array',
        items: items.toSorted((a, b) => compareText(keyOf(a), keyOf(b))),
        anyOrder: true,
      };
    }
    const entity = this.entityOf(value);
    const entries = Object.keys(value).flatMap((key): [string, Term][] => {
      const member = Object.getOwnPropertyDescriptor(value, key)?.value as unknown;
      const column = entity?.findColumnWithPropertyPathStrict(key);
      // The key says which row it is, so its other fields matter only if the method has changed them.
      if (origin && entity?.findRelationWithPropertyPath(key)) return [];
      const known = memberOf(whole, key, member);
      const term =
        entity && column && !known.origin
          ? this.valueOf(column, member, this.caseRow(entity, value))
          : this.expected(known, depth + 1);
      const isLoaded =
        origin &&
        termsIn(term).some((part) => part.kind === 'member' && keyOf(part.of) === keyOf(origin.term)) &&
        term.kind === 'member';
      const isEmbedded = origin && entity?.findEmbeddedWithPropertyPath(key);
      return (entity && isLoaded && !column?.isPrimary) ||
        isEmbedded ||
        has(term, 'now') ||
        term.kind === 'unknown'
        ? []
        : [[key, term]];
    });
    return { kind: 'object', entries };
  }

  /** A column's value as a term: what was written, a key of the case, what the row held before, or a constant. */
  private valueOf(column: ColumnMetadata, value: unknown, own?: Observer['rows'][number]): Term {
    const { entityMetadata, propertyPath, referencedColumn } = column;
    if (!isScalar(value) || value === undefined) return UNKNOWN;
    const old = own && (column.getEntityValue(own.row) as unknown);
    if (own && value !== null && isDeepStrictEqual(old, value)) return memberAt(own.term, column);
    const isSame = (other: unknown): boolean =>
      value instanceof Date
        ? other instanceof Date && Math.abs(Number(other) - Number(value)) < 1000
        : other === value ||
          (/decimal|numeric/.test(String(column.type)) &&
            other !== null &&
            value !== null &&
            Number(other) === Number(value));
    for (const [path, written] of this.trace.writes.get(entityMetadata.name) ?? []) {
      if (path === propertyPath && isSame(written.value) && !(referencedColumn && !written.origin))
        return typeof written.value === typeof value
          ? termOf(written)
          : { kind: 'call', name: 'String', args: [termOf(written)] };
      const op = path.slice(propertyPath.length + 1);
      if (own && path === `${propertyPath} ${op}` && typeof value === 'number')
        return { kind: 'arithmetic', op, left: memberAt(own.term, column), right: termOf(written) };
    }
    if (value === null) return constant(null);
    if (!referencedColumn) return column.isGenerated || value instanceof Date ? UNKNOWN : constant(value);
    const parent = this.caseRows(referencedColumn.entityMetadata).find(
      ({ row }) => referencedColumn.getEntityValue(row) === value,
    );
    return parent ? memberAt(parent.term, referencedColumn) : UNKNOWN;
  }

  /** A column's value as a condition in a filter. */
  private testOf(
    column: ColumnMetadata,
    row: ObjectLiteral,
    own?: Observer['rows'][number],
  ): [string, Term][] {
    const value = column.getEntityValue(row) as unknown;
    const isInexact = typeof value === 'number' && !Number.isInteger(value);
    if (
      column.isCreateDate ||
      column.isUpdateDate ||
      column.isVersion ||
      column.isVirtualProperty ||
      isInexact ||
      /json|simple-array/.test(String(column.type))
    )
      return [];
    const term = this.valueOf(column, value, own);
    const around = (by: number): Term => ({ kind: 'later', time: term, by: constant(by) });
    const wasNull = own && column.getEntityValue(own.row) === null;
    const test =
      value === null
        ? IS_NULL
        : has(term, 'unknown')
          ? wasNull && NOT_NULL
          : value instanceof Date && !isExactTime(term)
            ? operator('Between', around(-CLOCK_SLACK), around(CLOCK_SLACK))
            : term;
    return test ? [[column.propertyPath, test]] : [];
  }

  private writesTo(
    entity: EntityMetadata,
    before: ReadonlyMap<string, ObjectLiteral>,
    after: ReadonlyMap<string, ObjectLiteral>,
  ): Write[] {
    const { name, columns, primaryColumns } = entity;
    const writes: Write[] = [];
    let lost = 0;
    for (const [key, old] of before) {
      const [row, own] = [after.get(key), this.caseRow(entity, old)];
      const changed = columns.filter(
        (column) => row && !isDeepStrictEqual(column.getEntityValue(old), column.getEntityValue(row)),
      );
      if (!own && !row) lost++;
      if (!own || (row && changed.length === 0)) continue;
      const identity = primaryColumns.map((column): [string, Term] => [
        column.propertyPath,
        memberAt(own.term, column),
      ]);
      const values = row ? changed.flatMap((column) => this.testOf(column, row, own)) : [];
      if (!row || values.length > 0)
        writes.push({ entity: name, change: row ? 'updated' : 'deleted', key: identity, values });
    }
    const added = [...after]
      .filter(([key]) => !before.has(key))
      .map(([, row]) => columns.flatMap((column) => this.testOf(column, row)));
    for (const [values = [], ...same] of groupBy(added, (each) =>
      keyOf({ kind: 'object', entries: each }),
    ).values())
      writes.push({ entity: name, change: same.length + 1, values });
    return lost > 0 && added.length === 0 ? [...writes, { entity: name, change: -lost, values: [] }] : writes;
  }
}

function isExactTime(term: Term): boolean {
  return term.kind === 'member' || term.kind === 'input';
}
