import type { Domain, Plain, ValueType } from './domain';
import type { Constant } from './expression';
import { fromPlain, toPlain } from './plain';

// These are symbols, so that the fingerprints of stored plans, which hash types, leave them out.
const IS_BYTES = Symbol('bytes');
const IS_BITS = Symbol('bits');

/** The type of a binary value: the one opaque type that can be tested for equality. */
export const BYTES: ValueType = Object.assign({ kind: 'opaque' } as const, { [IS_BYTES]: true });

/** A bit field travels as bytes, but the database compares it as a number, so it does not count as bytes here. */
export function asBitField(domain: Domain): Domain {
  return Object.assign({ [IS_BITS]: true }, domain);
}

export function isBytes(type: ValueType | Domain): boolean {
  if (IS_BITS in type) return false;
  return IS_BYTES in type || (type.kind === 'opaque' && 'type' in type && type.type === 'binary');
}

/** From hex digits, as plans hold them. */
export function bytesConstant(plain: Plain): Constant {
  return { kind: 'constant', value: fromPlain(plain, BYTES) ?? null, type: BYTES };
}

/** From a value as the evaluator holds it. */
export function bufferOf(value: string): Buffer {
  return Buffer.from(toPlain(value, BYTES) as string, 'hex');
}

/** False for bytes that a binary column would pad or refuse. */
export function fitsLength(domain: Domain, value: string): boolean {
  if (domain.kind !== 'opaque' || !isBytes(domain)) return true;
  const { length } = bufferOf(value);
  return length >= (domain.minLength ?? 0) && length <= (domain.maxLength ?? Infinity);
}
