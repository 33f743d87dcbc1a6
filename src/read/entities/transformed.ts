import { isDeepStrictEqual } from 'node:util';
import type { Domain, Plain, Rule } from '../../model/domain';
import type { Column } from '../../model/schema';
import { arrayOf, INTEGERS, TIMESTAMPS, type Values } from './column-types';
import { plainToStored, storedToPlain } from './conversion';
import type { Declaration } from './declaration';
import { fieldOf, type Subject } from './field';
import { attempt, noFindings } from './findings';
import { DIRECT, type Conversion } from './transformer';

const TEXT: Values = { domain: { kind: 'string', minLength: 0, maxLength: 255, collation: 'binary' } };

/** The types that a property behind a transformer may have. */
const CANDIDATES: readonly { type: unknown; values: Values; sample: Plain }[] = [
  { type: Object, values: { domain: { kind: 'opaque', type: 'json' } }, sample: { key: 'value' } },
  { type: String, values: TEXT, sample: 'sample' },
  { type: Number, values: { domain: INTEGERS }, sample: 12 },
  { type: Date, values: { domain: TIMESTAMPS }, sample: '2020-02-03T04:05:06.000Z' },
  { type: Boolean, values: { domain: { kind: 'boolean' } }, sample: true },
  { type: Array, values: arrayOf(TEXT), sample: ['one', 'two'] },
];

function survives(plain: Plain, domain: Domain, { toPlain, toProperty }: Conversion): boolean {
  return isDeepStrictEqual(
    attempt(() => toPlain(toProperty(plain, domain), domain)),
    plain,
  );
}

/**
 * For a transformer that we cannot see through: how to choose values that it can read, and the rule that it
 * reads them. If it gives back what it read, as lower-casing does and hashing does not, that is required too.
 */
export function behindTransformer(
  subject: Subject,
  { designType, requirements }: Pick<Declaration, 'designType' | 'requirements'>,
): { transformed?: Column['transformed']; rule: Rule } {
  const {
    conversion,
    values: { domain },
  } = subject;
  const trials = CANDIDATES.flatMap((candidate) => {
    const own = candidate.values.domain;
    const store = (plain: Plain): Plain =>
      attempt(() => conversion.toPlain(plainToStored(plain, own), domain)) ?? null;
    const stored = store(candidate.sample);
    const back = attempt(() => storedToPlain(conversion.toProperty(stored, domain), own));
    return stored === null
      ? []
      : { ...candidate, store, stored, exact: isDeepStrictEqual(back, candidate.sample) };
  });
  const chosen =
    trials.find(({ type }) => type === designType && type !== Object) ??
    trials.find(({ exact }) => exact) ??
    trials.find(({ type }) => type === String);

  const strict = chosen !== undefined && survives(chosen.stored, domain, conversion);
  const rule: Rule = {
    name: 'its transformer',
    accepts: (plain) =>
      strict
        ? survives(plain, domain, conversion)
        : attempt(() => [conversion.toProperty(plain, domain)]) !== undefined,
  };
  if (!chosen) return { rule };
  const property = { ...subject, values: chosen.values, conversion: DIRECT };
  return { rule, transformed: { field: fieldOf(property, requirements, noFindings()), store: chosen.store } };
}
