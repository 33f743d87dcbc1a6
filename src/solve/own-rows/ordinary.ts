import { analyze, readsColumn, type Analysis } from '../../analyze/analyze';
import { aboutUnknown, functionOf } from '../../analyze/breakpoints';
import { expressionKey } from '../../analyze/key';
import type { Model } from '../../model/case';
import { holdsValue } from '../../model/demands';
import { DAY, SECOND, type Value } from '../../model/domain';
import {
  and,
  children,
  compare,
  hasSubquery,
  not,
  or,
  rewrite,
  type ColumnRef,
  type Expr,
} from '../../model/expression';
import { roleOf } from '../../model/life-cycle';
import { entry, groupBy, memo } from '../../model/memo';
import { floorTo } from '../../model/plain';
import type { Setting } from '../../model/reading';
import { isReferring, keysOf, type Column, type Table } from '../../model/schema';
import { ClockBound } from '../../plan/clock-bound';
import { solvedColumns } from '../../plan/columns';
import { defaultOf } from '../../model/defaults';
import { isCategory } from '../../values/generators/text-by-name';
import { isIncrement } from '../../values/keys';
import type { Suggest } from '../../values/suggest';
import { columnRef } from '../../model/references';
import { declaredMembers } from '../../values/generators/annotated';

/** Believable times are dates. In a column that is compared with the clock, they keep their distance from this day. */
const PRESENT = BigInt(Date.UTC(2027, 0, 1));

/** How long ago a time that the database stamps may be. */
const JUST_NOW = 600n * SECOND;

/** Times get a window and not one value, so that rows can still differ in them. */
const WINDOW = 2n * DAY;

function between(column: ColumnRef, low: Expr, high: Expr): Expr {
  return and([compare(column, '>=', low), compare(column, '<=', high)]);
}

function fromNow({ type }: ColumnRef, offset: bigint): Expr {
  return { kind: 'now', type: { kind: type.kind === 'date' ? 'date' : 'timestamp' }, offset, slack: 0n };
}

/** The value of a cell that nothing decides, if it is the column's default or NULL. */
function blankOf(table: Table, column: Column): Value | undefined {
  if (isReferring(table, column.name)) return column.nullable ? null : undefined;
  if (column.generate || column.default === 'computed') return undefined;
  return defaultOf(column) ?? (column.nullable ? null : undefined);
}

/**
 * Says what a row holds in a column that its case leaves open, as a condition. The planner decides every cell of a
 * column that some case reads, so there it must be told what the filler would have written.
 */
export class OrdinaryValues {
  private readonly read: Analysis;
  /** The comparisons that read just one column, by `table.column`. */
  private readonly comparisons: ReadonlyMap<string, Analysis['comparisons']>;
  private clockBound?: ClockBound;
  private readonly known = memo((_column: Column) => new Map<string, Expr | null>());

  constructor(
    private readonly model: Model,
    private readonly setting: Setting,
    private readonly suggest: Suggest,
  ) {
    const steps = model.cases.flatMap((each) => each.steps);
    this.read = analyze({ steps });
    this.comparisons = groupBy(
      this.read.comparisons.filter(({ fields, atom }) => fields.length === 1 && !hasSubquery(atom)),
      ({ fields: [field] }) => (field?.kind === 'column' ? `${field.table}.${field.column}` : ''),
    );
  }

  isRead(table: Table, column: Column): boolean {
    return readsColumn(this.read, table.name, column.name);
  }

  /** That the cell has its default or NULL. Undefined if the column has neither. */
  blank(table: Table, column: Column, alias: string): Expr | undefined {
    return this.remember(column, alias, 'blank', (cell) => {
      if (column.derived || isIncrement(column)) return undefined;
      if (column.default === 'computed' && 'step' in column.domain && !column.generate) {
        const age = column.domain.kind === 'date' ? 0n : JUST_NOW;
        return this.isRead(table, column) ? between(cell, fromNow(cell, -age), fromNow(cell, 0n)) : undefined;
      }
      const value = blankOf(table, column);
      const isUnique = keysOf(table).some(({ columns }) => columns.join() === column.name);
      return value === undefined || (isUnique && value !== null) ? undefined : holdsValue(cell, value);
    });
  }

  /**
   * For a column with no `blank`. A value that code may branch on is the same in every suite: that of the first row,
   * or for the case's later rows another amount or time. One that only tells rows apart is none that a case asks for.
   */
  believable(table: Table, column: Column, alias: string, ordinal: number): Expr | undefined {
    return this.remember(column, alias, String(ordinal), (cell) => {
      const { name, domain, oneOf } = column;
      if (column.derived || isReferring(table, name)) return undefined;
      const isChoice =
        !!oneOf ||
        domain.kind === 'boolean' ||
        declaredMembers(column).length > 0 ||
        (domain.kind === 'string' && isCategory(table.name, name));
      const value = this.suggest(table.name, column, isChoice ? 0 : ordinal);
      if (value === null) return undefined;
      const isInKey = keysOf(table).some(
        ({ columns }) => columns.includes(name) && (!isChoice || columns.length === 1),
      );
      const isFree = !isInKey && !isIncrement(column) && !column.generate && column.default === undefined;
      if (!isFree || (typeof value === 'string' && !isChoice))
        return this.unlikeOthers(table, column, cell, value);
      if (typeof value === 'string' || !('step' in domain)) return holdsValue(cell, value);
      if (!this.isRead(table, column)) return roleOf(column) ? undefined : holdsValue(cell, value);
      const at = (time: bigint): Expr =>
        this.followsClock(column)
          ? fromNow(cell, floorTo(time - PRESENT, DAY))
          : { kind: 'constant', value: time, type: cell.type };
      return between(cell, at(value - WINDOW), at(value + WINDOW));
    });
  }

  /** That the cell equals none of the suite's constants, and passes none of its tests that `sample` fails. */
  private unlikeOthers(table: Table, column: Column, cell: ColumnRef, sample: Value): Expr | undefined {
    const aboutCell = (atom: Expr): Expr => rewrite(atom, (node) => (node.kind === 'column' ? cell : node));
    const tests = (this.comparisons.get(`${table.name}.${column.name}`) ?? []).flatMap(({ atom }) => {
      const isEquality = atom.kind === 'compare' && (atom.op === '=' || atom.op === '!=');
      if (isEquality && children(atom).some(({ kind }) => kind === 'column'))
        return aboutCell({ ...atom, op: '=' });
      return functionOf(aboutUnknown(atom), { ...this.setting, mode: 'loose' })(sample) === 0n
        ? aboutCell(atom)
        : [];
    });
    const distinct = new Map(tests.map((test) => [expressionKey(test), test]));
    const sorted = [...distinct.keys()].sort().flatMap((key) => distinct.get(key) ?? []);
    return sorted.length === 0 ? undefined : not(or(sorted));
  }

  private followsClock(column: Column): boolean {
    const { model, setting, suggest } = this;
    const { schema, cases } = model;
    this.clockBound ??= new ClockBound(cases, [...schema.keys()], {
      schema,
      setting,
      suggest,
      solvedColumns: solvedColumns(schema, cases),
    });
    return this.clockBound.fields.has(column);
  }

  private remember(
    column: Column,
    alias: string,
    kind: string,
    make: (cell: ColumnRef) => Expr | undefined,
  ): Expr | undefined {
    return (
      entry(this.known(column), `${kind} ${alias}`, () => make(columnRef(alias, column)) ?? null) ?? undefined
    );
  }
}
