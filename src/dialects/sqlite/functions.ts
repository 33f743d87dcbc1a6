import type { JsonType } from '../../model/functions/json';
import { TIME_CODES, type Truncation } from '../../model/functions/time';
import type { Syntax } from '../syntax';

/** As a balanced tree, since SQLite limits the depth of an expression. */
export function concat(parts: readonly string[]): string {
  if (parts.length < 2) return parts[0] ?? `''`;
  const half = parts.length >> 1;
  return `(${concat(parts.slice(0, half))} || ${concat(parts.slice(half))})`;
}

function timePart(time = '', part: string): string {
  if (part === 'quarter') return `((${timePart(time, 'month')} + 2) / 3)`;
  if (part === 'isodow') return `((${timePart(time, 'dow')} + 6) % 7 + 1)`;
  const [code] = Object.entries(TIME_CODES).find(([, [name]]) => name === part) ?? [];
  return `CAST(strftime('${code}', ${time}) AS INTEGER)`;
}

const STARTS: Partial<Record<Truncation, string>> = {
  second: '%Y-%m-%d %H:%M:%S',
  minute: '%Y-%m-%d %H:%M:00',
  hour: '%Y-%m-%d %H:00:00',
  day: '%Y-%m-%d 00:00:00',
  month: '%Y-%m-01 00:00:00',
  year: '%Y-01-01 00:00:00',
};

function truncated(time = '', unit: string): string | undefined {
  const start = STARTS[unit as Truncation];
  return unit === 'date' ? `date(${time})` : start && `strftime('${start}.000', ${time})`;
}

const JSON_READERS: Partial<Record<JsonType, (document?: string, path?: string) => string>> = {
  length: (document, path) => `json_array_length(${document}, ${path})`,
  json: (document, path) => `NULLIF(${document} -> ${path}, 'null')`,
};

export const functions: Syntax['functions'] = {
  concat,
  right: ([text, length]) => `substr(${text}, max(1, length(${text}) - ${length} + 1))`,
  greatest: (args) => `max(${args.join(', ')})`,
  least: (args) => `min(${args.join(', ')})`,
  floor: ([number]) => `(CAST(${number} AS INTEGER) - (${number} < CAST(${number} AS INTEGER)))`,
  ceil: ([number]) => `(CAST(${number} AS INTEGER) + (${number} > CAST(${number} AS INTEGER)))`,
  time_part: ([time], text) => timePart(time, text(1)),
  format_time: ([time, format]) => `strftime(${format}, ${time})`,
  truncate_time: ([time], text) => truncated(time, text(1)),
  epoch_ms: ([time]) => `CAST(round((julianday(${time}) - 2440587.5) * 86400000) AS INTEGER)`,
  convert_zone: () => undefined,
  json_value: ([document, path], text) =>
    JSON_READERS[text(2) as JsonType]?.(document, path) ?? `json_extract(${document}, ${path})`,
  json_has: ([document, path]) =>
    `iif(${document} IS NULL, NULL, json_type(${document}, ${path}) IS NOT NULL)`,
  json_contains: () => undefined,
};
