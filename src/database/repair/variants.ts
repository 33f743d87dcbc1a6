import { DAY, HOUR, SECOND, type Value } from '../../model/domain';
import { scaleOf } from '../../model/expression';
import { floorTo } from '../../model/plain';
import { columnOf, type Column, type Table } from '../../model/schema';
import type { Row } from '../../model/state';
import type { BrokenRule } from '../broken-rule';
import type { TableRows } from '../table-rows';
import { alternativesFor, literalsIn, takesAnyValue, type Alternative, type Subject } from './alternatives';
import type { Change, EditableState } from './editable-state';

/** A way to change a rejected row. Undefined if it has nothing to offer for this row. */
export type Variant = (row: Row, index: number) => Change | undefined;

/** Gives `Subject.lead` for a column. */
export type LeadIn = (content: TableRows, column: string) => Subject['lead'];

interface Choices {
  readonly column: Column;
  readonly alternatives: readonly Alternative[];
}

const MOST_COMBINATIONS = 600;
const MOST_COMBINED_COLUMNS = 6;
const MOST_ANCHORS = 8;
const MOST_PARENTS = 50;

function changing(cells: readonly (readonly [Column, Alternative])[]): Variant {
  return (row, index) => {
    const change = new Map<string, Value>();
    for (const [{ name }, alternative] of cells) {
      const value = alternative({ value: row.get(name) ?? null, row, index });
      if (value === undefined) return undefined;
      change.set(name, value);
    }
    return change;
  };
}

/** Every column's best alternative, then every column's second, and so on. */
function singly(choices: readonly Choices[]): Variant[] {
  return choices
    .flatMap(({ column, alternatives }) =>
      alternatives.map((each, rank) => ({ rank, variant: changing([[column, each]]) })),
    )
    .sort((a, b) => a.rank - b.rank)
    .map(({ variant }) => variant);
}

/** The ways to give each list a rank so that the ranks add up to `total`. Rank 0 leaves the cell as it is. */
function* ranksAddingUpTo(total: number, [size, ...others]: readonly number[]): Generator<number[]> {
  if (size === undefined) {
    if (total === 0) yield [];
    return;
  }
  for (let rank = 0; rank <= Math.min(total, size); rank++)
    for (const rest of ranksAddingUpTo(total - rank, others)) yield [rank, ...rest];
}

/** Changes to several cells at once, for a rule that each of them breaks. */
function together(choices: readonly Choices[]): Variant[] {
  const sizes = choices.slice(0, MOST_COMBINED_COLUMNS).map(({ alternatives }) => alternatives.length);
  const variants: Variant[] = [];
  const highest = sizes.reduce((sum, size) => sum + size, 0);
  for (let total = 2; total <= highest && variants.length < MOST_COMBINATIONS; total++) {
    for (const ranks of ranksAddingUpTo(total, sizes)) {
      const cells = choices.flatMap(({ column, alternatives }, at) => {
        const alternative = alternatives[(ranks[at] ?? 0) - 1];
        return alternative ? [[column, alternative] as const] : [];
      });
      if (cells.length > 1) variants.push(changing(cells));
    }
  }
  return variants;
}

function lengthsFor({ domain }: Column): bigint[] {
  if (domain.kind === 'timestamp') return [HOUR, 60n * SECOND, SECOND];
  return domain.kind === 'date' ? [DAY] : domain.kind === 'number' ? [10n ** BigInt(domain.scale)] : [];
}

/** Makes two cells the ends of a short interval, which is near one of them or near a value that a case names. */
function intervals(start: Column, end: Column, near: readonly Value[]): Variant[] {
  const anchors: ((row: Row) => Value | undefined)[] = [
    (row) => row.get(start.name),
    (row) => row.get(end.name),
    ...near.slice(0, MOST_ANCHORS).map((value) => () => value),
  ];
  // In lengths from the anchor. The rows' own places leave gaps, in case an interval includes its end.
  const places: ((index: bigint) => readonly [from: bigint, to: bigint])[] = [
    () => [0n, 1n],
    (index) => [2n * index + 1n, 2n * index + 2n],
    (index) => [-2n * index - 2n, -2n * index - 1n],
    (index) => [index, index + 1n],
    () => [-1n, 1n],
    () => [-1n, 0n],
    ...[1n, 2n, 3n, 4n, 5n, 6n].flatMap((at) => [at, -at - 1n]).map((at) => () => [at, at + 1n] as const),
  ];
  return places.flatMap((place) =>
    lengthsFor(start).flatMap((length) =>
      anchors.map((anchorOf): Variant => (row, index) => {
        const anchor = anchorOf(row);
        if (typeof anchor !== 'bigint') return undefined;
        const [from, to] = place(BigInt(index));
        const origin = floorTo(anchor, start.domain.kind === 'timestamp' ? SECOND : 1n);
        return new Map([
          [start.name, origin + from * length],
          [end.name, origin + to * length],
        ]);
      }),
    ),
  );
}

function areAlike(one: Column, other: Column): boolean {
  return (
    one !== other && one.domain.kind === other.domain.kind && scaleOf(one.domain) === scaleOf(other.domain)
  );
}

/** The ways to change a row that broke the rule. Those that touch no cell that a case reads come first. */
export function variantsFor(rule: BrokenRule, table: Table, state: EditableState, leadIn: LeadIn): Variant[] {
  const columns = rule.columns.map((name) => columnOf(table, name));
  const literals = literalsIn(rule.sql);
  const choices = columns.map((column): Choices => {
    const parents = state.parentKeys(table, column.name)?.slice(0, MOST_PARENTS);
    if (parents) return { column, alternatives: [...parents, null].map((value) => () => value) };
    const peers = columns.filter((other) => areAlike(column, other)).map(({ name }) => name);
    const subject = {
      table: table.name,
      column,
      literals,
      peers,
      now: state.setting.now,
      lead: leadIn(rule.content, column.name),
    };
    const near = takesAnyValue(column) ? state.valuesNear(table.name, column) : [];
    return { column, alternatives: [...alternativesFor(subject), ...near.map((value) => () => value)] };
  });
  const isKey = ({ name }: Column): boolean =>
    table.primaryKey.includes(name) || state.parentKeys(table, name) !== undefined;
  const isFree = ({ column }: Choices): boolean =>
    !isKey(column) && state.casesReading(table.name, [column.name]).length === 0;

  const ends = columns.filter(
    (column) => takesAnyValue(column) && !column.oneOf && state.parentKeys(table, column.name) === undefined,
  );
  const pairs = ends.flatMap((start, at) => {
    const end = ends[at + 1];
    return end && areAlike(start, end) ? [[start, end] as const] : [];
  });
  // A range's ends are named last in an exclusion constraint, and a check may name the later time first.
  const ordered =
    rule.kind === 'exclusion'
      ? pairs.toReversed()
      : pairs.flatMap((pair) => [pair, [pair[1], pair[0]] as const]);
  const moves = ordered.flatMap(([start, end]) =>
    intervals(start, end, [
      ...new Set([start, end].flatMap((column) => state.valuesNear(table.name, column))),
    ]),
  );
  const cells = [...singly(choices.filter(isFree)), ...singly(choices.filter((each) => !isFree(each)))];
  return rule.kind === 'exclusion'
    ? [...moves, ...cells, ...together(choices)]
    : [...cells, ...moves, ...together(choices)];
}
