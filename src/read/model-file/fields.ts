import { DAY, type Domain, type Field, type NumberDomain, type TimeDomain } from '../../model/domain';
import { ceilTo, floorTo, parseDecimal } from '../../model/plain';
import { characters } from '../../model/text';
import { readingsOf } from './dates';
import type { FieldJson } from './shape';
import type { Spot } from './spot';

type Json<Type> = Extract<FieldJson, { type: Type }>;
type Bound = 'min' | 'max';

const INT_64 = 2n ** 63n;
/** As many digits as a double holds exactly. */
const DECIMAL_DIGITS = 15;
const FIRST_TIME = BigInt(Date.parse('1000-01-01'));
const LAST_TIME = BigInt(Date.parse('9999-12-31T23:59:59.999Z'));
const DEFAULT_MAX_LENGTH = 255;

/** A bound between two steps moves inward. */
function inward(bound: Bound, value: bigint, step: bigint): bigint {
  return bound === 'min' ? ceilTo(value, step) : floorTo(value, step);
}

function numbers(json: Json<'int' | 'decimal'>, spot: Spot): NumberDomain {
  const scale = json.type === 'decimal' ? (json.scale ?? 0) : 0;
  const read = (bound: Bound): bigint | undefined => {
    if (json[bound] === undefined) return undefined;
    const number = parseDecimal(String(json[bound]));
    if (!number)
      return spot
        .at(bound)
        .report(`"${json[bound]}" is not a number`, 'Write digits and at most a point, as in 1234.5.');
    const step = 10n ** BigInt(number.scale);
    return inward(bound, number.value * 10n ** BigInt(scale), step) / step;
  };
  const [min, max] = [read('min'), read('max')];
  const most = json.type === 'int' ? INT_64 - 1n : 10n ** BigInt(Math.max(DECIMAL_DIGITS, scale + 1)) - 1n;
  const least = json.type === 'int' ? -INT_64 : -most;
  return {
    kind: 'number',
    scale,
    min: min ?? (max !== undefined && max < least ? max + least : least),
    max: max ?? (min !== undefined && min > most ? min + most : most),
    ...(json.type === 'decimal' && { decimal: true }),
  };
}

function times(json: Json<'date' | 'timestamp'>, spot: Spot): TimeDomain {
  const step = json.type === 'date' ? DAY : 1n;
  const read = (bound: Bound): bigint | undefined => {
    const written = json[bound];
    if (written === undefined) return undefined;
    const example = json.type === 'date' ? '2024-02-29' : '2024-02-29T13:45:00Z';
    const readings = readingsOf(written);
    if (readings.length === 1) return readings[0];
    const fault = readings.length > 1 ? 'may have its day or its month first' : `is not a ${json.type}`;
    return spot.at(bound).report(`"${written}" ${fault}`, `Write it as in "${example}".`);
  };
  const [min = FIRST_TIME, max = LAST_TIME] = [read('min'), read('max')];
  return { kind: json.type, min: inward('min', min, step), max: inward('max', max, step), step };
}

function domainOf(json: FieldJson, spot: Spot): Domain {
  switch (json.type) {
    case 'int':
    case 'decimal':
      return numbers(json, spot);
    case 'date':
    case 'timestamp':
      return times(json, spot);
    case 'string': {
      const { minLength = 0, maxLength = DEFAULT_MAX_LENGTH } = json;
      if (minLength > maxLength) spot.report(`minLength ${minLength} is above maxLength ${maxLength}`);
      return { kind: 'string', minLength, maxLength, collation: 'binary' };
    }
    case 'enum': {
      const maxLength = json.values.reduce((most, value) => Math.max(most, characters(value).length), 0);
      return { kind: 'string', minLength: 0, maxLength, collation: 'binary' };
    }
    case 'boolean':
      return { kind: 'boolean' };
    case 'json':
      return { kind: 'opaque', type: 'json' };
  }
}

/** A column or an input. */
export function readField(name: string, json: FieldJson, spot: Spot): Field {
  const domain = domainOf(json, spot);
  if ('min' in domain && domain.min > domain.max)
    spot.report(`No ${json.type} lies between min and max`, 'Both are inclusive, and min is the lower.');
  return {
    name,
    domain,
    nullable: !!json.nullable && !json.primary,
    ...(json.type === 'enum' && { oneOf: [...new Set(json.values)] }),
    place: spot.place,
  };
}
