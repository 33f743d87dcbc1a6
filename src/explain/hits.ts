import { subqueriesOf, type Search, type Step } from '../model/case';
import { toFloat } from '../model/evaluate/quantity';
import { targetCount } from '../model/evaluate/steps';
import { queriesOf } from '../model/expression';
import type { Query } from '../model/query';
import { countHits, scopeOn, visitHits, type StateScope } from '../model/evaluate/hits';
import { memo } from '../model/memo';
import type { Reading } from '../model/reading';
import { rowsOf, type Inputs, type Row, type State } from '../model/state';

/** The first and last position of some consecutive rows. */
type RowRange = readonly [number, number];

export interface SearchHits {
  /** The count that the search asks for, such as `>= 3`. A guard has none. */
  readonly wanted?: string;
  readonly count: number;
  /** Whether counting stopped at `count`. */
  readonly more: boolean;
  readonly rows: readonly { readonly table: string; readonly runs: readonly RowRange[] }[];
}

/** A join of large tables may have billions of hits. */
const MOST_HITS = 200_000;

const positionsOf = memo((rows: readonly Row[]) => new Map(rows.map((row, at) => [row, at])));

function runsOf(found: ReadonlySet<Row>, rows: readonly Row[]): RowRange[] {
  const positions = positionsOf(rows);
  const runs: [number, number][] = [];
  for (const position of Uint32Array.from(found, (row) => positions.get(row) ?? 0).sort()) {
    const run = runs.at(-1);
    if (run?.[1] === position - 1) run[1] = position;
    else runs.push([position, position]);
  }
  return runs;
}

function wantedText(search: Search, inputs: Inputs, reading: Reading): string {
  return `${search.count.op} ${toFloat(targetCount(search, inputs, reading) ?? 0n).toLocaleString('en')}`;
}

/**
 * How many hits a search has, and every row that is part of one or that its subqueries find for one. For a guard, the
 * hits are those of its subqueries.
 */
export function hitsOf(step: Step, state: State, inputs: Inputs, reading: Reading): SearchHits {
  const inner = subqueriesOf(step).flatMap(queriesOf);
  const outer = step.kind === 'search' ? [step.query] : inner;
  const found = new Map(
    [...outer, ...inner].flatMap(({ from }) => from.map(({ table }) => [table, new Set<Row>()])),
  );
  const scope = scopeOn(state, inputs, reading);
  let joined = 0;
  const collect = (query: Query, around: StateScope, below: readonly Query[]): void =>
    visitHits({ ...query, distinct: false, group: undefined }, around, (hit) => {
      for (const { alias, table } of query.from) {
        const row = hit.rows.get(alias);
        if (row) found.get(table)?.add(row);
      }
      for (const subquery of below) collect(subquery, hit, []);
      return ++joined < MOST_HITS;
    });
  for (const query of outer) collect(query, scope, step.kind === 'search' ? inner : []);
  return {
    wanted: step.kind === 'search' ? wantedText(step, inputs, reading) : undefined,
    count: outer.reduce((sum, query) => sum + countHits(query, scope, MOST_HITS), 0),
    more: joined >= MOST_HITS,
    rows: [...found].map(([table, rows]) => ({ table, runs: runsOf(rows, rowsOf(state, table)) })),
  };
}
