import { isDeepStrictEqual } from 'node:util';
import { isBytes } from '../../model/bytes';
import type { Field, Plain, Rule } from '../../model/domain';
import { fieldFault } from '../../model/evaluate/fields';
import { fromPlain, toPlain } from '../../model/plain';
import type { Column } from '../../model/schema';
import { arrayOf, INTEGERS, TIMESTAMPS, type Values } from './column-types';
import { isDate, plainToStored, storedToPlain } from './conversion';
import type { Declaration } from './declaration';
import { fieldOf, type Subject } from './field';
import { isFillable } from './fillable';
import { attempt, noFindings, type Findings } from './findings';
import { lookUpCodes } from './look-ups';
import { DIRECT } from './transformer';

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

interface TransformerTrial {
  readonly type: unknown;
  readonly values: Values;
  readonly store: (property: Plain) => Plain;
  readonly load: (stored: Plain) => Plain | undefined;
  /** The sample comes back as it went in. A hash does not. */
  readonly reversible: boolean;
  /** The sample is stored the same each time. A salted hash or a cipher text is not. */
  readonly steady: boolean;
}

/** Finds out, by storing samples, what type the transformer takes. */
function tryOut(
  { conversion, values: { domain } }: Subject,
  designType: unknown,
): TransformerTrial | undefined {
  const trials = CANDIDATES.flatMap(({ type, values, sample }): TransformerTrial[] => {
    const store: TransformerTrial['store'] = (property) =>
      attempt(() => conversion.toPlain(plainToStored(property, values.domain), domain)) ?? null;
    const load: TransformerTrial['load'] = (stored) =>
      attempt(() => storedToPlain(conversion.toProperty(stored, domain), values.domain));
    const stored = store(sample);
    if (stored === null) return [];
    const reversible = isDeepStrictEqual(load(stored), sample);
    return [{ type, values, store, load, reversible, steady: isDeepStrictEqual(store(sample), stored) }];
  });
  return (
    trials.find(({ type }) => type === designType && type !== Object) ??
    trials.find(({ reversible }) => reversible) ??
    trials.find(({ type }) => type === String && domain.kind === 'string')
  );
}

function isStorable(stored: Plain, { load, store, steady }: TransformerTrial, property: Field): boolean {
  const plain = load(stored);
  const value = plain === undefined ? undefined : fromPlain(plain, property.domain);
  if (value === undefined || fieldFault(property, value) !== undefined) return false;
  return !steady || isDeepStrictEqual(store(plain ?? null), stored);
}

/** Whether a transformer made something of a value. A failed look-up gives undefined, and a failed parse NaN. */
function isPresent(property: unknown): boolean {
  return property !== undefined && !Number.isNaN(isDate(property) ? property.getTime() : property);
}

/**
 * The test of a stored value that its transformer loads. Some load none that we can find, perhaps to hide a secret;
 * then it is enough that they do not throw.
 */
function loadingTest(
  subject: Subject,
  guarded: (accepts: Rule['accepts']) => Subject,
  findings: Findings,
): Rule['accepts'] {
  const { conversion, values, place } = subject;
  const load = (stored: Plain): unknown[] | undefined =>
    attempt(() => [conversion.toProperty(stored, values.domain)]);
  const loadsValue = (stored: Plain): boolean => isPresent(load(stored)?.[0]);
  // A transformer that reads only some of the bytes would search for others than the row has.
  const comesBack = (stored: Plain): boolean =>
    loadsValue(stored) && attempt(() => conversion.toPlain(load(stored)?.[0], values.domain)) === stored;
  if (isBytes(values.domain) && isFillable(subject, guarded(comesBack).values)) return comesBack;
  if (isFillable(subject, guarded(loadsValue).values)) return loadsValue;
  const cause =
    'Its transformer gave no value for anything that was tried, so the property may load as undefined';
  findings.warnings.push({ place, cause, fix: 'Give it a generator, or list its values in the config.' });
  return (stored) => load(stored) !== undefined;
}

/**
 * A column whose transformer we cannot see through. Its requirements hold on the property, where its values are
 * chosen; the column itself only has the rule that the transformer could have stored its value.
 */
export function fieldBehindTransformer(
  subject: Subject,
  { designType, requirements }: Declaration,
  findings: Findings,
): Pick<Column, keyof Field | 'transformed'> {
  const { values } = subject;
  let codes: Plain[] | undefined;
  const examples = (): Plain[] => (codes ??= lookUpCodes(subject));
  const guarded = (accepts: Rule['accepts']): Subject => ({
    ...subject,
    values: { ...values, rules: [...(values.rules ?? []), { name: 'its transformer', accepts, examples }] },
  });
  const trial = tryOut(subject, designType);
  if (!trial) {
    const field = fieldOf(subject, requirements, noFindings());
    const accepts = field.oneOf ? () => true : loadingTest(subject, guarded, findings);
    return fieldOf(guarded(accepts), requirements, findings);
  }

  const property = fieldOf({ ...subject, values: trial.values, conversion: DIRECT }, requirements, findings);
  const { nullable } = property;
  const members = trial.steady
    ? property.oneOf?.map((value) => trial.store(toPlain(value, property.domain)))
    : undefined;
  if (members) {
    const oneOf = members.flatMap((member) => fromPlain(member, values.domain) ?? []);
    return fieldOf({ ...subject, nullable, values: { ...values, oneOf } }, [], findings);
  }
  const transformed = { field: property, store: trial.store };
  const accepts: Rule['accepts'] = trial.reversible
    ? (stored) => isStorable(stored, trial, property)
    : loadingTest({ ...subject, transformed }, guarded, findings);
  return { ...fieldOf(guarded(accepts), [], findings), nullable, transformed };
}
