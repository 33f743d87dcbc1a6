import type { Domain, Plain, Value } from '../../model/domain';
import { fromPlain } from '../../model/plain';
import { atScale, withBound, withLength } from './bounds';
import { clockOffset, dateOf } from './clock-bounds';
import type { Values } from './column-types';
import { isDate } from './conversion';
import { attempt } from './findings';
import type { Requirement } from './requirement';
import type { Conversion } from './transformer';

/** The new values; `test` if the requirement can only be tested; undefined if it does not suit the type. */
type Outcome = Values | 'test' | undefined;
type Narrowing = (values: Values, requirement: Requirement, conversion: Conversion) => Outcome;

function ends(
  values: Values,
  [min, max]: readonly unknown[],
  move: (domain: Domain, side: 'min' | 'max', end: unknown) => Domain | undefined,
): Outcome {
  let domain: Domain | undefined = values.domain;
  for (const [side, end] of [
    ['min', min],
    ['max', max],
  ] as const) {
    const open = end === undefined || end === null || end === Infinity || end === -Infinity;
    if (domain && !open) domain = move(domain, side, end);
  }
  return domain && { ...values, domain };
}

function bounded(values: Values, range: readonly unknown[], conversion: Conversion, strict = false): Outcome {
  if (conversion.likeness === 'other') return 'test';
  const plainOf = (end: unknown): Plain | undefined => {
    if (isDate(end)) return end.toJSON();
    if (conversion.likeness === 'same') return typeof end === 'number' ? end : String(end as string | bigint);
    const stored = attempt(() => conversion.toPlain(Number(end), values.domain));
    // Undoes the noise of floating point: 1.1 * 100 is 110.00000000000001.
    return stored === undefined ? undefined : Number(Number(stored).toPrecision(15));
  };
  return ends(values, range, (domain, side, end) => withBound(domain, side, plainOf(end), strict));
}

function sized(values: Values, range: readonly unknown[], { likeness }: Conversion): Outcome {
  const { domain } = values;
  if (domain.kind === 'opaque') return domain.element ? undefined : 'test';
  return likeness === 'other' ? 'test' : ends(values, range, withLength);
}

function counted(values: Values, range: readonly unknown[]): Outcome {
  const { domain } = values;
  if (domain.kind !== 'opaque' || !domain.element) return 'test';
  return ends(values, range, withLength);
}

function among(values: Values, members: unknown, conversion: Conversion): Outcome {
  const { domain, oneOf } = values;
  if (!Array.isArray(members) || (domain.kind === 'opaque' && domain.element)) return undefined;
  const allowed = members.flatMap((member: unknown): Value[] => {
    const value = fromPlain(attempt(() => conversion.toPlain(member, domain)) ?? null, domain) ?? null;
    return value === null ? [] : [value];
  });
  return { ...values, oneOf: oneOf?.filter((value) => allowed.includes(value)) ?? [...new Set(allowed)] };
}

/** A test of the JavaScript type, which a column of these kinds passes already, and text may pass if `asText`. */
function typed(kinds: readonly Domain['kind'][], asText = false): Narrowing {
  return (values, _, { likeness }) => {
    const { kind } = values.domain;
    if (kinds.includes(kind) && likeness !== 'other') return values;
    const isOpen =
      likeness === 'other' ||
      (values.domain.kind === 'opaque' &&
        !values.domain.element &&
        (asText || values.domain.type === 'json'));
    return isOpen || (asText && kind === 'string') ? 'test' : undefined;
  };
}

function rounded(values: Values, places: unknown, requirement: Requirement, conversion: Conversion): Outcome {
  const { domain } = values;
  if (domain.kind !== 'number' || typeof places !== 'number')
    return typed(['number'])(values, requirement, conversion);
  if (conversion.likeness !== 'same' || values.oneOf) return 'test';
  if (places > domain.scale) return values;
  const { scale, min, max } = atScale(domain, places);
  return {
    ...values,
    domain: {
      kind: 'number',
      scale,
      min,
      max,
      ...((domain.decimal ?? domain.approximate) && { decimal: true }),
    },
  };
}

