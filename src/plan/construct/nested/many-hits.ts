import { outward, unitsFor } from '../../../analyze/samples';
import { stepOf, type ValueSet } from '../../../analyze/value-set';
import type { Value } from '../../../model/domain';
import { identityKey, type StateScope } from '../../../model/evaluate/hits';
import { and, hasSubquery, nodes, type ColumnRef } from '../../../model/expression';
import { filtersOf } from '../../../model/joins';
import type { Query } from '../../../model/query';
import { referencesIn } from '../../../model/references';
import { isReferring, keysOf, tableOf, type Table } from '../../../model/schema';
import { rowsOf, type Row } from '../../../model/state';
import type { Cell } from '../variables';
import { countedSource } from './add-hit';
import { hitsIn, type RepairContext } from './hits';
import { LIMITS } from '../../../model/limits';
import { Variation } from '../variation';

/** A state under construction takes time that grows with the square of a table's rows. */
const MOST_COPIES = LIMITS.listRows;
/** The believable values that are tried for a cell, before its neighbours are. */
const NATURAL_TRIES = 3;

/** The unused values that may turn out not to be allowed, before a cell is given up. */
const MOST_MISSES = 50;

/** Where new values lie: anywhere believable, or all below or above the present one, which keeps a first row first. */
export const WAYS = ['natural', 'below', 'above'] as const;

export type Way = (typeof WAYS)[number];

/** Hands out values for one column that no other row has, and that the query's conditions on it alone allow. */
class UnusedValues {
  private readonly used: Set<Value>;
  private neighbours?: Iterator<bigint>;

  constructor(
    private readonly context: RepairContext,
    private readonly query: Query,
    private readonly column: Pick<ColumnRef, 'alias' | 'column'>,
    private readonly table: Table,
    private readonly way: Way = 'natural',
  ) {
    this.used = new Set(rowsOf(context.state.rows, table.name).map((row) => row.get(column.column) ?? null));
  }

  /** False if none is left. A foreign key gets a new parent. */
  assignTo(cell: Cell): boolean {
    const { state, schema, addRow } = this.context;
    const key = this.table.foreignKeys.find(({ columns }) => columns.join() === cell.name);
    const set = this.allowed(cell);
    const values = key
      ? [addRow(tableOf(schema, key.table))?.get(key.references[0] ?? '') ?? null]
      : this.candidates(cell, set);
    let misses = 0;
    for (const value of values) {
      if (value === null || this.used.has(value)) continue;
      if (!set.has(value) && ++misses > MOST_MISSES) return false;
      if (!set.has(value)) continue;
      this.used.add(value);
      state.assign(cell.variable, value);
      return true;
    }
    return false;
  }

  private allowed(cell: Cell): ValueSet {
    const { state } = this.context;
    const { alias, column } = this.column;
    return filtersOf(this.query).reduce((set, test) => {
      const [reference, another] = hasSubquery(test) ? [] : referencesIn(test);
      const isOwn =
        reference?.kind === 'column' && reference.alias === alias && reference.column === column && !another;
      return isOwn ? set.intersect(state.sets.where(cell.field, test) ?? set) : set;
    }, state.valuesLeft(cell.variable));
  }

  private *candidates(cell: Cell, set: ValueSet): Generator<Value> {
    const { domain, listed, span } = set;
    const present = cell.tuple.values.get(cell.name) ?? null;
    for (let attempt = 0; this.way === 'natural' && attempt < NATURAL_TRIES; attempt++)
      yield cell.natural(attempt * MOST_COPIES);
    yield* listed ?? [];
    if (typeof present === 'string') yield* [`${present} ${this.used.size}`, `${this.used.size} ${present}`];
    if (!span) return;
    const start = typeof present === 'bigint' ? present : span.min;
    const units = unitsFor(domain, stepOf(domain));
    const range = { natural: span, below: { ...span, max: start }, above: { ...span, min: start } }[this.way];
    this.neighbours ??= (function* () {
      for (const unit of units) yield* outward(range, start, unit, 2 * MOST_COPIES);
    })();
    for (let next = this.neighbours.next(); !next.done; next = this.neighbours.next()) yield next.value;
  }
}

/** A column by which hits can be made to differ: one of the values that they are grouped by. A foreign key comes last. */
function groupedColumn(query: Query, alias: string, table: Table): ColumnRef | undefined {
  return nodes(and(query.group?.values ?? []))
    .filter((node) => node.kind === 'column')
    .filter((node) => node.alias === alias)
    .toReversed()
    .sort((a, b) => Number(isReferring(table, a.column)) - Number(isReferring(table, b.column)))[0];
}

/** Makes up to `count` more groups at once, of joined rows that now share theirs with another. */
export function separateGroups(
  context: RepairContext,
  query: Query,
  scope: StateScope,
  count: number,
  way: Way,
): boolean {
  const { group } = query;
  const ungrouped = { ...query, group: undefined };
  const source = group && countedSource(ungrouped, context.schema);
  const table = source && tableOf(context.schema, source.table);
  const column = table && groupedColumn(query, source.alias, table);
  if (!group || !column) return false;
  const values = new UnusedValues(context, query, column, table, way);
  const seen = new Set<string>();
  const repeats = hitsIn(ungrouped, scope).filter(
    (rows) => seen.size === seen.add(identityKey(group, { ...scope, rows })).size,
  );
  const cells = repeats.flatMap(
    (rows) => context.state.tuples.get(rows.get(column.alias) as Row)?.cells.get(column.column) ?? [],
  );
  // Values that follow each other would put the rows in the order of their keys.
  const shuffled = new Variation(count + 2).order(cells.slice(-count), 0);
  return shuffled.filter((cell) => values.assignTo(cell)).length > 0;
}

/** Makes `count` more hits at once, by copying a row of the last one. The copies differ only where they must. */
export function copyHit(context: RepairContext, query: Query, scope: StateScope, count: number): boolean {
  const { state, schema, addRow } = context;
  const source = countedSource(query, schema) ?? query.from.findLast(({ join }) => join === 'inner');
  const original = source && hitsIn(query, scope).at(-1)?.get(source.alias);
  if (!original || count > MOST_COPIES) return false;
  const [{ alias }, table] = [source, tableOf(schema, source.table)];
  const read = referencesIn(and(filtersOf(query))).flatMap((reference) =>
    reference.kind === 'column' && reference.alias === alias ? reference.column : [],
  );
  const differing = [
    ...keysOf(table)
      .filter(({ columns }) => columns.length > 1 && columns.every((name) => original.has(name)))
      .map(({ columns }) => columns.findLast((name) => !read.includes(name)) ?? columns.at(-1)),
    groupedColumn(query, alias, table)?.column,
  ];
  const unused = new Map(
    differing.flatMap((column) =>
      column === undefined
        ? []
        : [[column, new UnusedValues(context, query, { alias, column }, table)] as const],
    ),
  );
  for (let made = 0; made < count; made++) {
    const row = addRow(table);
    if (!row) return false;
    for (const [name, cell] of state.tuples.get(row)?.cells ?? []) {
      if (cell.isKey && !isReferring(table, name)) continue;
      state.assign(cell.variable, original.get(name) ?? null);
      const values = cell.isKey
        ? new UnusedValues(context, query, { alias, column: name }, table)
        : unused.get(name);
      if (values && !values.assignTo(cell)) return false;
    }
  }
  return true;
}
