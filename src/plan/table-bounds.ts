import type { TableBounds, StateProblem } from '../minizinc/state-problem';
import { searchesOf, type Search } from '../model/case';
import { inputsOf } from '../model/expression';
import { entry, groupBy } from '../model/memo';
import { keysOf, tableOf, type Schema } from '../model/schema';
import { rowsOf, type State } from '../model/state';
import { Usage } from './columns';
import { countRange, wantedCount } from './counts';
import { capacityOf } from './facts/conflicts';
import type { Facts, NeedFact } from './facts/facts';
import type { GoalPart } from './goals';
import { numbersIn, weightsFor } from './weights';

/** How much room a problem gets. */
export interface SearchBounds {
  readonly domains: StateProblem['domains'];
  /** Slots to spare in a table whose rows are counted from above as well as below. */
  readonly spare: number;
  /** The most rows that get a slot each. Beyond it, slots stand for many. */
  readonly slotsUpTo: number;
  /** Whether any number in the conditions may be a count of rows. */
  readonly guessCounts?: boolean;
}

/** Tried in turn for a goal that has no solution yet. */
export const SEARCH_BOUNDS: readonly [SearchBounds, SearchBounds, ...SearchBounds[]] = [
  { domains: 'reduced', spare: 3, slotsUpTo: 12 },
  { domains: 'full', spare: 4, slotsUpTo: 12 },
  { domains: 'reduced', spare: 8, slotsUpTo: 150 },
  { domains: 'reduced', spare: 2, slotsUpTo: 4, guessCounts: true },
  { domains: 'full', spare: 12, slotsUpTo: 60 },
];

const MOST_REPLACED = 200;
const MOST_LARGE_COUNTS = 6;

interface Estimate {
  /** Rows that are likely to be needed. */
  likely: number;
  spare: number;
  /** Rows beyond which no more can help. */
  most: number;
  /** The numbers of rows that searches ask for. */
  readonly counts: Set<number>;
}

function slotsOf({ likely, most, spare }: Estimate): number {
  return Math.min(most, likely + spare);
}

/** How many hits to make room for. A count that depends on inputs is guessed at. */
function hitsToExpect(search: Search, part: GoalPart): number {
  if (wantedCount(search) || search.count.op.startsWith('<')) return countRange(search).least;
  const names = inputsOf(search.count.value);
  const least = part.inputs.map(({ name, domain }) =>
    names.has(name) && domain.kind === 'number' && domain.scale === 0 ? Number(domain.min) : 0,
  );
  return Math.max(1, ...least) + 1;
}

/** Raises each table's estimate to what the rows that refer to it may need. */
function provideParents(
  tables: ReadonlySet<string>,
  estimateOf: (table: string) => Estimate,
  usage: Usage,
  schema: Schema,
): void {
  const provide = (name: string, path: readonly string[]): void => {
    const child = estimateOf(name);
    for (const key of usage.keysOf(name).filter(({ table }) => tables.has(table) && slotsOf(child) > 0)) {
      const parent = estimateOf(key.table);
      const size = (): number => slotsOf(parent) + parent.counts.size;
      const before = size();
      const inKey = keysOf(tableOf(schema, name)).some(({ columns }) =>
        key.columns.some((column) => columns.includes(column)),
      );
      const toldApart = inKey || key.columns.some((column) => usage.of(name).has(column));
      parent.likely = Math.max(parent.likely, inKey ? child.likely : 1);
      parent.most = toldApart ? Infinity : Math.max(parent.most, 1);
      if (toldApart) parent.spare = Math.max(parent.spare, child.spare);
      if (inKey) for (const count of child.counts) parent.counts.add(count);
      if (size() > before && !path.includes(key.table)) provide(key.table, [...path, name]);
    }
  };
  for (const name of tables) provide(name, []);
}

/** About the fewest rows that meet the needs, by first fit. */
function rowsToMeet(needs: readonly NeedFact[], rowsFor: (need: NeedFact) => number, facts: Facts): number {
  const rows: NeedFact[][] = [];
  for (const need of new Set(needs)) {
    const taken = rows
      .filter((row) => row.every((other) => facts.mayOverlap(need, other)))
      .slice(0, rowsFor(need));
    for (const row of taken) row.push(need);
    for (let count = taken.length; count < rowsFor(need); count++) rows.push([need]);
  }
  return rows.length;
}

/** How many slots to open in each table for the parts. */
export function tableBoundsFor(
  parts: readonly GoalPart[],
  tables: ReadonlySet<string>,
  bounds: SearchBounds,
  facts: Facts,
  /** Rows that the slots must be able to replace. */
  current: State = new Map(),
): Map<string, TableBounds> {
  const { schema } = facts.context;
  const searches = parts.flatMap((part) =>
    searchesOf(part.steps).map((search) => ({ search, hits: hitsToExpect(search, part) })),
  );
  const rowsFor = ({ least }: NeedFact): number => (least > bounds.slotsUpTo ? 1 : least);
  const needs = groupBy(
    searches.flatMap(({ search, hits }) => facts.needs(search, hits)),
    ({ table }) => table,
  );
  const estimates = new Map<string, Estimate>();
  const estimateOf = (table: string): Estimate =>
    entry(estimates, table, () => {
      const own = needs.get(table) ?? [];
      const large = own.filter(({ least }) => least > bounds.slotsUpTo);
      return {
        likely:
          rowsToMeet(own, rowsFor, facts) + Math.min(MOST_LARGE_COUNTS, Math.max(0, new Set(large).size - 1)),
        spare: Math.ceil(bounds.spare / 3),
        most: own.reduce((sum, need) => sum + rowsFor(need), large.length),
        counts: new Set(own.map(({ least }) => least)),
      };
    });

  const guesses = bounds.guessCounts ? numbersIn(parts) : [];
  for (const { search, hits } of searches) {
    // When no one table's rows are what a join counts, any of its tables may need that many.
    const uncounted = hits > 1 && !facts.needs(search, hits).some(({ least }) => least === hits);
    for (const { table, join } of search.query.from) {
      const estimate = estimateOf(table);
      const isOpenEnded = search.count.op === '!=' ? hits === 0 : !wantedCount(search);
      if (countRange(search).most < Infinity) estimate.spare = bounds.spare;
      if (join === 'left' || isOpenEnded || bounds !== SEARCH_BOUNDS[0]) estimate.most = Infinity;
      for (const count of hits > 0 ? guesses : []) estimate.counts.add(count);
      if (!uncounted) continue;
      estimate.counts.add(hits);
      estimate.likely = Math.max(estimate.likely, hits > bounds.slotsUpTo ? 1 : hits);
      estimate.most += Math.min(hits, bounds.slotsUpTo);
    }
  }
  provideParents(tables, estimateOf, new Usage(schema, parts), schema);

  const boundsOfTable = (name: string): TableBounds => {
    const estimate = estimateOf(name);
    const weights = Math.max(...estimate.counts) > bounds.slotsUpTo ? weightsFor([...estimate.counts]) : [];
    const present = rowsOf(current, name).length;
    const replaced =
      present === 0 || (weights.length > 0 && present > bounds.slotsUpTo)
        ? 0
        : Math.min(present + 1, MOST_REPLACED);
    const slots = Math.min(capacityOf(tableOf(schema, name)), Math.max(slotsOf(estimate), replaced));
    return { slots, weights };
  };
  return new Map([...tables].sort().map((name) => [name, boundsOfTable(name)]));
}
