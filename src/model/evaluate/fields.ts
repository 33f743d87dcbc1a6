import type { Domain, Field, Value } from '../domain';
import { toPlain } from '../plain';
import { characters } from '../text';

function isInRange(domain: Domain, value: bigint | string): boolean {
  if (typeof value === 'string') {
    if (domain.kind !== 'string') return domain.kind === 'opaque';
    const { length } = characters(value);
    return length >= domain.minLength && length <= domain.maxLength;
  }
  if (domain.kind === 'boolean') return value === 0n || value === 1n;
  if (!('min' in domain) || value < domain.min || value > domain.max) return false;
  return domain.kind === 'number' || value % domain.step === 0n;
}

/** Why a column or an input cannot hold the value, if it cannot. */
export function fieldFault(field: Field, value: Value): string | undefined {
  if (value === null) return field.nullable ? undefined : 'is NULL';
  if (!isInRange(field.domain, value)) return 'is out of range';
  if (field.oneOf && !field.oneOf.includes(value)) return 'is not one of the allowed values';
  const broken = field.rules?.find((rule) => !rule.accepts(toPlain(value, field.domain)));
  return broken && `breaks ${broken.name}`;
}
