import { isDeepStrictEqual } from 'node:util';
import { compareText } from '../../model/text';
import type { ColumnMetadata } from '../../read/entities/entities';
import { keyOfRow } from '../../testing/assert/snapshot';
import { isStoredAs } from '../../testing/assert/writes';
import type { Ending } from '../call';
import { constant, hasKind, keyOf, memberAt, termsIn, UNKNOWN, type DraftTerm } from '../path';
import { isCollection } from '../trace/containers';
import type { Assignment, Trace, Write } from '../trace/trace';
import { isObject, isScalar, itemsOf, memberOf, termOf, traced, type Traced } from '../trace/traced';
import type { CaseRow, CaseValues } from './case-values';

/** Deeper parts of a result are not asserted. */
const MOST_DEPTH = 4;
const MOST_ITEMS = 10;

/** Code that is not followed may have made it from today's date, and then it is the same on every plan until tomorrow. */
function mayFollowCalendar({ kind, value }: DraftTerm & { value?: unknown }): boolean {
  if (kind !== 'constant' || (typeof value !== 'string' && !(value instanceof Date))) return false;
  const year = new Date().getFullYear();
  const text = value instanceof Date ? String(value.getFullYear()) : value;
  return new RegExp(`(?<!\\d)(${year - 1}|${year}|${year + 1})`).test(text);
}

/** These errors of JavaScript's own quote the compiled code, which instrumenting and each compiler change. */
function quotesCode({ value }: DraftTerm & { value?: unknown }): boolean {
  return (
    typeof value === 'string' &&
    /is not (a function|a constructor|(async )?iterable)|Cannot destructure/.test(value)
  );
}

export function assignmentsTo({ propertyPath }: ColumnMetadata, writes: readonly Write[]): Assignment[] {
  return writes.flatMap(({ values }) => values).filter(({ column }) => column.propertyPath === propertyPath);
}

function isSameJson(given: unknown, stored: unknown): boolean {
  return isObject(given) && isDeepStrictEqual(JSON.parse(JSON.stringify(given)), stored);
}

export function inAnyOrder(items: readonly DraftTerm[]): DraftTerm {
  // Constants may differ between plans, so the other terms decide the order first.
  const rank = (item: DraftTerm): string =>
    termsIn(item)
      .flatMap((part) => (part.kind === 'member' || part.kind === 'input' ? [keyOf(part)] : []))
      .join() + keyOf(item);
  return { kind: 'array', items: items.toSorted((a, b) => compareText(rank(a), rank(b))), anyOrder: true };
}

/** Puts the values of one run in terms of its case's rows and inputs. */
export class ValueObserver {
  constructor(
    private readonly trace: Trace,
    readonly given: CaseValues,
  ) {}

  /** What the call returned, or the name and the message of its error. */
  ending({ throws, value }: Ending): DraftTerm {
    if (!throws) return this.expected(value, 0);
    const error = value.value;
    if (!(error instanceof Error)) return UNKNOWN;
    // TypeORM's own message quotes the query, in a form that differs between its versions.
    const keys = error.name === 'EntityNotFoundError' ? (['name'] as const) : (['name', 'message'] as const);
    const entries = keys.map((key) => [key, this.expected(memberOf(value, key, error[key]), 1)] as const);
    return {
      kind: 'object',
      entries: entries.filter(([, term]) => keyOf(term) !== keyOf(constant('Error'))),
    };
  }

  private scalar(whole: Traced): DraftTerm {
    const term = this.given.withInputs(termOf(whole));
    return hasKind(term, 'unknown') ||
      termsIn(term).some((part) => mayFollowCalendar(part) || quotesCode(part))
      ? UNKNOWN
      : term;
  }

