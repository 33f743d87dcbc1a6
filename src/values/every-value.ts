import type { StringDomain, Value } from '../model/domain';
import type { Column } from '../model/schema';
import { DIGITS, LOWER } from './formats';
import { counter, sizeOf, type Span } from './numbers';
import type { Stream } from './suggest';

/** Values to go through when believable ones have run out. Some may repeat, or be null. */
export interface Listing {
  readonly size: number;
  readonly at: (position: number) => Value;
}

/** No table has this many rows. */
const PLENTY = 2 ** 32;

function ofSpan(span: Span, from: bigint): Listing {
  return { size: Math.min(Number(sizeOf(span)), PLENTY), at: counter(span, from) };
}

/** Ideographs differ from each other under every collation. */
function wideAlphabet(): string {
  return (
    LOWER + DIGITS + Array.from({ length: 20_000 }, (_, at) => String.fromCharCode(0x4e00 + at)).join('')
  );
}

function ofStrings({ minLength, maxLength }: StringDomain, rows: number): Listing {
  const alphabet = 36 ** maxLength >= rows ? LOWER + DIGITS : wideAlphabet();
  const length = Math.max(minLength, Math.min(maxLength, 6));
  const at = (position: number): string => {
    let text = '';
    for (let rest = position; rest > 0; rest = Math.floor(rest / alphabet.length)) {
      text = alphabet.charAt(rest % alphabet.length) + text;
    }
    return text.padStart(length, alphabet.charAt(0));
  };
  return { size: Math.min(alphabet.length ** length, PLENTY), at };
}

/** Where only a rule or a generator knows the values, enough draws to come upon every one of `rows`. */
export function everyValue(column: Column, stream: Stream, rows: number): Listing {
  const { domain, oneOf } = column;
  const drawn = { size: 20 * rows + 500, at: stream };
  if (column.generate || column.transformed) return drawn;
  if (oneOf) return { size: oneOf.length, at: stream };
  switch (domain.kind) {
    case 'boolean':
      return { size: 2, at: BigInt };
    case 'opaque':
      return drawn;
    case 'string':
      return column.rules?.length ? drawn : ofStrings(domain, rows);
    case 'number': {
      const all = ofSpan({ ...domain, step: 1n }, 1n);
      const few = all.size <= drawn.size;
      return few || !(column.rules?.length || domain.approximate) ? all : drawn;
    }
    default:
      return ofSpan(domain, BigInt(Date.UTC(2000, 0, 1)));
  }
}
