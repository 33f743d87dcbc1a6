import type { DataSource, EntityMetadata, ObjectLiteral } from 'typeorm';
import type { ColumnMetadata } from '../../read/entities/entities';
import type { Loaded } from '../../read/suite';
import { keyOfRow } from '../../testing/assert/snapshot';
import { constant, memberAt, type DraftTerm } from '../path';
import { isObject } from '../trace/traced';

/** A row that the test is given, and the term by which it reads that row. */
export interface CaseRow {
  readonly row: ObjectLiteral;
  readonly term: DraftTerm;
}

/** A shorter input may be part of a text by chance. */
const TELLING_LENGTH = 8;

/** The rows and inputs of a case on one plan. It finds the term for a value that stems from them. */
export class CaseValues {
  private readonly longTexts: (readonly [name: string, value: string])[];
  private readonly rows: (CaseRow & { readonly entity: EntityMetadata })[] = [];

  constructor(
    private readonly dataSource: DataSource,
    given: Loaded,
  ) {
    this.longTexts = Object.entries(given.input).filter(
      ([, value]) => typeof value === 'string' && value.length >= TELLING_LENGTH,
    );
    for (const [name, value] of Object.entries(given.rows) as [string, unknown][]) {
      const of: DraftTerm = { kind: 'result', name };
      if (Array.isArray(value)) value.forEach((row, key) => this.add(row, { kind: 'member', of, key }));
      else this.add(value, of);
    }
    // The loop also visits the rows that it adds. Lists are left out, since their order is not fixed.
    for (const { row, term, entity } of this.rows)
      for (const { propertyPath: key, isNullable: nullable, isLazy } of entity.relations)
        if (!isLazy) this.add(row[key], { kind: 'member', of: term, key, nullable });
  }

  private add(row: unknown, term: DraftTerm): void {
    const entity = isObject(row) && this.entityOf(row);
    const isDirect = term.kind === 'result' || (term.kind === 'member' && typeof term.key === 'number');
    if (entity && (isDirect || !this.rows.some((each) => each.row === row)))
      this.rows.push({ row, term, entity });
  }

  entityOf({ constructor }: object): EntityMetadata | undefined {
    const isEntity = constructor && constructor !== Object && this.dataSource.hasMetadata(constructor);
    return isEntity ? this.dataSource.getMetadata(constructor) : undefined;
  }

  private rowsOf({ tablePath }: EntityMetadata): CaseRow[] {
    return this.rows.filter(({ entity }) => entity.tablePath === tablePath);
  }

  /** Two steps may have found the same row. */
  rowsWithKey(entity: EntityMetadata, key: string): CaseRow[] {
    return this.rowsOf(entity).filter(
      ({ row }) => keyOfRow(entity, (column) => column.getEntityValue(row)) === key,
    );
  }

  /** The key of the row that a foreign key refers to, if the case has that row. */
  referencedKey({ referencedColumn: key }: ColumnMetadata, value: unknown): DraftTerm | undefined {
    const parent =
      key && this.rowsOf(key.entityMetadata).find(({ row }) => key.getEntityValue(row) === value);
    return parent && memberAt(parent.term, key);
  }

  /** Finds the inputs in a text that has come through code which is not followed, such as a message. */
  withInputs(term: DraftTerm): DraftTerm {
    if (term.kind === 'text') {
      const parts = term.parts.map((part) => this.withInputs(part));
      return { ...term, parts: parts.flatMap((part) => (part.kind === 'text' ? part.parts : [part])) };
    }
    const text = term.kind === 'constant' ? term.value : undefined;
    if (typeof text !== 'string') return term;
    const [name, value] = this.longTexts.find(([, each]) => text.includes(each)) ?? [];
    if (name === undefined || value === undefined) return term;
    if (text === value) return { kind: 'input', name };
    const parts = text.split(value).flatMap((part): DraftTerm[] => [{ kind: 'input', name }, constant(part)]);
    return this.withInputs({ kind: 'text', parts: parts.slice(1) });
  }
}