function dated(side: 'min' | 'max'): Narrowing {
  return (values, requirement, conversion) => {
    if (!('step' in values.domain)) return conversion.likeness === 'other' ? 'test' : undefined;
    if (clockOffset(requirement) !== undefined) return values;
    const date = dateOf(requirement);
    return bounded(values, side === 'min' ? [date] : [undefined, date], conversion);
  };
}

export function enumMembers(object: unknown): unknown[] {
  // A numeric enum also maps each number back to its name.
  return Array.isArray(object)
    ? object
    : Object.entries(object as object).flatMap(([key, member]) =>
        Number.isNaN(Number(key)) ? [member as unknown] : [],
      );
}

/** A format that only text can have. Applications often put these on other columns by mistake. */
const textual: Narrowing = ({ domain }, _, { likeness }) =>
  domain.kind === 'string' || likeness === 'other' || (domain.kind === 'opaque' && domain.type === 'binary')
    ? 'test'
    : undefined;

const TIMES = ['date', 'timestamp'] as const;

/** The requirements that we can reason about, by name. */
export const NARROWINGS: Readonly<Record<string, Narrowing>> = {
  range: (values, { args }, conversion) =>
    (values.domain.kind === 'string' ? sized : values.domain.kind === 'opaque' ? counted : bounded)(
      values,
      args,
      conversion,
    ),
  min: (values, { args }, conversion) => bounded(values, [args[0]], conversion),
  max: (values, { args }, conversion) => bounded(values, [undefined, args[0]], conversion),
  isPositive: (values, _, conversion) => bounded(values, [0], conversion, true),
  isNegative: (values, _, conversion) => bounded(values, [undefined, 0], conversion, true),
  isLatitude: (values, _, conversion) => bounded(values, [-90, 90], conversion) ?? 'test',
  isLongitude: (values, _, conversion) => bounded(values, [-180, 180], conversion) ?? 'test',
  minDate: dated('min'),
  maxDate: dated('max'),
  isLength: (values, { args }, conversion) => sized(values, args, conversion),
  minLength: (values, { args }, conversion) => sized(values, [args[0]], conversion),
  maxLength: (values, { args }, conversion) => sized(values, [undefined, args[0]], conversion),
  isNotEmpty: (values, _, conversion) =>
    values.domain.kind === 'string' ? sized(values, [1], conversion) : values,
  arrayMinSize: (values, { args }) => counted(values, [args[0]]),
  arrayMaxSize: (values, { args }) => counted(values, [undefined, args[0]]),
  arrayNotEmpty: (values) => counted(values, [1]),
  isIn: (values, { args }, conversion) => among(values, args[0], conversion),
  isEnum: (values, { args }, conversion) => among(values, enumMembers(args[0]), conversion),
  equals: (values, { args }, conversion) => among(values, args, conversion),
  isEmpty: (values, _, conversion) => among(values, [''], conversion),
  isInt: (values, requirement, conversion) => rounded(values, 0, requirement, conversion),
  isNumber: (values, requirement, conversion) =>
    rounded(
      values,
      (requirement.args[0] as { maxDecimalPlaces?: number } | undefined)?.maxDecimalPlaces,
      requirement,
      conversion,
    ),
  isDefined: (values) => values,
  isArray: (values) => (values.domain.kind === 'opaque' && values.domain.element ? values : 'test'),
  isString: typed(['string', 'date', 'number'], true),
  isBoolean: typed(['boolean', 'number']),
  isDate: typed(TIMES),
  isDateString: typed(TIMES, true),
  isIso8601: typed(TIMES, true),
  isNumberString: typed(['number'], true),
  isDecimal: typed(['number'], true),
  isUuid: textual,
  isEmail: textual,
  isUrl: textual,
  isJson: textual,
};
