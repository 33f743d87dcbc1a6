import { searchesOf, withQuery, type Model, type Search } from '../src/model/case';
import { countHits, scopeOn } from '../src/model/evaluate/hits';
import { and, conjuncts, TRUE, type Expr } from '../src/model/expression';
import { readPlacements } from '../src/model/placements';
import type { Result } from '../src/project/result';

const SWAPS = { '<': '<=', '<=': '<', '>': '>=', '>=': '>' } as const;

/** A condition dropped, with its comparison swapped, or with its number moved by one unit. */
function faultsOf(test: Expr): Expr[] {
  if (test.kind !== 'compare') return [TRUE];
  const { op, right } = test;
  const swapped = op === '=' || op === '!=' ? [] : [{ ...test, op: SWAPS[op] }];
  if (right.kind !== 'constant' || right.type.kind !== 'number' || typeof right.value !== 'bigint')
    return [TRUE, ...swapped];
  return [
    TRUE,
    ...swapped,
    ...[right.value + 1n, right.value - 1n].map((value) => ({ ...test, right: { ...right, value } })),
  ];
}

function faultySearches(search: Search): Search[] {
  const tests = conjuncts(search.query.where);
  return tests.flatMap((test, at) =>
    faultsOf(test).map((fault) => withQuery(search, { where: and(tests.with(at, fault)) })),
  );
}

/** How many faulty searches have another count than the right one on their case's state. No state can catch them all. */
export function faultsCaught(model: Model, { states }: Result): { caught: number; faults: number } {
  const reading = { now: BigInt(Date.now()), mode: 'strict' } as const;
  const verdicts = [...readPlacements(states, model, reading.now)].flatMap(([each, { state, inputs }]) => {
    const count = ({ query }: Search): number => countHits(query, scopeOn(state, inputs, reading));
    return searchesOf(each.steps).flatMap((search) =>
      faultySearches(search).map((faulty) => count(faulty) !== count(search)),
    );
  });
  return { caught: verdicts.filter(Boolean).length, faults: verdicts.length };
}
