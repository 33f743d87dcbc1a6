import { LIMITS } from '../../model/limits';
import { groupBy } from '../../model/memo';
import { mistake } from '../typing';

/** Walks that run out of unused edges count as no path, so their work needs a limit of its own. */
const MOST_MOVES = 500 * LIMITS.flowPaths;

function tooMany(): Error {
  const limit = LIMITS.flowPaths.toLocaleString('en');
  return mistake(
    `The flow has too many paths: the limit is ${limit}, and ${MOST_MOVES.toLocaleString('en')} edges along them`,
    'Split it into several flows, or remove a loop.',
  );
}

/** Every walk from `start` to a node with no way out, each edge at most once, in the order of the edges. */
export function walks<Edge extends { readonly from: string; readonly to: string }>(
  start: string,
  edges: readonly Edge[],
): Edge[][] {
  const exits = groupBy(edges, (edge) => edge.from);
  const found: Edge[][] = [];
  const taken = new Set<Edge>();
  const trail: { readonly by?: Edge; readonly untried: Iterator<Edge, undefined> }[] = [];
  let moves = 0;

  const arrive = (node: string, by?: Edge): void => {
    if (by) taken.add(by);
    trail.push({ by, untried: (exits.get(node) ?? []).values() });
    if (exits.has(node)) return;
    moves += taken.size;
    found.push([...taken]);
  };
  arrive(start);
  for (let last = trail.at(-1); last; last = trail.at(-1)) {
    if (++moves > MOST_MOVES || found.length > LIMITS.flowPaths) throw tooMany();
    const edge = last.untried.next().value;
    if (!edge) {
      if (last.by) taken.delete(last.by);
      trail.pop();
    } else if (!taken.has(edge)) arrive(edge.to, edge);
  }
  return found;
}
