import type { Domain, OpaqueDomain, Plain } from '../../model/domain';
import { formatDecimal, fromPlain, parseDecimal, parseTime, toPlain } from '../../model/plain';

const TRUTHS = new Map(Object.entries({ true: true, false: false, 1: true, 0: false, t: true, f: false }));

/** Not `instanceof`, which fails across Jest's sandbox. */
export function isDate(value: unknown): value is Date {
  return Object.prototype.toString.call(value) === '[object Date]';
}

function textOf(value: unknown): string | undefined {
  if (typeof value === 'string') return value;
  if (typeof value === 'number' || typeof value === 'bigint' || typeof value === 'boolean') return `${value}`;
  // A decimal library's number, or a value object.
  const text: unknown = isDate(value) || Array.isArray(value) ? undefined : (value as Date).toString?.();
  return typeof text === 'string' && !text.startsWith('[object ') ? text : undefined;
}

function numberToPlain(stored: unknown, domain: Domain): Plain | undefined {
  const exact = parseDecimal(textOf(typeof stored === 'boolean' ? Number(stored) : stored) ?? '');
  if (!exact) return undefined;
  const text = formatDecimal(exact.value, exact.scale);
  const value = fromPlain(text, domain);
  return value === undefined ? text : toPlain(value, domain);
}

function timeToPlain(stored: unknown, domain: Domain, utc: boolean): Plain | undefined {
  if (!isDate(stored)) {
    const text = typeof stored === 'string' ? stored : '';
    const time = parseTime(domain.kind === 'date' ? text.slice(0, 10) : text);
    return time === undefined ? undefined : toPlain(time, domain);
  }
  if (Number.isNaN(stored.getTime())) return undefined;
  const offset = domain.kind === 'date' && !utc ? stored.getTimezoneOffset() * 60_000 : 0;
  return toPlain(BigInt(Math.round(stored.getTime() - offset)), domain);
}

function opaqueToPlain(stored: unknown, { type, element }: OpaqueDomain): Plain | undefined {
  if (ArrayBuffer.isView(stored)) return Buffer.from(stored as Uint8Array).toString('hex');
  if (type === 'binary' && typeof stored === 'string') return Buffer.from(stored).toString('hex');
  if (element && Array.isArray(stored)) {
    const items = stored.map((item) => storedToPlain(item, element.domain));
    return items.every((item) => item !== undefined) ? items : undefined;
  }
  const json = JSON.stringify(stored, (_, value: unknown) =>
    typeof value === 'bigint' ? `${value}` : value,
  );
  return json === undefined ? undefined : (JSON.parse(json) as Plain);
}

/**
 * A value from a transformer or a driver as a plain one; undefined if it is of another type. A number keeps
 * decimals that the domain lacks. In a date column, a Date means its local day unless `utc`, as to TypeORM.
 */
export function storedToPlain(stored: unknown, domain: Domain, utc = false): Plain | undefined {
  if (stored === null || stored === undefined) return null;
  switch (domain.kind) {
    case 'string':
      return textOf(stored);
    case 'number':
      return numberToPlain(stored, domain);
    case 'boolean':
      return TRUTHS.get(textOf(stored)?.toLowerCase() ?? '');
    case 'date':
    case 'timestamp':
      return timeToPlain(stored, domain, utc);
    case 'opaque':
      return opaqueToPlain(stored, domain);
  }
}

/** The reverse of `storedToPlain`. Drivers give some numbers as text, so as to keep them exact. */
export function plainToStored(plain: Plain, domain: Domain, numbersAsText = false): unknown {
  if (typeof plain !== 'string' && typeof plain !== 'number') {
    const element = domain.kind === 'opaque' ? domain.element : undefined;
    return element && Array.isArray(plain)
      ? plain.map((item: Plain) => plainToStored(item, element.domain))
      : plain;
  }
  if (domain.kind === 'number') return numbersAsText ? String(plain) : Number(plain);
  if (domain.kind === 'timestamp') return new Date(Number(parseTime(String(plain))));
  return domain.kind === 'opaque' && domain.type === 'binary' ? Buffer.from(String(plain), 'hex') : plain;
}
