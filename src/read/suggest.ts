import { distance } from 'fastest-levenshtein';

const simplified = (name: string): string => name.toLowerCase().replace(/[_ -]/g, '');

/** A `Problem.fix` that offers the known name nearest to a mistyped one, if any is near. */
export function didYouMean(name: string, known: Iterable<string>): string | undefined {
  const wanted = simplified(name);
  let nearest: string | undefined;
  let least = Math.max(2, Math.floor(wanted.length / 3)) + 1;
  for (const candidate of known) {
    const other = simplified(candidate);
    if (Math.abs(other.length - wanted.length) >= least) continue;
    const edits = distance(wanted, other);
    if (edits < least && edits < Math.max(wanted.length, other.length)) [nearest, least] = [candidate, edits];
  }
  return nearest === undefined ? undefined : `Did you mean "${nearest}"?`;
}

/** PostgreSQL cuts every name to this many bytes. */
export const NAME_BYTES = 63;

function cutShort(name: string): string {
  return name.slice(0, new TextEncoder().encodeInto(name, new Uint8Array(NAME_BYTES)).read);
}

/**
 * The known name that is spelled exactly so or, failing that, the only one that differs in letter case, or the one
 * that PostgreSQL has cut it to.
 */
export function findName(name: string, known: ReadonlyMap<string, unknown>): string | undefined {
  if (known.has(name)) return name;
  const lower = name.toLowerCase();
  const alike = [...known.keys()].filter((candidate) => candidate.toLowerCase() === lower);
  if (alike.length === 1) return alike[0];
  return Buffer.byteLength(name) > NAME_BYTES ? findName(cutShort(name), known) : undefined;
}