  private expected(whole: Traced, depth: number): DraftTerm {
    const { value, origin } = whole;
    if (isScalar(value) || (origin?.isDocument && !whole.isEdited)) {
      const term = this.scalar(whole);
      return hasKind(term, 'now') || (term.kind === 'later' && !(value instanceof Date)) ? UNKNOWN : term;
    }
    if (!isObject(value) || depth > MOST_DEPTH || ArrayBuffer.isView(value)) return UNKNOWN;
    if (!Array.isArray(value) && !isCollection(value)) return this.object(whole, value, depth);
    // A document's lists have another length on each plan.
    if (origin?.isDocument) return UNKNOWN;
    const items = itemsOf(whole).map((item, at) =>
      at < MOST_ITEMS ? this.expected(item, depth + 1) : UNKNOWN,
    );
    return isCollection(value) || (origin?.anyOrder && items.length > 1)
      ? inAnyOrder(items)
      : { kind: 'array', items };
  }

  private object(whole: Traced, value: object, depth: number): DraftTerm {
    const { origin } = whole;
    const entity = this.given.entityOf(value);
    const [own] = entity
      ? this.given.rowsWithKey(
          entity,
          keyOfRow(entity, (key) => key.getEntityValue(value)),
        )
      : [];
    const entries = Object.keys(value).flatMap((key): [string, DraftTerm][] => {
      // TypeORM keeps a lazy relation under `__name__`.
      const isRelation =
        entity?.findRelationWithPropertyPath(key) ?? entity?.findEmbeddedWithPropertyPath(key);
      if ((origin && isRelation) || (entity && /^__.*__$/.test(key))) return [];
      const column = entity?.findColumnWithPropertyPathStrict(key);
      const member = memberOf(whole, key);
      const isFilledIn = column && !member.origin && isScalar(member.value);
      const term = isFilledIn ? this.stored(column, member.value, own) : this.expected(member, depth + 1);
      // The key says which row it is, so its other fields matter only if the method has changed them.
      const isAsLoaded = origin && term.kind === 'member' && keyOf(term.of) === keyOf(origin.term);
      return (isAsLoaded && !column?.isPrimary) || hasKind(term, 'now') || term.kind === 'unknown'
        ? []
        : [[key, term]];
    });
    return { kind: 'object', entries };
  }

  /** The term for a value that the method has handed to TypeORM, if one of the writes explains what a column holds. */
  written(
    writes: readonly Write[],
    column: ColumnMetadata,
    value: unknown,
    own?: CaseRow,
  ): DraftTerm | undefined {
    for (const { value: given, op } of assignmentsTo(column, writes).toReversed()) {
      if (op && own) {
        const old = memberAt(own.term, column);
        const left: DraftTerm =
          typeof value === 'number' ? old : { kind: 'call', name: 'Number', args: [old] };
        return { kind: 'arithmetic', op, left, right: termOf(given) };
      }
      if (op) continue;
      if (!isScalar(value) && isSameJson(given.value, value)) return this.expected(given, 1);
      // A key with no origin is that of a row which the method has just saved.
      if (isStoredAs(value, given.value) && (given.origin || !column.referencedColumn))
        return this.scalar(given);
    }
    return undefined;
  }

  /** A column's value that no write explains: a key of the case, or a constant. */
  unexplained(column: ColumnMetadata, value: unknown): DraftTerm {
    if (value === null) return constant(null);
    if (column.referencedColumn) return this.given.referencedKey(column, value) ?? UNKNOWN;
    const isTime = value instanceof Date || /date|time/.test(String(column.type));
    return column.isGenerated || isTime || value === undefined ? UNKNOWN : this.expected(traced(value), 1);
  }

  /** A column of an entity that TypeORM has loaded or filled in, where no origin tells where the value is from. */
  private stored(column: ColumnMetadata, value: unknown, own?: CaseRow): DraftTerm {
    if (own && value !== null && isDeepStrictEqual(column.getEntityValue(own.row), value))
      return memberAt(own.term, column);
    const writes = this.trace.writesTo(column.entityMetadata);
    const term = this.written(writes, column, value, own);
    // A result is compared exactly, and a driver may give back a number as text, in a form of its own.
    const isExact = assignmentsTo(column, writes).some((each) =>
      each.op ? typeof value === 'number' : isDeepStrictEqual(each.value.value, value),
    );
    return term === undefined ? this.unexplained(column, value) : isExact ? term : UNKNOWN;
  }
}
