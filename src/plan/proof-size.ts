import { mayBreak } from '../analyze/effect';
import type { ProblemContext, RelaxedBounds, StateProblem } from '../minizinc/state-problem';
import { searchesOf, type Search } from '../model/case';
import { aliasesOf } from '../model/expression';
import { tableOf } from '../model/schema';
import { emptyState } from '../model/state';
import { Usage } from './columns';
import { countRange, wantedCount } from './counts';
import { capacityOf } from './facts/conflicts';
import type { GoalPart } from './goals';

// A proof is sound whatever these are. Larger ones prove more, and take longer.
/** The most hits that are kept of a search. Fewer are if they would take more than this many rows of one table. */
const [HITS, HIT_ROWS] = [6, 8];
/** A table with room for at most this many rows is kept whole. */
const WHOLE_TABLE = 5;
/** Generations of parents are kept up to this many slots in all, and at most to this depth. */
const [SLOTS, DEPTH] = [36, 4];

/** The hits to keep of a search. Keeping them meets its lower bound, as the relaxation reads it. */
function witnessesOf(search: Search, most: number): number {
  const wanted = wantedCount(search);
  if (search.count.op.startsWith('<')) return 0;
  if (!wanted) return Math.ceil(most / 2);
  return Math.min(most, search.count.op === '!=' ? Math.max(0, wanted.floor + 1) : countRange(search).least);
}

function rowsOfHits(hits: ReadonlyMap<Search, number>, table: string): number {
  const sources = (search: Search): number => search.query.from.filter((each) => each.table === table).length;
  return [...hits].reduce((sum, [search, count]) => sum + count * sources(search), 0);
}

function hitsToKeep(
  searches: readonly Search[],
  tables: readonly string[],
  most = HITS,
): Map<Search, number> {
  const hits = new Map(searches.map((search) => [search, witnessesOf(search, most)]));
  const isSmall = most === 1 || tables.every((table) => rowsOfHits(hits, table) <= HIT_ROWS);
  return isSmall ? hits : hitsToKeep(searches, tables, most - 1);
}

/**
 * A problem that has a solution if any state at all satisfies the parts.
 *
 * Take such a state, and keep only: each search's witnesses, then a parent for each foreign key of a
 * kept row, and a match for each left join from it, for a few generations. Deleting rows breaks no
 * check, no unique and no upper bound on inner joins, so the rest is a solution here, as long as the
 * last generation is excused from its foreign keys and left joins. A table with very few possible
 * rows is kept whole.
 */
export function proofProblem(parts: readonly GoalPart[], { schema }: ProblemContext): StateProblem {
  const usage = new Usage(schema, parts);
  const searches = searchesOf(parts.flatMap(({ steps }) => steps));
  const tables = [...usage.withParents(parts.flatMap((part) => part.tables))].sort();
  const capacity = (name: string): number => capacityOf(tableOf(schema, name));
  const isWhole = (name: string): boolean => !tables.includes(name) || capacity(name) <= WHOLE_TABLE;
  const enough = hitsToKeep(searches, tables);

  const bounded = searches.filter(
    (search) => mayBreak('insert', tables, search) && !search.count.op.startsWith('>'),
  );
  const leftJoins = bounded.flatMap((search) =>
    search.query.from
      .filter(({ join, table }) => join === 'left' && !isWhole(table))
      .map(({ table, alias, on }) => {
        const [from, another] = search.query.from.filter(
          (other) => other.alias !== alias && aliasesOf(on).has(other.alias),
        );
        return {
          search,
          to: table,
          from:
            another || !from || from.join === 'left' || !tables.includes(from.table) ? undefined : from.table,
        };
      }),
  );
  const links = [
    ...tables.flatMap((from) => usage.keysOf(from).map(({ table }) => ({ from, to: table }))),
    ...leftJoins,
  ];
  const slotsFor = (supported: ReadonlyMap<string, number>): Map<string, number> =>
    new Map(
      tables.map((name) => {
        const witnesses = rowsOfHits(enough, name);
        const partners = links.reduce(
          (sum, { from, to }) => sum + (to === name ? (supported.get(from ?? '') ?? 0) : 0),
          0,
        );
        return [name, isWhole(name) ? capacity(name) : Math.min(capacity(name), witnesses + partners)];
      }),
    );

  let supported = new Map(tables.map((name) => [name, 0]));
  for (let depth = 0; depth < DEPTH; depth++) {
    const deeper = slotsFor(supported);
    if (depth > 0 && [...slotsFor(deeper).values()].reduce((sum, slots) => sum + slots, 0) > SLOTS) break;
    supported = deeper;
  }
  const slots = slotsFor(supported);
  const loose = leftJoins.filter(
    ({ from }) => from === undefined || (supported.get(from) ?? 0) < (slots.get(from) ?? 0),
  );
  const relaxation: RelaxedBounds = {
    supported,
    enough,
    matchedOnly: new Set(loose.map(({ search }) => search)),
  };
  return {
    base: emptyState(schema),
    open: new Map([...slots].map(([name, count]) => [name, { slots: count }])),
    domains: 'full',
    relaxation,
  };
}
