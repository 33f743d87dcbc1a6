import { isBytes } from '../../../model/bytes';
import { type Input, type Step } from '../../../model/case';
import { ignoresCase } from '../../../model/collation';
import { conjuncts, scaleOf, type Expr, type InputRef } from '../../../model/expression';
import { LIMITS } from '../../../model/limits';
import { entry, memo } from '../../../model/memo';
import type { Place } from '../../../model/problem';
import type { Query } from '../../../model/query';
import { withSources } from '../../../model/rename';
import type { ColumnMetadata } from '../../entities/entities';
import { totalOf } from '../../sql/select/aggregates';
import { didYouMean } from '../../suggest';
import { inputRef, mistake } from '../../typing';
import { unsupported } from '../../typing/errors';
import { describeTerm } from '../describe';
import { TOTALS, type Lookup, type RowRef } from '../written';
import { unencoded, withOrigin, type Context, type Held } from './context';
import { holding, isAlike, rowWith } from './items';
import type { RowValue } from './items';
import { holdsKey } from './keys';
import type { ListedRows, Listing } from './listing';
import { TYPES } from './narrow';
import { asNumber } from '../../typing/arithmetic';

/** The row that a search finds, or the one at a position in its list. */
export interface Found {
  readonly lookup: Lookup;
  readonly position?: number;
}

/** An input that the test is not given. */
export type Hidden = { readonly input: Input } & (
  | { readonly kind: 'field'; readonly found: Found; readonly value: RowValue }
  | { readonly kind: 'count'; readonly lookup: Lookup }
  | { readonly kind: 'total'; readonly total: Expr; readonly text: string }
);

export const isSame = (a: Found, b: Found | undefined): boolean =>
  a.lookup === b?.lookup && a.position === b.position;

const COUNT = { kind: 'number', scale: 0, min: 0n, max: BigInt(LIMITS.stateRows) } as const;

/** The input that the search's own condition makes equal to a column, if there is one. */
function pinnedTo({ where }: Query, value: Expr): InputRef | undefined {
  if (value.kind !== 'column') return undefined;
  const { alias, column, type } = value;
  if (type.kind === 'string' && ignoresCase(type.collation)) return undefined;
  for (const test of conjuncts(where)) {
    if (test.kind !== 'compare' || test.op !== '=') continue;
    const { left, right } = test;
    const isColumn = left.kind === 'column' && left.alias === alias && left.column === column;
    if (isColumn && right.kind === 'input' && right.type.kind === type.kind) return { ...right };
  }
  return undefined;
}

/** What hidden inputs need of the path that they are on. */
export interface PathReader {
  readonly context: Context;
  readonly isReading?: 'guard' | 'search';
  reading<Result>(what: 'guard' | 'search', place: Place, read: () => Result): Result;
  listing(lookup: Lookup): Listing;
  rowsOf(lookup: Lookup): ListedRows;
  /** Adds the steps that find the row, if the path lacks them. */
  foundOf(row: RowRef): Found;
}

/** The inputs that carry a value from the step that finds it to the steps that use it. */
export class HiddenInputs {
  readonly byName = new Map<string, Hidden>();
  private readonly counts = new Map<Lookup, Input>();
  private readonly totals = new Map<Lookup, number>();

  constructor(private readonly path: PathReader) {}

  /** The step that finds a row, with the row's fields in their inputs. Computed fields take a step of their own. */
  capturing(step: Step, { lookup }: Found, fields: readonly (Hidden & { kind: 'field' })[]): Step[] {
    const listing = this.path.listing(lookup);
    const captures = fields.flatMap(({ input, value }) => {
      const column = value(this.path.rowsOf(lookup));
      return column.kind === 'column' ? [{ input: input.name, column }] : [];
    });
    if (step.kind === 'search' && captures.length === fields.length) return [{ ...step, captures }];
    const found = rowWith(
      listing,
      fields.map(({ value, input }) => [value, inputRef(input)]),
    );
    return [step, { ...found, text: `the row found by ${step.text}`, place: step.place }];
  }

