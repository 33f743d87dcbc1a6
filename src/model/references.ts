import { BYTES, isBytes } from './bytes';
import type { Domain, Field, ValueType } from './domain';
import type { ColumnRef, InputRef } from './expression';

function valueType(domain: Domain): ValueType {
  if (domain.kind === 'number') {
    const { min: _min, max: _max, ...type } = domain;
    return type;
  }
  if (domain.kind === 'string') {
    const { minLength: _min, maxLength: _max, ...type } = domain;
    return type;
  }
  return isBytes(domain) ? BYTES : { kind: domain.kind };
}

export function columnRef(alias: string, { name, domain }: Field): ColumnRef {
  return { kind: 'column', alias, column: name, type: valueType(domain) };
}

export function inputRef({ name, domain }: Field): InputRef {
  return { kind: 'input', name, type: valueType(domain) };
}
