import { DAY, HOUR, isTime, SECOND, type Plain, type Value, type ValueType } from './domain';

const UNITS = { d: DAY, h: HOUR, m: 60n * SECOND, s: SECOND, ms: 1n } as const;
const RELATIVE = /^now(?:([+-]\d+)(d|h|ms|m|s))?$/;
const DECIMAL = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d{1,3}))?$/i;
const TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d(?:\.\d+)?)? ?(Z|[+-]\d\d(?::?\d\d)?)?)?$/i;

export function floorTo(value: bigint, step: bigint): bigint {
  return value - (((value % step) + step) % step);
}

export function ceilTo(value: bigint, step: bigint): bigint {
  return -floorTo(-value, step);
}

/** Reads a decimal exactly, at the smallest scale that holds it. */
export function parseDecimal(text: string): { value: bigint; scale: number } | undefined {
  const match = DECIMAL.exec(text.trim());
  if (!match) return undefined;
  const [, sign, whole = '', written = '', exponent = '0'] = match;
  const fraction = written.replace(/0+$/, '');
  const scale = fraction.length - Number(exponent);
  const value = BigInt(`${sign}0${whole}${fraction}`);
  return scale < 0 ? { value: value * 10n ** BigInt(-scale), scale: 0 } : { value, scale };
}

export function formatDecimal(value: bigint, scale: number): string {
  const digits = (value < 0n ? -value : value).toString().padStart(scale + 1, '0');
  const point = digits.length - scale;
  return `${value < 0n ? '-' : ''}${digits.slice(0, point)}${scale > 0 ? '.' : ''}${digits.slice(point)}`;
}

/** Reads an ISO 8601 or SQL date or timestamp. With no zone it is in UTC. */
export function parseTime(text: string): bigint | undefined {
  const match = TIME.exec(text.trim());
  if (!match) return undefined;
  const [, day = '', minutes = '00:00', seconds = ':00', zone = 'Z'] = match;
  const offset = zone.length === 3 ? `${zone}:00` : zone.toUpperCase();
  const time = Date.parse(`${day}T${minutes}${seconds}${offset}`);
  // Date.parse takes February 30 for March 2.
  if (Number.isNaN(time) || !new Date(day).toISOString().startsWith(day)) return undefined;
  return BigInt(time);
}

/** Writes a time that moves with the clock, as `now`, `now-3d` or `now+90m`. */
export function relativeTime(offset: bigint): string {
  if (offset === 0n) return 'now';
  const [unit, size] = Object.entries(UNITS).find(([, each]) => offset % each === 0n) ?? ['ms', 1n];
  return `now${offset > 0n ? '+' : ''}${offset / size}${unit}`;
}

export function isRelativeTime(plain: Plain | undefined, type: ValueType): boolean {
  return isTime(type) && typeof plain === 'string' && RELATIVE.test(plain);
}

/** The clock as a value of this type: the start of its day or of its second. */
export function clockOf(type: ValueType, now: bigint): bigint {
  return floorTo(now, type.kind === 'date' ? DAY : SECOND);
}

function readTime(text: string, type: ValueType, now: bigint | undefined): bigint | undefined {
  const relative = RELATIVE.exec(text);
  if (!relative) return parseTime(text);
  if (now === undefined) return undefined;
  return clockOf(type, now) + BigInt(relative[1] ?? 0) * UNITS[(relative[2] ?? 'ms') as keyof typeof UNITS];
}

/** Undefined if `plain` is no value of the type. A relative time needs `now`, in milliseconds. */
export function fromPlain(plain: Plain, type: ValueType, now?: bigint): Value | undefined {
  if (plain === null) return null;
  switch (type.kind) {
    case 'string':
      return typeof plain === 'string' ? plain : undefined;
    case 'boolean':
      return typeof plain === 'boolean' ? BigInt(plain) : undefined;
    case 'opaque':
      return JSON.stringify(plain);
    case 'number': {
      if (typeof plain !== 'number' && typeof plain !== 'string') return undefined;
      if (type.scale === 0 && Number.isSafeInteger(plain)) return BigInt(plain);
      const read = parseDecimal(String(plain));
      return read && read.scale <= type.scale
        ? read.value * 10n ** BigInt(type.scale - read.scale)
        : undefined;
    }
    case 'date':
    case 'timestamp': {
      const time = typeof plain === 'string' ? readTime(plain, type, now) : undefined;
      return type.kind === 'date' && time !== undefined && time % DAY !== 0n ? undefined : time;
    }
  }
}

/** Decimals, and integers that a double would round, become strings. */
export function toPlain(value: Value, type: ValueType): Plain {
  if (value === null) return null;
  if (typeof value === 'string') return type.kind === 'opaque' ? (JSON.parse(value) as Plain) : value;
  switch (type.kind) {
    case 'boolean':
      return value !== 0n;
    case 'date':
      return new Date(Number(value)).toISOString().slice(0, 10);
    case 'timestamp':
      return new Date(Number(value)).toISOString();
    default: {
      const scale = type.kind === 'number' ? type.scale : 0;
      return scale === 0 && Number.isSafeInteger(Number(value)) ? Number(value) : formatDecimal(value, scale);
    }
  }
}
