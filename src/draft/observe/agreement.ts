import { keyOf, UNKNOWN, type DraftTerm } from '../path';
import type { Observation } from './observation';

function commonTerm(a: DraftTerm, b: DraftTerm): DraftTerm {
  if (a.kind === 'array' && b.kind === 'array' && a.items.length === b.items.length)
    return { ...a, items: a.items.map((item, at) => commonTerm(item, b.items[at] ?? UNKNOWN)) };
  if (a.kind !== 'object' || b.kind !== 'object') return keyOf(a) === keyOf(b) ? a : UNKNOWN;
  const others = new Map(b.entries);
  const entries = a.entries.map(
    ([key, term]) => [key, commonTerm(term, others.get(key) ?? UNKNOWN)] as const,
  );
  return { kind: 'object', entries: entries.filter(([, term]) => term.kind !== 'unknown') };
}

/** A list of rows that is left out is asserted to be empty, so the runs must agree on the length of each. */
function commonWrites(a: DraftTerm = UNKNOWN, b: DraftTerm = UNKNOWN): DraftTerm {
  const common = commonTerm(a, b);
  const listsIn = (term: DraftTerm): number => (term.kind === 'object' ? term.entries.length : 0);
  return listsIn(common) === Math.max(listsIn(a), listsIn(b)) ? common : UNKNOWN;
}

/** What two runs of a case on different plans agree on. Undefined if they ended differently. */
export function commonPart(a: Observation, b: Observation): Observation | undefined {
  if (a.throws !== b.throws) return undefined;
  const written = [...a.writes.keys(), ...b.writes.keys()];
  const writes = new Map(written.map((name) => [name, commonWrites(a.writes.get(name), b.writes.get(name))]));
  return { ...a, value: commonTerm(a.value, b.value), writes };
}
