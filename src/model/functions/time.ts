import { DAY, HOUR, SECOND } from '../domain';
import type { Result } from '../evaluate/expression';
import { memoByValue } from '../memo';
import { floorTo, parseTime } from '../plain';
import { textArgument, WHOLE_NUMBER, type SqlFunction } from './definition';

interface TimePart {
  readonly get: (time: Date) => number;
  /** Changes the time so that the part has this value. */
  readonly set: (time: Date, value: number) => unknown;
}

/** A part that grows by one with each so many days. */
function inDays(get: TimePart['get'], days = 1): TimePart {
  return { get, set: (time, value) => time.setUTCDate(time.getUTCDate() + (value - get(time)) * days) };
}

function dayOfYear(time: Date): number {
  return Math.floor((Number(time) - Date.UTC(time.getUTCFullYear(), 0)) / Number(DAY)) + 1;
}

const isoWeekday = (time: Date): number => time.getUTCDay() || 7;

/** By the names that PostgreSQL's EXTRACT has for them. */
export const TIME_PARTS = {
  year: { get: (time) => time.getUTCFullYear(), set: (time, year) => time.setUTCFullYear(year) },
  quarter: {
    get: (time) => Math.floor(time.getUTCMonth() / 3) + 1,
    set: (time, quarter) => time.setUTCMonth(3 * quarter - 2),
  },
  month: { get: (time) => time.getUTCMonth() + 1, set: (time, month) => time.setUTCMonth(month - 1) },
  day: inDays((time) => time.getUTCDate()),
  dow: inDays((time) => time.getUTCDay()),
  isodow: inDays(isoWeekday),
  doy: inDays(dayOfYear),
  hour: { get: (time) => time.getUTCHours(), set: (time, hour) => time.setUTCHours(hour) },
  minute: { get: (time) => time.getUTCMinutes(), set: (time, minute) => time.setUTCMinutes(minute) },
  epoch: {
    get: (time) => Math.floor(Number(time) / 1000),
    set: (time, seconds) => time.setTime(seconds * 1000),
  },
  second: { get: (time) => time.getUTCSeconds(), set: (time, second) => time.setUTCSeconds(second) },
} as const satisfies Record<string, TimePart>;

export type TimePartName = keyof typeof TIME_PARTS;

/** The codes of `strftime` that are known, each with its part and its width. */
export const TIME_CODES: Readonly<Record<string, readonly [TimePartName, number]>> = {
  '%Y': ['year', 4],
  '%m': ['month', 2],
  '%d': ['day', 2],
  '%j': ['doy', 3],
  '%w': ['dow', 1],
  '%H': ['hour', 2],
  '%M': ['minute', 2],
  '%S': ['second', 2],
  '%s': ['epoch', 0],
};

const dateOf = (time: Result | undefined): Date => new Date(Number(time));

function timesIn(time: Date): bigint[] {
  return Number.isNaN(Number(time)) ? [] : [BigInt(Number(time))];
}

function startOf(time: bigint, months: number): bigint {
  const date = dateOf(floorTo(time, DAY));
  return BigInt(date.setUTCMonth(date.getUTCMonth() - (date.getUTCMonth() % months), 1));
}

/** `date` is the day as a date, and the others give timestamps. */
export const TRUNCATIONS = {
  second: (time) => floorTo(time, SECOND),
  minute: (time) => floorTo(time, 60n * SECOND),
  hour: (time) => floorTo(time, HOUR),
  day: (time) => floorTo(time, DAY),
  date: (time) => floorTo(time, DAY),
  week: (time) => floorTo(time, DAY) - BigInt(isoWeekday(dateOf(time)) - 1) * DAY,
  month: (time) => startOf(time, 1),
  quarter: (time) => startOf(time, 3),
  year: (time) => startOf(time, 12),
} as const satisfies Record<string, (time: bigint) => bigint>;

export type Truncation = keyof typeof TRUNCATIONS;

/** Throws a `RangeError` for a zone that does not exist. */
export const clockIn: (zone: string) => Intl.DateTimeFormat = memoByValue(
  (timeZone) => new Intl.DateTimeFormat('sv-SE', { timeZone, dateStyle: 'short', timeStyle: 'medium' }),
);

/** How far a zone's clock is ahead of UTC at an instant. A zone is a name, an offset such as `+02:00`, or empty for UTC. */
function offsetAt(zone: string, instant: bigint): bigint {
  if (/^([+-]|$)/.test(zone)) return -(parseTime(`1970-01-01T00:00${zone}`) ?? 0n);
  const second = floorTo(instant, SECOND);
  return (parseTime(clockIn(zone).format(Number(second))) ?? second) - second;
}

function convertZone(time: bigint, from: string, to: string): bigint {
  const instant = time - offsetAt(from, time - offsetAt(from, time));
  return instant + offsetAt(to, instant);
}

/** Parts of times are those of UTC. Every argument but the first is a constant text. */
export const TIME_FUNCTIONS: Readonly<
  Record<'time_part' | 'format_time' | 'truncate_time' | 'epoch_ms' | 'convert_zone', SqlFunction>
> = {
  time_part: {
    sql: 'TIME_PART',
    returns: WHOLE_NUMBER,
    propagatesNull: true,
    evaluate: ([time, part]) => BigInt(TIME_PARTS[part as TimePartName].get(dateOf(time))),
    invert(value, [time, part]) {
      const date = dateOf(time);
      TIME_PARTS[part as TimePartName].set(date, Number(value));
      return timesIn(date);
    },
  },
  format_time: {
    sql: 'FORMAT_TIME',
    returns: { kind: 'string', collation: 'binary' },
    propagatesNull: true,
    evaluate: ([time, format]) =>
      (format as string).replace(/%./g, (code) => {
        const [part, width] = TIME_CODES[code] ?? [];
        return part ? String(TIME_PARTS[part].get(dateOf(time))).padStart(width ?? 0, '0') : code;
      }),
    invert(text, [time, format]) {
      if (typeof text !== 'string') return [];
      const date = dateOf(time);
      let at = 0;
      for (const [piece] of (format as string).matchAll(/%?./gs)) {
        const [part, width = 1] = TIME_CODES[piece] ?? [];
        if (part) TIME_PARTS[part].set(date, Number(text.slice(at, at + width)));
        at += width;
      }
      return timesIn(date);
    },
  },
  truncate_time: {
    sql: 'TRUNCATE_TIME',
    returns: (args) => ({ kind: textArgument(args, 1) === 'date' ? 'date' : 'timestamp' }),
    propagatesNull: true,
    isMonotonic: true,
    evaluate: ([time, unit]) => TRUNCATIONS[unit as Truncation](time as bigint),
  },
  epoch_ms: {
    sql: 'EPOCH_MS',
    returns: WHOLE_NUMBER,
    propagatesNull: true,
    isMonotonic: true,
    evaluate: ([time = null]) => time,
  },
  /** From what one zone's clock shows to what another's does. It falls back only in the hour that autumn repeats. */
  convert_zone: {
    sql: 'CONVERT_ZONE',
    returns: { kind: 'timestamp' },
    propagatesNull: true,
    isMonotonic: true,
    evaluate: ([time, from, to]) => convertZone(time as bigint, from as string, to as string),
    invert: (time, [, from, to]) =>
      typeof time === 'bigint' ? [convertZone(time, to as string, from as string)] : [],
  },
};
