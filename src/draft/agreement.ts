import type { Observation, Write } from './observation';
import { keyOf, UNKNOWN, type Term } from './path';

function commonTerm(a: Term, b: Term): Term {
  if (a.kind === 'array' && b.kind === 'array' && a.items.length === b.items.length)
    return { ...a, items: a.items.map((item, at) => commonTerm(item, b.items[at] ?? UNKNOWN)) };
  if (a.kind !== 'object' || b.kind !== 'object') return keyOf(a) === keyOf(b) ? a : UNKNOWN;
  return { kind: 'object', entries: commonEntries(a.entries, b.entries) };
}

function commonEntries(a: Write['values'], b: Write['values']): Write['values'] {
  const others = new Map(b);
  return a
    .map(([key, term]) => [key, commonTerm(term, others.get(key) ?? UNKNOWN)] as const)
    .filter(([, term]) => term.kind !== 'unknown');
}

/** What two runs of a case on different plans agree on. Undefined if they ended differently. */
export function commonPart(a: Observation, b: Observation): Observation | undefined {
  if (a.throws !== b.throws) return undefined;
  const left = [...b.writes];
  const writes = a.writes.flatMap((write) => {
    const at = left.findIndex((other) => other.entity === write.entity && other.change === write.change);
    const values = at < 0 ? undefined : commonEntries(write.values, left.splice(at, 1)[0]?.values ?? []);
    return values && (values.length > 0 || write.change !== 'updated') ? [{ ...write, values }] : [];
  });
  return { throws: a.throws, value: commonTerm(a.value, b.value), writes };
}
