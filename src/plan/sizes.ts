import type { Lane, Opening, World } from '../minizinc/world';
import { searchesOf, type Search } from '../model/case';
import { inputsOf } from '../model/expression';

import { entry, groupBy } from '../model/memo';
import { filtersOf, isToOne } from '../model/joins';
import { keysOf, tableOf, type Schema } from '../model/schema';
import { rowsOf, type State } from '../model/state';
import { Usage } from './columns';
import { countRange, onlyGains, wantedCount, wantsOneHit } from './counts';
import { capacityOf } from './facts/conflicts';
import { fixedValues } from './facts/extract';
import type { Facts, NeedFact } from './facts/facts';
import type { GoalPart } from './goals';
import { numbersIn, weightsFor } from './weights';

/** How much room a world gets. */
export interface Room {
  readonly reach: World['reach'];
  /** Slots to spare in a table whose rows are counted from above as well as below. */
  readonly spare: number;
  /** The most rows that get a slot each. Beyond it, slots stand for many. */
  readonly slotsUpTo: number;
  /** Whether any number in the conditions may be a count of rows. */
  readonly guessCounts?: boolean;
}

/** Tried in turn for a goal that has no solution yet. */
export const ROOMS: readonly [Room, ...Room[]] = [
  { reach: 'near', spare: Number(process.env.XS ?? 3), slotsUpTo: 12 },
  { reach: 'full', spare: 4, slotsUpTo: 12 },
  { reach: 'near', spare: 8, slotsUpTo: 150 },
  { reach: 'near', spare: 2, slotsUpTo: 4, guessCounts: true },
  { reach: 'full', spare: 12, slotsUpTo: 60 },
];

/** How many hits to make room for. A count that depends on inputs is guessed at. */
function hitsToExpect(search: Search, part: GoalPart): number {
  if (wantedCount(search) || search.count.op.startsWith('<')) return countRange(search).least;
  const names = inputsOf(search.count.value);
  const least = part.inputs.map(({ name, domain }) =>
    names.has(name) && domain.kind === 'number' && domain.scale === 0 ? Number(domain.min) : 0,
  );
  return Math.max(1, ...least) + 1;
}

/** About how few rows meet all the needs, if each row serves every need that it can. */
export function packedRows(
  needs: readonly NeedFact[],
  facts: Facts,
  rowsFor: (need: NeedFact) => number,
): NeedFact[][] {
  const rows: NeedFact[][] = [];
  for (const need of needs.toSorted((a, b) => b.conditions.length - a.conditions.length)) {
    let missing = rowsFor(need);
    for (const row of rows) {
      if (missing > 0 && row.every((other) => facts.mayOverlap(need, other)) && row.push(need)) missing--;
    }
    for (; missing > 0; missing--) rows.push([need]);
  }
  return rows;
}

/** The joined tables whose rows each match only one row of the search's first table. */
function ownedTables(search: Search, schema: Schema): string[] {
  const [root, ...joined] = search.sources;
  const filters = filtersOf(search);
  return joined
    .filter(({ alias }) => root && isToOne(root, filters, new Set([alias]), schema))
    .map(({ table }) => table);
}

/** In a table with this many rows, trying every search on every row costs more than it gains. */
const PLAN_FROM = 5;

/** Gives each search that only needs a hit, and has no inputs, the row that its need was packed into. */
function lanesFor(rows: readonly (readonly NeedFact[])[], searches: readonly Search[], facts: Facts): Lane[] {
  const byNeed = groupBy(searches.filter(wantsOneHit), (search) => facts.needs(search, 1)[0]);
  const lanes = rows.map((needs) => ({
    searches: needs.flatMap((need) => byNeed.get(need) ?? []),
    values: new Map(
      [...fixedValues(needs.flatMap(({ conditions }) => conditions))].map(([column, { value }]) => [
        column,
        value,
      ]),
    ),
  }));
  return lanes.filter((lane) => lane.searches.length > 0);
}

interface Estimate {
  readonly rows: readonly (readonly NeedFact[])[];
  /** Rows that are likely to be needed, and rows beyond which no more can help. */
  likely: number;
  most: number;
  /** The numbers of rows that searches ask for or allow. */
  counts: Set<number>;
  spare: number;
}

