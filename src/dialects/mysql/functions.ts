import type { JsonType } from '../../model/functions/json';
import type { TimePartName, Truncation } from '../../model/functions/time';
import type { Syntax } from '../syntax';

const microsecondsOf = (time = ''): string => `TIMESTAMPDIFF(MICROSECOND, '1970-01-01', ${time})`;

const PARTS: Partial<Record<TimePartName, (time?: string) => string>> = {
  dow: (time) => `(DAYOFWEEK(${time}) - 1)`,
  isodow: (time) => `(WEEKDAY(${time}) + 1)`,
  doy: (time) => `DAYOFYEAR(${time})`,
  epoch: (time) => `FLOOR(${microsecondsOf(time)} / 1000000)`,
};

const STARTS: Partial<Record<Truncation, string>> = {
  second: '%Y-%m-%d %H:%i:%s',
  minute: '%Y-%m-%d %H:%i:00',
  hour: '%Y-%m-%d %H:00:00',
  day: '%Y-%m-%d',
  month: '%Y-%m-01',
  year: '%Y-01-01',
};

function truncated(time = '', unit: string): string | undefined {
  const start = STARTS[unit as Truncation];
  return unit === 'date' ? `DATE(${time})` : start && `CAST(DATE_FORMAT(${time}, '${start}') AS DATETIME)`;
}

function jsonValue(part: string, type: JsonType): string {
  const value = `IF(JSON_TYPE(${part}) = 'NULL', NULL, ${type === 'json' ? part : `JSON_UNQUOTE(${part})`})`;
  if (type === 'length') return `JSON_LENGTH(${part})`;
  if (type === 'boolean') return `(${value} = 'true')`;
  return type === 'text' || type === 'json' ? value : `CAST(${value} AS DECIMAL(65, 20))`;
}

export const functions: Syntax['functions'] = {
  length: ([text]) => `CHAR_LENGTH(${text})`,
  time_part: ([time], text) => PARTS[text(1) as TimePartName]?.(time) ?? `${text(1).toUpperCase()}(${time})`,
  format_time: ([time, format], text) =>
    text(1).includes('%s') ? undefined : `DATE_FORMAT(${time}, REPLACE(${format}, '%M', '%i'))`,
  truncate_time: ([time], text) => truncated(time, text(1)),
  epoch_ms: ([time]) => `(${microsecondsOf(time)} DIV 1000)`,
  // It knows zones by name only if its administrator has loaded them.
  convert_zone: () => undefined,
  json_value: ([document, path], text) =>
    jsonValue(`JSON_EXTRACT(${document}, ${path})`, text(2) as JsonType),
  json_has: ([document, path]) => `JSON_CONTAINS_PATH(${document}, 'one', ${path})`,
};
