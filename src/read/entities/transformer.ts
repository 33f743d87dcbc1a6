import { isDeepStrictEqual } from 'node:util';
import type { ValueTransformer } from 'typeorm';
import type { Domain, Plain } from '../../model/domain';
import { DOUBLES } from './column-types';
import { plainToStored, storedToPlain } from './conversion';
import type { ColumnMetadata } from './entities';
import { attempt } from './findings';

/**
 * What a transformer does to values, judged from samples: `same` changes at most their JavaScript type,
 * `ordered` scales numbers (cents to dollars), and `other` is anything else.
 */
export type Likeness = 'same' | 'ordered' | 'other';

/** How values travel between a property and the column or input behind it. */
export interface Conversion {
  readonly likeness: Likeness;
  /** The source text of the transformers' functions. */
  readonly source: string;
  readonly toPlain: (property: unknown, domain: Domain) => Plain | undefined;
  readonly toStored: (plain: Plain, domain: Domain) => unknown;
  readonly toProperty: (plain: Plain, domain: Domain) => unknown;
}

export const DIRECT: Conversion = {
  likeness: 'same',
  source: '',
  toPlain: storedToPlain,
  toStored: plainToStored,
  toProperty: plainToStored,
};

function sampleOf(domain: Domain): Plain | undefined {
  if (domain.kind === 'string') return ' Some Text ';
  if (domain.kind !== 'opaque') return undefined;
  return domain.type === 'json'
    ? { key: 'value' }
    : domain.type === 'binary'
      ? '0123456789ab4cde8f0123456789abcd'
      : undefined;
}

function likenessOf({ toPlain, toProperty }: Omit<Conversion, 'likeness'>, domain: Domain): Likeness {
  const seen = (stored: Plain, as: Domain): Plain | undefined =>
    attempt(() => storedToPlain(toProperty(stored, domain), as));
  if (domain.kind === 'number') {
    const samples = [0, 100, 20_000];
    const [zero = NaN, low = NaN, high = NaN] = samples.map((sample) => Number(seen(sample, DOUBLES) ?? NaN));
    if (isDeepStrictEqual([zero, low, high], samples)) return 'same';
    return zero < low && low < high ? 'ordered' : 'other';
  }
  const sample = sampleOf(domain);
  if (sample === undefined) return 'same';
  const survives = isDeepStrictEqual(
    attempt(() => toPlain(toProperty(sample, domain), domain)),
    sample,
  );
  return survives && (domain.kind === 'opaque' || seen(sample, domain) === sample) ? 'same' : 'other';
}

/** `numbersAsText` says that the driver gives this column's numbers as strings. */
export function conversionOf(
  metadata: ColumnMetadata | undefined,
  domain: Domain,
  numbersAsText: boolean,
): Conversion {
  const transformers: ValueTransformer[] = [metadata?.transformer ?? []].flat();
  const toStored = (plain: Plain, to: Domain): unknown =>
    metadata?.enum?.find((member) => typeof plain === 'string' && String(member) === plain) ??
    plainToStored(plain, to, numbersAsText);
  const ways = {
    source: transformers
      .map((each) => `${String(Reflect.get(each, 'to'))}\n${String(Reflect.get(each, 'from'))}`)
      .join('\n'),
    toStored,
    toPlain: (property: unknown, to: Domain) =>
      storedToPlain(
        transformers.reduce<unknown>((value, transformer) => transformer.to(value), property),
        to,
        metadata?.utc,
      ),
    toProperty: (plain: Plain, to: Domain) =>
      transformers.reduceRight<unknown>((value, transformer) => transformer.from(value), toStored(plain, to)),
  };
  return { ...ways, likeness: transformers.length === 0 ? 'same' : likenessOf(ways, domain) };
}