/** How many slots to open in each table for the parts. `current` has rows that the slots must be able to replace. */
export function openingsFor(
  parts: readonly GoalPart[],
  tables: ReadonlySet<string>,
  room: Room,
  facts: Facts,
  current: State = new Map(),
): Map<string, Opening> {
  const { schema } = facts.context;
  const searches = parts.flatMap((part) =>
    searchesOf(part.steps).map((search) => ({ search, hits: hitsToExpect(search, part) })),
  );
  const needs = groupBy(
    searches.flatMap(({ search, hits }) => facts.needs(search, hits)),
    ({ table }) => table,
  );
  const rowsFor = ({ least }: NeedFact): number => (least > room.slotsUpTo ? 1 : least);
  const guesses = room.guessCounts ? numbersIn(parts) : [];
  const estimates = new Map<string, Estimate>();
  const estimateOf = (table: string): Estimate =>
    entry(estimates, table, () => {
      const own = needs.get(table) ?? [];
      const large = own.filter(({ least }) => least > room.slotsUpTo);
      const rows = packedRows([...new Set(own)], facts, rowsFor);
      const likely = rows.length + Math.min(6, Math.max(0, new Set(large).size - 1));
      const most = own.reduce((sum, need) => sum + rowsFor(need), large.length);
      return {
        rows,
        likely,
        most,
        counts: new Set(own.map(({ least }) => least)),
        spare: Math.ceil(room.spare / 3),
      };
    });

  for (const { search, hits } of searches) {
    const counted = facts.needs(search, hits).some(({ least }) => least === hits);
    for (const { table, join } of search.sources) {
      const estimate = estimateOf(table);
      if (!onlyGains(search) && countRange(search).most < Infinity) estimate.spare = room.spare;
      if (join === 'left' || !wantedCount(search) || search.count.op === '!=' || room !== ROOMS[0])
        estimate.most = Infinity;
      if (hits > 0) for (const count of guesses) estimate.counts.add(count);
      // No one table's rows are what is counted, so any of them may have to be many.
      if (counted || hits <= 1) continue;
      if (hits > room.slotsUpTo) estimate.counts.add(hits);
      else estimate.likely = Math.max(estimate.likely, hits);
      estimate.most += Math.min(hits, room.slotsUpTo);
    }
  }
  // A row that belongs to one row of the search's first table cannot serve the others.
  const owners = new Map<string, Set<unknown>>();
  for (const { search, hits } of searches) {
    const [root] = facts.needs(search, hits);
    const row = root && estimateOf(root.table).rows.find((needs) => needs.includes(root));
    for (const table of row ? ownedTables(search, schema) : [])
      entry(owners, table, () => new Set()).add(row);
  }
  for (const [table, rows] of owners) estimateOf(table).likely += rows.size - 1;
  const usage = new Usage(schema, parts);
  const slotsOf = ({ likely, most, spare }: Estimate): number => Math.min(most, likely + spare);
  const provide = (name: string, path: readonly string[]): void => {
    const child = estimateOf(name);
    for (const key of usage.keysOf(name).filter(({ table }) => tables.has(table) && slotsOf(child) > 0)) {
      const parent = estimateOf(key.table);
      const inKey = keysOf(tableOf(schema, name)).some(({ columns }) =>
        key.columns.some((column) => columns.includes(column)),
      );
      const before = [slotsOf(parent), parent.counts.size].join();
      parent.likely = Math.max(parent.likely, inKey ? child.likely : 1);
      if (inKey) for (const count of child.counts) parent.counts.add(count);
      if (inKey || key.columns.some((column) => usage.of(name).has(column)))
        [parent.most, parent.spare] = [Infinity, Math.max(parent.spare, child.spare)];
      else parent.most = Math.max(parent.most, 1);
      if (!path.includes(key.table) && before !== [slotsOf(parent), parent.counts.size].join())
        provide(key.table, [...path, name]);
    }
  };
  for (const name of tables) provide(name, []);

  return new Map(
    [...tables].sort().map((name) => {
      const estimate = estimateOf(name);
      const weights = Math.max(...estimate.counts) > room.slotsUpTo ? weightsFor([...estimate.counts]) : [];
      const present = rowsOf(current, name).length;
      const replaced =
        present <= Math.max(room.slotsUpTo, 2 * estimate.likely) || weights.length === 0
          ? Math.min(present + Math.sign(present), 200)
          : 0;
      const slots = Math.min(capacityOf(tableOf(schema, name)), Math.max(slotsOf(estimate), replaced));
      const plans = present === 0 && estimate.rows.length >= PLAN_FROM && room === ROOMS[0];
      return [
        name,
        {
          slots,
          weights,
          lanes: plans
            ? lanesFor(
                estimate.rows,
                searches.map(({ search }) => search),
                facts,
              )
            : [],
        },
      ];
    }),
  );
}
