import type { Search } from '../model/case';
import { visitHits } from '../model/evaluate/hits';
import { scaleOf } from '../model/expression';
import { MODES } from '../model/mode';
import type { Setting } from '../model/reading';
import type { Inputs, Row, State } from '../model/state';

const MOST_HITS = 20;

/** How many hits are enough, for a search that wants a few or more. */
export function enoughHits({ count: { op, value } }: Search): number | undefined {
  if (value.kind !== 'constant' || scaleOf(value.type) > 0 || (op !== '>=' && op !== '>')) return undefined;
  const enough = Number(value.value) + Number(op === '>');
  return enough <= MOST_HITS ? enough : undefined;
}

/**
 * The rows of the first `enough` hits: while they stay as they are, the search holds whatever other rows do.
 * Undefined if a hit rests on a left join that found nothing, since any row could change that.
 */
export function witnessesOf(
  search: Search,
  enough: number,
  state: State,
  inputs: Inputs,
  setting: Setting,
): ReadonlySet<Row> | undefined {
  const witnesses = new Set<Row | undefined>();
  for (const mode of MODES) {
    let hits = 0;
    visitHits(search.query, state, inputs, { ...setting, mode }, (rows) => {
      for (const row of rows.values()) witnesses.add(row);
      return ++hits < enough;
    });
  }
  return witnesses.has(undefined) ? undefined : (witnesses as Set<Row>);
}
