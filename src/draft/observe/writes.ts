import { isDeepStrictEqual } from 'node:util';
import type { EntityMetadata } from 'typeorm';
import type { ColumnMetadata } from '../../read/entities/entities';
import { pathOf, type StoredRow, type TableSnapshot } from '../../testing/assert/snapshot';
import { filterOf, keyOf, memberAt, NOT_NULL, unconverted, UNKNOWN, type DraftTerm } from '../path';
import type { Assignment, Trace, Write } from '../trace/trace';
import { termOf } from '../trace/traced';
import type { CaseRow } from './case-values';
import { assignmentsTo, inAnyOrder, type ValueObserver } from './values';

type Fields = (readonly [path: string, value: DraftTerm])[];

/** Puts what one run has written to one table in terms of its case. */
export class TableObserver {
  /** The paths of the columns that the run has given new values. */
  readonly columns = new Set<string>();
  private readonly writes: readonly Write[];

  constructor(
    private readonly entity: EntityMetadata,
    trace: Trace,
    private readonly values: ValueObserver,
  ) {
    this.writes = trace.writesTo(entity);
  }

  /**
   * The table's entry for `assertWrites`, or undefined if it is as it was. Unknown if rows that are not the case's own
   * were touched, or may be on another plan.
   */
  observe(before: TableSnapshot, after: TableSnapshot): DraftTerm | undefined {
    if (this.writes.some(({ isOpenEnded }) => isOpenEnded)) return UNKNOWN;
    const lists = { added: [] as Fields[], changed: [] as Fields[], removed: [] as Fields[] };
    for (const [key, row] of after) if (!before.has(key)) lists.added.push(this.added(row));
    for (const [key, old] of before) {
      const [row, own] = [after.get(key), this.values.given.rowsWithKey(this.entity, key)];
      const aimed = this.writes.filter((write) =>
        own.some(({ term }) => write.row && keyOf(write.row) === keyOf(term)),
      );
      if (isDeepStrictEqual(old, row) && !aimed.some((write) => this.mayChange(write))) continue;
      const identity = this.identity(old, own[0]);
      if (!identity) return UNKNOWN;
      if (row) lists.changed.push([...identity, ...this.changed(old, row, aimed, own[0])]);
      else lists.removed.push(identity);
    }
    const entries = Object.entries(lists)
      .filter(([, rows]) => rows.length > 0)
      .map(([kind, rows]) => [kind, inAnyOrder(rows.map(filterOf))] as const);
    return entries.length > 0 ? { kind: 'object', entries } : undefined;
  }

  /** `save` is handed the whole row, most of it as it was loaded. */
  private mayChange({ row, values }: Write): boolean {
    const isAsLoaded = ({ column, value, op }: Assignment): boolean =>
      !op && row !== undefined && keyOf(unconverted(termOf(value))) === keyOf(memberAt(row, column));
    return values.some(
      (each) => !each.column.isPrimary && !each.column.referencedColumn && !isAsLoaded(each),
    );
  }

  /** The key of a row, if the case has the row or, as for a join table, the rows that its key refers to. */
  private identity(row: StoredRow, own: CaseRow | undefined): Fields | undefined {
    const fields = this.entity.primaryColumns.flatMap((column): Fields => {
      const isLoaded = own && column.getEntityValue(own.row) !== undefined;
      const term = isLoaded
        ? memberAt(own.term, column)
        : this.values.given.referencedKey(column, row.get(column));
      return term ? [[pathOf(column), term]] : [];
    });
    return fields.length === this.entity.primaryColumns.length ? fields : undefined;
  }

  private termFor(
    column: ColumnMetadata,
    value: unknown,
    writes: readonly Write[],
    own?: CaseRow,
  ): DraftTerm {
    return this.values.written(writes, column, value, own) ?? this.values.unexplained(column, value);
  }

  private added(row: StoredRow): Fields {
    for (const column of row.keys())
      if (!column.isGenerated && assignmentsTo(column, this.writes).length > 0)
        this.columns.add(pathOf(column));
    // Of several new rows, this one came from the write that explains most of it.
    const explained = (write: Write): number =>
      [...row].filter(([column, value]) => this.values.written([write], column, value)).length;
    const writes = this.writes.toSorted((a, b) => explained(a) - explained(b));
    return [...row]
      .map(([column, value]) => [pathOf(column), this.termFor(column, value, writes)] as const)
      .filter(([, term]) => term.kind !== 'unknown');
  }

  /** `aimed` are the writes that are known to be to this row. */
  private changed(old: StoredRow, row: StoredRow, aimed: readonly Write[], own?: CaseRow): Fields {
    return [...row].flatMap(([column, value]): Fields => {
      if (isDeepStrictEqual(old.get(column), value)) {
        // The old value was the new one by chance, and a test must still see that the right one is written.
        const isSet = aimed.some((write) =>
          this.mayChange({ ...write, values: assignmentsTo(column, [write]) }),
        );
        const term = isSet ? this.values.written(aimed, column, value, own) : undefined;
        return term && term.kind !== 'unknown' ? [[pathOf(column), term]] : [];
      }
      this.columns.add(pathOf(column));
      const term = this.termFor(column, value, aimed.length > 0 ? aimed : this.writes, own);
      if (term.kind !== 'unknown') return [[pathOf(column), term]];
      return old.get(column) === null ? [[pathOf(column), NOT_NULL]] : [];
    });
  }
}