  capture(name: string, found: Found, read: RowValue, place?: Place): InputRef {
    const value = memo(read);
    const { blocks } = this.path.listing(found.lookup);
    this.path.reading('search', found.lookup.place, () => blocks.forEach(value));
    const rows = this.path.rowsOf(found.lookup);
    // A sort key is often a field too, and one input for both is far easier to solve for.
    const twin = [...this.byName.values()].find(
      (each) => each.kind === 'field' && isSame(each.found, found) && isAlike(each.value(rows), value(rows)),
    );
    if (twin && found.position !== undefined) return inputRef(twin.input);
    const { nullable, ...rest } = holding(value(rows), rows.query, this.path.context.entities.schema);
    const input = { name, ...rest, nullable: nullable || blocks.length > 1, place };
    this.byName.set(name, { kind: 'field', input, found, value });
    return inputRef(input);
  }

  /** What stands for a field of a found row, a count or a total. */
  held(term: Held): Expr {
    if (term.kind === 'field') return this.field(term.row, term.column);
    if (term.kind === 'selected') return this.selected(term.row, term.name);
    if (term.kind === 'total') return this.total(term);
    const { lookup } = term;
    this.path.listing(lookup);
    const input = entry(this.counts, lookup, () => {
      const name = `count#${this.counts.size + 1}`;
      return { name, domain: COUNT, nullable: false, captured: true, place: lookup.place };
    });
    this.byName.set(input.name, { kind: 'count', input, lookup });
    return withOrigin(this.path.context, inputRef(input), TYPES.integer);
  }

  /** As on a repository, it is taken over joined rows. */
  private total(term: Held & { kind: 'total' }): Expr {
    const { lookup, column, name } = term;
    const { context } = this.path;
    const number = entry(this.totals, lookup, () => this.totals.size + 1);
    const parts = this.path.listing(lookup).blocks.map(({ query, field }) => ({
      query: { ...query, distinct: false },
      operand: asNumber(unencoded(context, field(column), `Taking the ${name} of`)),
    }));
    const total = withSources(totalOf(TOTALS[name], parts, context.grammar), ({ alias }) => ({
      alias: `${alias}_total${number}`,
    }));
    const { domain } = holding(total, this.path.rowsOf(lookup).query, context.entities.schema);
    const origin = scaleOf(domain) > 0 ? TYPES.number : TYPES.integer;
    if (this.path.isReading === 'guard') return withOrigin(context, total, origin);
    const input = { name: `total#${number}`, domain, nullable: true, captured: true, place: lookup.place };
    this.byName.set(input.name, { kind: 'total', input, total, text: describeTerm(term) });
    return withOrigin(context, inputRef(input), origin);
  }

  private selected(row: RowRef, name: string): InputRef {
    const value: RowValue = (rows) => {
      const items = rows.selected?.() ?? new Map<string, () => Expr>();
      const read = items.get(name);
      if (read) return read();
      throw mistake(
        `The query selects nothing as "${name}"`,
        didYouMean(name, items.keys()) ?? "Name it, as in select('SUM(line.cents)', 'total').",
      );
    };
    return this.capture(`${row.name}.${name}`, this.path.foundOf(row), value);
  }

  private field(row: RowRef, metadata: ColumnMetadata): InputRef {
    if ('parent' in row && holdsKey(row.relation)) {
      const key = row.relation.joinColumns.find(
        (each) => each.referencedColumn?.databaseName === metadata.databaseName,
      );
      if (key) return this.field(row.parent, key);
    }
    const mapped = this.path.context.entities.columnOf(metadata);
    const { domain, place } = mapped?.column ?? {};
    const name = `${row.name}.${metadata.propertyPath}`;
    if (domain?.kind === 'opaque' && !isBytes(domain) && domain.type !== 'json' && domain.type !== 'array')
      throw unsupported(
        `Using ${name}, of type ${domain.type},`,
        'Test it with IsNull() in the search, or return the row.',
      );

    const found = this.path.foundOf(row);
    const [rows, another] = this.path.listing(found.lookup).blocks;
    const pinned = rows && !another ? pinnedTo(rows.query, rows.field(metadata)) : undefined;
    const input = pinned ?? this.capture(name, found, (each) => each.field(metadata), place);
    return withOrigin(this.path.context, input, mapped && { field: mapped.column, column: mapped });
  }
}
