import type { StringDomain, Value } from '../model/domain';
import type { Column } from '../model/schema';
import { DIGITS, LOWER } from './generators/formats';
import { counter, sizeOf, type Span } from './generators/numbers';

/** A column's values in order, for a key whose believable ones have run out. Some may repeat, or be null. */
export interface Enumeration {
  readonly size: number;
  readonly at: (position: number) => Value;
}

/** No table has this many rows. */
const PLENTY = 2 ** 32;

function ofSpan(span: Span, from: bigint): Enumeration {
  return { size: Math.min(Number(sizeOf(span)), PLENTY), at: counter(span, from) };
}

/** Ideographs differ from each other under every collation. */
function wideAlphabet(): string {
  return (
    LOWER + DIGITS + Array.from({ length: 20_000 }, (_, at) => String.fromCharCode(0x4e00 + at)).join('')
  );
}

function ofStrings({ minLength, maxLength }: StringDomain, rows: number): Enumeration {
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

/** Where only a rule or a generator knows the values, it has enough suggestions to find `rows` different ones. */
export function enumerate(column: Column, suggested: Enumeration['at'], rows: number): Enumeration {
  const { domain, oneOf } = column;
  const drawn = { size: 20 * rows + 500, at: suggested };
  if (column.generate || column.transformed) return drawn;
  if (oneOf) return { size: oneOf.length, at: suggested };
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
    case 'date':
    case 'timestamp':
      return ofSpan(domain, BigInt(Date.UTC(2000, 0, 1)));
  }
}
